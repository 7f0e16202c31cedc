/* Measures the bins of a profile, in the user's units. */
#include "md/driver/simulation.h"
#include "md/model/tensor.h"

bool report_profile(const MdSimulation *sim, double (*sums)[BIN_SUMS], MdBin *bins, MdError *err)
{
    const Profile *profile = &sim->setup.profile;
    const Scales *scales = &sim->scales;
    const double volume = sums[0][BIN_BOX_VOLUME] * pow(scales->length, 3),
                 length = sums[0][BIN_BOX_LENGTH] * scales->length;
    const double moving = sim->fire.dt > 0 ? 0 : 1;
    if (!md_comm_combine(comm_of(sim), MD_SUM, *sums, profile->bins * BIN_SUMS, err))
        return false;
    for (int bin = 0; bin < profile->bins; bin++) {
        const double *sum = sums[bin];
        bins[bin] = (MdBin){.count = sum[BIN_COUNT],
                            .mass = sum[BIN_MASS] * scales->mass,
                            .mobile_mass = sum[BIN_MOBILE_MASS] * scales->mass,
                            .dof = sum[BIN_DOF],
                            .twice_kinetic = moving * sum[BIN_TWICE_KINETIC] * scales->energy,
                            .volume = volume / profile->bins,
                            .centre = sim->frame.origin[profile->axis] + (bin + 0.5) / profile->bins * length,
                            .samples = 1};
        rotate_back(sim->rotation, &sum[BIN_MOMENTUM], moving * scales->mass * scales->speed, bins[bin].momentum);
    }
    return true;
}

bool md_measure_profile(MdSimulation *simulation, MdBin *bins, MdError *err)
{
    MdSimulation *sim = simulation;
    if (sim->setup.profile.bins == 0)
        return md_fail(err, MD_BAD_INPUT, "the model has no profile");
    /* Lists that have not been used yet may still be built otherwise. */
    if (!ensure_forces(sim, false, err))
        return false;
    sim->backend->ops->sum_profile(sim->backend, sim->progress.step, 0);
    return await_ranks(sim, err) && report_profile(sim, sim->backend->profile, bins, err);
}

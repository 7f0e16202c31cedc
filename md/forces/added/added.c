/* Calls the added forces, once for each set of positions. */
#include "md/forces/added/added.h"

#include <stdlib.h>

#include "md/driver/simulation.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"

static bool add_one(const MdSimulation *sim, const MdAddedForce *source, const MdBox *box, const double (*position)[3],
                    double (*force)[3], double *energy, Vec4 *total, MdError *err)
{
    memset(force, 0, sim->count * sizeof *force);
    if (!source->evaluate(source->context, box, position, energy, force, err))
        return err->count == 0 && md_fail(err, MD_FAILURE, "the added force \"%s\" has failed", source->name);
    bool is_finite = isfinite(*energy);
    for (int k = 0; k < sim->count; k++) {
        double f[3];
        rotate(sim->rotation, force[k], 1 / sim->scales.force, f);
        total[k].xyz = plus(total[k].xyz, narrowed(wide3(f[0], f[1], f[2]), 1));
        is_finite &= isfinite(total[k].xyz.x + total[k].xyz.y + total[k].xyz.z) != 0;
    }
    return is_finite || md_fail(err, MD_FAILURE, "the added force \"%s\", or its energy, is not finite", source->name);
}

static void evaluate(const Added *added, MdSimulation *sim, int64_t step, MdError *err)
{
    const int64_t count = sim->count;
    double(*vectors)[3] = md_allocate(2 * count, sizeof *vectors, "the added forces", err);
    Vec4 *total = vectors ? md_allocate(count, sizeof *total, "the added forces", err) : NULL;
    double energies[MD_MAX_ADDED_FORCES] = {0};
    MdBox box;
    bool is_well = total && fetch_slots(sim, step, 0, &sim->scratch, err);
    if (is_well) {
        describe_state(sim, &sim->scratch);
        md_state_box(&sim->scratch, &box);
        md_state_positions(&sim->scratch, vectors);
    }
    for (int k = 0; is_well && k < sim->model->added_force_count; k++)
        is_well = add_one(sim, &sim->model->added_forces[k], &box, vectors, vectors + count, &energies[k], total, err);
    if (is_well) {
        sim->backend->ops->write_array(sim->backend, added->forces, count * sizeof *total, total);
        sim->backend->ops->write_array(sim->backend, added->energies, sizeof energies, energies);
    }
    free(vectors);
    free(total);
}

void call_added_forces(void *data, MdSimulation *sim, int64_t step)
{
    Added *added = data;
    if ((added->step == step && added->loads == sim->loads) || sim->failure.count > 0 ||
        !await_ranks(sim, &sim->failure) || is_halted(&sim->control, step))
        return;
    added->step = step;
    added->loads = sim->loads;
    evaluate(added, sim, step, &sim->failure);
}

/* The sums of a profile on the CPU. */
#include "md/cpu/cpu.h"

void cpu_sum_profile(Backend *backend, int64_t step, int sample)
{
    const Cpu *cpu = (const Cpu *)backend;
    const Profile *profile = &cpu->setup->profile;
    const Particles p = particles_at(&cpu->arrays, step);
    const Traits *traits = cpu->arrays.at[profile->traits];
    double(*sums)[BIN_SUMS] = backend->profile + (int64_t)sample * profile->bins;
    if (cpu->failure.count > 0 || is_halted(&cpu->control, step))
        return;
    memset(sums, 0, profile->bins * sizeof *sums);
    for (int slot = 0; slot < p.count; slot++) {
        const int bin = bin_of(profile, &p, &cpu->control, slot);
        float terms[BIN_TERMS];
        bin_terms(traits[slot], p.velocity[slot], terms);
        for (int k = 0; bin >= 0 && k < BIN_TERMS; k++)
            sums[bin][k] += terms[k];
    }
    for (int bin = 0; bin < profile->bins; bin++)
        note_box(profile, &cpu->control, sums[bin]);
}

/* Finds the particles that have many angles, torsions and special pairs. */
#include <vector>

#include "cuda/runtime/gpu.cuh"
#include "md/forces/bonded/bonded.h"

static uint32_t terms_of(const Setup &setup, int64_t particle)
{
    uint32_t bent = 0;
    for (const Force *force = setup.forces; force < setup.forces + setup.force_count; force++)
        if (force->kind == FORCE_BONDED && force->acts_in != IN_MINIMIZATION)
            if (const uint32_t *first = static_cast<const BondedTable *>(force->data)->first)
                bent = first[(particle + 1) * BENT_KINDS] - first[particle * BENT_KINDS];
    const uint32_t *first = setup.specials.rows.first;
    return bent + (first ? first[particle + 1] - first[particle] : 0);
}

void find_busy_particles(Gpu &gpu)
{
    constexpr int FEW_TERMS = 10, FEW_BUSY = 10000;
    const int count = int(gpu.setup->model->system.count);
    std::vector<uint8_t> is_busy(count);
    std::vector<int> particles;
    for (int particle = 0; particle < count; particle++)
        if ((is_busy[particle] = terms_of(*gpu.setup, particle) > FEW_TERMS))
            particles.push_back(particle);
    if (particles.empty())
        return;
    const int lane_bits = particles.size() < FEW_BUSY ? 3 : 2;
    gpu.busy = {particles.data(), is_busy.data(), int(particles.size()), lane_bits,
                thread_for_each(particles.size() << lane_bits, PLAIN_THREADS).blocks};
    gpu.device.upload(gpu.busy.particles, particles.size(), "the molecules");
    gpu.device.upload(gpu.busy.is_busy, is_busy.size(), "the molecules");
    gpu.device.wait();
}

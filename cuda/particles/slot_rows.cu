#include "cuda/particles/slot_rows.cuh"

#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>

#include <utility>

#include "cuda/runtime/with_thrust.cuh"

struct RowLength {
    PairRows rows;
    Particles p;

    __device__ uint32_t operator()(int slot) const
    {
        return slot < p.count ? row_of(&rows, &p, slot)[1] - row_of(&rows, &p, slot)[0] : 0;
    }
};

static __global__ void copy_rows(PairRows rows, Particles p, const uint32_t *first, PairEnd *__restrict__ ends)
{
    await_previous_kernel();
    const int64_t slot = thread_index();
    if (slot >= p.count)
        return;
    const uint32_t begin = first[slot], length = first[slot + 1] - begin;
    const PairEnd *from = &rows.ends[*row_of(&rows, &p, slot)];
#pragma unroll 2
    for (uint32_t k = 0; k < length; k++)
        ends[begin + k] = {uint32_t(p.slot_of[from[k].particle]), from[k].type};
}

PairRows SlotRows::follow(Gpu &gpu, const PairRows &on_host, int64_t step)
{
    const PairRows rows = gpu.view(on_host);
    const Particles p = particles_at(&gpu.arrays, step);
    if (!on_host.first || p.count < FEW_PARTICLES)
        return rows;
    if (std::exchange(build, gpu.builds) != gpu.builds) {
        gpu.device.reserve(first, gpu.arrays.capacity + 1, "the molecules");
        gpu.device.reserve(ends, on_host.first[p.count] + 1, "the molecules");
        const auto lengths = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), RowLength{rows, p});
        with_thrust(gpu, [&](auto policy) { thrust::exclusive_scan(policy, lengths, lengths + p.count + 1, first); });
        gpu.device.launch(copy_rows, thread_for_each(p.count), rows, p, first, ends);
    }
    return {first, ends, true};
}

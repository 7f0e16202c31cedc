/* NEP's last kernel, with a thread for each slot: it adds up an atom's forces, and goes on with the step. */
#include "cuda/forces/nep/nep.cuh"
#include "cuda/forces/pair_loop.cuh"
#include "cuda/forces/particle_loop.cuh"

struct Atom {
    int slot, element;
    FixedPosition position;
    Metric metric;
    NeighborCounts counts;
    const PackedVector *partials;
    const float4 *series;
};

/* From the atom's own series and each neighbour's. Without ALLOY, the model has just one species. */
template <int BASIS, bool ALLOY>
static __device__ void add_radial_forces(const NepContext &c, const Atom &atom, Tally tally, ForceSum &force_sum)
{
    const NepPair only_pair = *c.nep.pairs;
    const Loaded<BASIS> only_series(c.series_of(atom.slot, 0, BASIS));
    const uint4 *word = &c.scratch.far[c.first_word(atom.slot)];
    uint4 next = atom.counts.far > 0 ? __ldcs(word) : uint4{};
    for (int left = atom.counts.far; left > 0; left -= PLAIN_WORD) {
        const uint32_t entries[PLAIN_WORD] = {next.x, next.y, next.z, next.w};
        if (left > PLAIN_WORD)
            next = __ldcs(word += WARP);
        FixedPosition others[PLAIN_WORD];
#pragma unroll
        for (int e = 0; e < PLAIN_WORD; e++)
            others[e] = c.position_of(entries[e]);
        if (c.neighborhood.images.any)
#pragma unroll
            for (int e = 0; e < PLAIN_WORD; e++)
                others[e] = position_in_image(&c.neighborhood.images, others[e], entries[e]);
#pragma unroll
        for (int e = 0; e < PLAIN_WORD; e++) {
            const Loaded<BASIS> series(
                c.series_of(entries[e] & c.neighborhood.images.slot_mask, ALLOY ? atom.element : 0, BASIS));
            const NepPair pair = ALLOY ? c.pair_with(atom.element, others[e]) : only_pair;
            const Loaded<BASIS> own =
                ALLOY ? Loaded<BASIS>(&atom.series[pair.element * (series_length(BASIS) / 4)]) : only_series;
            const Vec3 d = separation(&atom.metric, true, atom.position, others[e]);
            const float r2 = e < left ? dot(d, d) : 1, inverse_r = inverse_root(r2);
            Basis basis;
            basis_at(BASIS, r2 * inverse_r, pair.inverse_radial, e < left, &basis);
            add_central_slopes(&force_sum, tally, d, inverse_r, series_at(BASIS, own.at, basis.slope),
                               series_at(BASIS, series.at, basis.slope));
        }
    }
}

/* visit(neighbour's number, its element, the vector from it) */
template <class Visit>
static __device__ void for_each_near(const NepContext &c, const Atom &atom, Visit visit)
{
    const int place = c.scratch.place_of[atom.slot];
#pragma unroll 4
    for (int k = 0; k < atom.counts.near; k++) {
        const NearEntry near = *c.scratch.near_entry(place, k);
        const FixedPosition other = position_in_image(&c.neighborhood.images, c.position_of(near.entry), near.entry);
        visit(k, near.reverse % (1 << ELEMENT_BITS), separation(&atom.metric, true, atom.position, other));
    }
}

template <int BASIS, bool ALLOY>
static __device__ ForceSum total_force(const NepContext &c, const Particles &p, Tally tally, int slot, int element,
                                       const float4 *series)
{
    const Atom atom = {slot,
                       element,
                       c.neighborhood.positions[slot],
                       c.control->metric,
                       c.scratch.counts[slot],
                       &c.partials[int64_t(slot) * c.capacity],
                       series};
    const Vec4 own = c.own[slot];
    ForceSum force_sum = {own.xyz, own.w};
    for (int k = 0; k < atom.counts.near; k += 4)
        prefetch(&atom.partials[k]);
    add_radial_forces<BASIS, ALLOY>(c, atom, tally, force_sum);
    if (tally == TALLY_NOTHING) {
#pragma unroll 4
        for (int k = 0; k < atom.counts.near; k += 2) {
            const uint4 two = __ldcs(reinterpret_cast<const uint4 *>(&atom.partials[k]));
            force_sum.force = minus(force_sum.force, PackedVector{two.x, two.y}.unpacked());
            if (k + 1 < atom.counts.near)
                force_sum.force = minus(force_sum.force, PackedVector{two.z, two.w}.unpacked());
        }
    } else {
        Vec3 torque = {};
        for_each_near(c, atom, [&](int k, int, Vec3 d) {
            const Vec3 pull = scaled(atom.partials[k].unpacked(), -1);
            force_sum.force = plus(force_sum.force, pull);
            add_pull_virial(&force_sum, tally, d, pull);
            torque = plus(torque, cross(d, pull));
        });
        if (tally == TALLY_ALL && p.heat_virial)
            add_nep_heat_virial(&p, slot, torque);
    }
    if (atom.counts.has_zbl)
        for_each_near(c, atom, [&](int, int other, Vec3 d) {
            if (dot(d, d) < c.nep.zbl_reach2)
                add_nep_zbl(&c.nep.zbl[element * c.nep.elements + other], tally, d, dot(d, d), &force_sum);
        });
    return force_sum;
}

/* The words between two atoms' series in shared memory; 0 if they stay where they are. */
static __host__ __device__ int staged_stride(const Nep &nep)
{
    const int words = nep.elements * series_length(nep.radial_basis) / 4;
    return nep.species > 1 && words < 20 ? words | 1 : 0;
}

/* This thread's own series. The neighbours' would drive them out of the cache. */
template <int BASIS>
static __device__ const float4 *stage_series(const NepContext &c)
{
    extern __shared__ float4 staged[];
    const unsigned stride = staged_stride(c.nep), words = c.nep.elements * series_length(BASIS) / 4;
    const float4 *first = reinterpret_cast<const float4 *>(c.series_of(blockIdx.x * NEP_THREADS, 0, BASIS));
    if (stride == 0)
        return first + threadIdx.x * words;
    await_previous_kernel_alone();
    for (unsigned k = threadIdx.x; k < min(NEP_THREADS, c.owned - int(blockIdx.x) * NEP_THREADS) * words;
         k += NEP_THREADS)
        stage_word(&staged[k / words * stride + k % words], &first[k]);
    await_staging();
    return staged + threadIdx.x * stride;
}

template <int BASIS, bool ALLOY, Tally TALLY>
static __global__ void __launch_bounds__(NEP_THREADS, 4)
    totals_kernel(const __grid_constant__ NepContext c, const __grid_constant__ StepContext step)
{
    const float4 *series = ALLOY ? stage_series<BASIS>(c) : nullptr;
    for_own_particle(step, [&](int slot, float *sums) {
        const int element = c.element_of(slot);
        finish_particle(&step.particles, step.control, &step.integrator, &step.pass, TALLY, slot,
                        element < 0 ? zero_force_sum()
                                    : total_force<BASIS, ALLOY>(c, step.particles, TALLY, slot, element, series),
                        sums);
    });
}

void total_forces(Gpu &gpu, const NepContext &c, Pass pass)
{
    Shape shape = thread_for_each(c.owned, NEP_THREADS);
    shape.shared_bytes = staged_stride(c.nep) * NEP_THREADS * sizeof(float4);
    with_size<NEP_BASIS_SIZES>(c.nep.radial_basis, [&](auto basis) {
        with_tally(pass.tally, [&](auto tally) {
            constexpr int BASIS = decltype(basis)::value;
            gpu.device.launch(c.nep.species == 1 ? totals_kernel<BASIS, false, tally.value>
                                                 : totals_kernel<BASIS, true, tally.value>,
                              shape, c, step_context(gpu, pass, shape.blocks));
        });
    });
}

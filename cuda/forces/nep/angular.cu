/* NEP's two loops over the neighbours within the angular cutoff. A thread keeps the moments of a group of radial
 * functions in registers, and the threads of an atom's groups stand side by side. */
#include "cuda/forces/nep/nep.cuh"

template <int GROUP_SIZE, int BASIS_SIZE, int HIGHEST_L>
struct Sizes {
    static constexpr int GROUP = GROUP_SIZE, BASIS = BASIS_SIZE, L_MAX = HIGHEST_L, MOMENTS = L_MAX * (L_MAX + 2);
    static constexpr bool IS_USUAL = L_MAX == USUAL_L;
};

struct AngularNeighbor {
    NearEntry listed;
    int element;
    bool exists;
    float r, inverse_r;
    Vectors u;
};

/* A thread's atom and group. */
template <class S>
struct AngularThread {
    const NepContext &c;
    int64_t thread, threads;
    int place, group, slot, element, count;
    const float4 *coefficients; /* [element of the neighbour][group] */
    float4 *free_shared;

    static __device__ int group_loads()
    {
        return group_length(S::GROUP, S::BASIS) / 4;
    }

    /* The whole block calls this. False if it has nothing to do. */
    __device__ bool begin()
    {
        extern __shared__ float4 shared[];
        await_previous_kernel();
        const Nep &nep = c.nep;
        thread = thread_index();
        threads = int64_t(c.scratch.places) << nep.group_bits;
        place = thread >> nep.group_bits;
        group = threadIdx.x & ((1 << nep.group_bits) - 1);
        element = c.scratch.element_at[blockIdx.x >> nep.group_bits];
        slot = c.scratch.slot_at[place];
        if (__syncthreads_or(element < 0 || is_halted(c.control, c.step)))
            return false;
        count = slot >= 0 ? c.scratch.counts[slot].near : 0;
        coefficients = reinterpret_cast<const float4 *>(angular_coefficients(&nep, element, 0));
        if (S::IS_USUAL) {
            const int loads = (nep.elements << nep.group_bits) * group_loads();
            for (int k = threadIdx.x; k < loads; k += NEP_THREADS)
                stage_word(&shared[k], &coefficients[k]);
            coefficients = shared;
            free_shared = shared + loads;
        }
        for (int k = 0; k < count; k += 2)
            prefetch(c.scratch.near_entry(place, k));
        return true;
    }

    __device__ bool has_function(int n) const
    {
        return slot >= 0 && group * S::GROUP + n < c.nep.angular_count;
    }

    __device__ Descriptors descriptors(int n) const
    {
        return c.scratch.descriptors(place, min(group * S::GROUP + n, c.nep.angular_count - 1));
    }

    __device__ const float4 *group_for(const AngularNeighbor &near) const
    {
        return &coefficients[((near.element << c.nep.group_bits) + group) * group_loads()];
    }

    __device__ void functions(const AngularNeighbor &near, float g[S::GROUP], float slopes[S::GROUP]) const
    {
        const Loaded<S::GROUP * S::BASIS + 1> loaded(group_for(near));
        Basis basis;
        basis_at(S::BASIS, near.r, loaded.at[S::GROUP * S::BASIS], near.exists, &basis);
#pragma unroll
        for (int n = 0; n < S::GROUP; n++) {
            g[n] = series_at(S::BASIS, &loaded.at[n * S::BASIS], basis.value);
            slopes[n] = series_at(S::BASIS, &loaded.at[n * S::BASIS], basis.slope);
        }
    }

    /* The whole block calls this. A warp goes as far as its longest list. Each entry is fetched two turns ahead, and
     * its position one. `fetch` starts the loads that `visit` will need at its end. */
    template <class Fetch, class Visit>
    __device__ void for_each_neighbor(Fetch fetch, Visit visit) const
    {
        const Neighborhood &n = c.neighborhood;
        const Metric metric = c.control->metric;
        const FixedPosition own = n.positions[max(slot, 0)];
        NearEntry next = count > 0 ? *c.scratch.near_entry(place, 0) : NearEntry{};
        NearEntry after = count > 1 ? *c.scratch.near_entry(place, 1) : next;
        FixedPosition position = c.position_of(next.entry);
        await_staging();
#pragma unroll 1
        for (int k = 0, most = warp_max(count); k < most; k++) {
            const NearEntry listed = next;
            if (n.images.any)
                position = position_in_image(&n.images, position, listed.entry);
            const Vec3 d = separation(&metric, true, position, own);
            /* The second test always holds. But were that word of the load unused, the next user of its register would
             * wait for it. */
            const bool exists = (k < count) & (species_of(position.type_charge) < c.nep.species);
            /* Without the branch, the compiler would put these loads off until there is little left to hide them. */
            if (k < count) {
                next = after;
                position = c.position_of(next.entry);
                after = *c.scratch.near_entry(place, min(k + 2, count - 1));
                fetch(listed);
            }
            const float r2 = exists ? dot(d, d) : 1, inverse_r = inverse_root(r2);
            visit(AngularNeighbor{listed,
                                  int(listed.reverse % (1 << ELEMENT_BITS)),
                                  exists,
                                  r2 * inverse_r,
                                  inverse_r,
                                  {d.x * inverse_r, d.y * inverse_r, d.z * inverse_r}});
        }
    }
};

template <class S>
static __global__ void __launch_bounds__(NEP_THREADS, 2) moments_kernel(const __grid_constant__ NepContext c)
{
    AngularThread<S> self = {c};
    if (!self.begin())
        return;
    Loaded<S::GROUP *S::MOMENTS> moments = {};
    self.for_each_neighbor([](NearEntry) {},
                           [&](const AngularNeighbor &near) {
                               float g[S::GROUP], unused[S::GROUP];
                               self.functions(near, g, unused);
                               add_moments(S::GROUP, S::L_MAX, g, near.u, moments.at);
                           });
    moments.store(&c.scratch.moments[self.thread], self.threads);
#pragma unroll
    for (int n = 0; n < S::GROUP; n++)
        if (self.has_function(n))
            describe(&c.nep.invariants, S::L_MAX, !S::IS_USUAL, &moments.at[n * S::MOMENTS], self.descriptors(n));
}

/* An atom's radial series, in shared memory: [element of the neighbour][term / 4][atom of the block]. */
template <class S>
class OwnSeries
{
    static constexpr int LOADS = (S::BASIS + 3) / 4;
    const AngularThread<S> &self;
    int atoms;
    float4 *first;

  public:
    __device__ explicit OwnSeries(const AngularThread<S> &thread)
        : self(thread), atoms(NEP_THREADS >> thread.c.nep.group_bits),
          first(thread.free_shared + (threadIdx.x >> thread.c.nep.group_bits))
    {
    }

    __device__ void stage() const
    {
        const float4 *stored = reinterpret_cast<const float4 *>(self.c.series_of(max(self.slot, 0), 0, S::BASIS));
        for (int k = self.group; k < self.c.nep.elements * LOADS; k += 1 << self.c.nep.group_bits) {
            stage_word(&first[k * atoms], &stored[k]);
        }
    }

    __device__ float slope(const AngularNeighbor &near) const
    {
        const float inverse_cutoff = reinterpret_cast<const float *>(self.group_for(near))[S::GROUP * S::BASIS + 1];
        Basis basis;
        basis_at(S::BASIS, near.r, inverse_cutoff, near.exists && self.group == 0, &basis);
        return series_at(S::BASIS, Loaded<S::BASIS>(&first[near.element * LOADS * atoms], atoms).at, basis.slope);
    }
};

template <class S, bool WHOLE>
static __global__ void __launch_bounds__(NEP_THREADS, 2) partials_kernel(const __grid_constant__ NepContext c)
{
    const int64_t threads = int64_t(c.scratch.places) << c.nep.group_bits;
    AngularThread<S> self = {c};
    if (!self.begin())
        return;
    for (int word = 0; self.slot >= 0 && 32 * word < PLAIN_WORD * c.neighborhood.lists.capacity; word++) {
        prefetch(&c.scratch.near_bits[word * c.scratch.slots + self.slot]);
    }
    const OwnSeries<S> series(self);
    if (WHOLE)
        series.stage();
    /* A function that only pads the group has moments of 0, and so weights of 0. */
    Loaded<S::GROUP * S::MOMENTS> moments;
    moments.stream_in(&c.scratch.moments[self.thread], threads);
    float weights[S::GROUP * S::MOMENTS];
#pragma unroll
    for (int n = 0; n < S::GROUP; n++)
        weigh_moments(&c.nep.invariants, S::L_MAX, !S::IS_USUAL, &moments.at[n * S::MOMENTS], self.descriptors(n),
                      &weights[n * S::MOMENTS]);

    Vec3 total = {};
    NearBits word = {};
    const auto fetch_word = [&](NearEntry listed) {
        word = c.scratch.near_bits[(listed.reverse >> ELEMENT_BITS) / 32 * c.scratch.slots +
                                   (listed.entry & c.neighborhood.images.slot_mask)];
    };
    self.for_each_neighbor(fetch_word, [&](const AngularNeighbor &near) {
        const float along = WHOLE ? series.slope(near) : 0;
        float g[S::GROUP], slopes[S::GROUP];
        self.functions(near, g, slopes);
        const Vectors part = moments_gradient(S::GROUP, S::L_MAX, weights, g, slopes, near.u, near.inverse_r, along);
        Vec3 p = vec3(part.x, part.y, part.z);
        for (int distance = 1; distance < 1 << c.nep.group_bits; distance *= 2)
            p = plus(p, vec3(__shfl_xor_sync(WHOLE_WARP, p.x, distance), __shfl_xor_sync(WHOLE_WARP, p.y, distance),
                             __shfl_xor_sync(WHOLE_WARP, p.z, distance)));
        const PackedVector packed = PackedVector::of(p);
        total = plus(total, p);
        /* Its place in the neighbour's row is the number of near atoms before it in the neighbour's list. */
        const int other = near.listed.entry & c.neighborhood.images.slot_mask,
                  index = near.listed.reverse >> ELEMENT_BITS;
        PackedVector *to =
            &c.partials[int64_t(other) * c.capacity + word.before + __popc(word.bits & ((1U << index % 32) - 1))];
        if (near.exists && self.group == 0 && other < c.owned)
            *to = packed;
    });
    if (self.slot >= 0 && self.group == 0)
        c.own[self.slot] = vec4(total, descriptor(c.scratch.descriptors(self.place), c.nep.descriptors));
}

static size_t coefficient_bytes(const Nep &nep)
{
    return nep.is_usual ? (size_t(nep.elements) << nep.group_bits) * group_length(nep.group_size, nep.angular_basis) *
                              sizeof(float)
                        : 0;
}

size_t series_bytes(const Nep &nep)
{
    return coefficient_bytes(nep) +
           size_t(NEP_THREADS >> nep.group_bits) * nep.elements * series_length(nep.radial_basis) * sizeof(float);
}

template <class Launch>
static void with_sizes(const Nep &nep, Launch launch)
{
    if (!nep.is_usual)
        return launch(Sizes<UNUSUAL_GROUP, MD_NEP_MAX_BASIS, MD_NEP_MAX_L>());
    with_size<NEP_GROUP_SIZES>(nep.group_size, [&](auto group) {
        with_size<NEP_BASIS_SIZES>(nep.angular_basis, [&](auto basis) {
            launch(Sizes<decltype(group)::value, decltype(basis)::value, USUAL_L>());
        });
    });
}

static Shape angular_shape(const NepContext &c, size_t shared_bytes)
{
    return {c.scratch.places / NEP_THREADS << c.nep.group_bits, NEP_THREADS, shared_bytes};
}

void sum_moments(Gpu &gpu, const NepContext &c)
{
    with_sizes(c.nep, [&](auto sizes) {
        gpu.device.launch(moments_kernel<decltype(sizes)>, angular_shape(c, coefficient_bytes(c.nep)), c);
    });
}

void push_partials(Gpu &gpu, const NepContext &c)
{
    const Shape shape = angular_shape(c, c.partials_are_whole ? series_bytes(c.nep) : coefficient_bytes(c.nep));
    with_sizes(c.nep, [&](auto sizes) {
        using S = decltype(sizes);
        gpu.device.launch(c.partials_are_whole ? partials_kernel<S, (S::BASIS < MD_NEP_MAX_BASIS)>
                                               : partials_kernel<S, false>,
                          shape, c);
    });
}

/* NEP on a GPU, in five kernels:
 *
 *     radial.cu   sums the radial descriptors, and sifts the lists
 *     angular.cu  sums the moments, and makes the angular descriptors
 *     network.cu  gives the energy, and its slopes by the descriptors
 *     angular.cu  works out each p_ij, and leaves it in a place of its own in j's row of the partials
 *     totals.cu   adds up an atom's row, and its radial forces
 *
 * The middle three take the atoms in an order that gives each block one element, and so one network. An atom's number
 * in that order is its place. */
#ifndef CUDA_FORCES_NEP_NEP_CUH
#define CUDA_FORCES_NEP_NEP_CUH

#include <cuda_pipeline_primitives.h>

#include "cuda/neighbors/walk.cuh"
#include "md/forces/nep/nep.h"

constexpr int NEP_THREADS = PLAIN_THREADS;

/* Which of 32 entries of a list are within the angular cutoff, and how many before them. */
struct __align__(8) NearBits
{
    uint32_t bits, before;
};

/* Where a neighbour's list has this atom, above the neighbour's element. */
constexpr int ELEMENT_BITS = 8;

struct __align__(8) NearEntry
{
    uint32_t entry, reverse;
};

/* An atom's neighbours in this step. */
struct __align__(8) NeighborCounts
{
    int near;          /* Within the angular cutoff. */
    unsigned far : 31; /* Those whose radial force the partials leave out. */
    unsigned has_zbl : 1;
};

/* The first four follow each build of the lists. Arrays by word are laid out as the lists are. */
struct NepScratch {
    int *slot_at;     /* [place]; -1 for padding. */
    int *element_at;  /* [place / NEP_THREADS]; -1 if the block is all padding. */
    int *place_of;    /* [slot] */
    ushort4 *reverse; /* By word: where each neighbour's list has this atom. */

    int places;
    int64_t slots;          /* The stride of the arrays by slot. */
    NearBits *near_bits;    /* [entry of the list / 32][slot] */
    NeighborCounts *counts; /* [slot] */
    NearEntry *near;        /* [neighbour / 2][place][2] */
    uint4 *far;             /* By word. */
    float4 *moments;        /* [moment / 4][thread] */
    float *q;               /* [descriptor][place], and then its slope. A last row holds the energy. */

    __device__ NearEntry *near_entry(int place, int neighbor) const
    {
        return &near[(int64_t(neighbor / 2) * places + place) * 2 + neighbor % 2];
    }

    __device__ Descriptors descriptors(int place, int function = 0) const
    {
        return {&q[int64_t(function) * places + place], places};
    }
};

/* A partial in half the room of floats: three parts of 19 bits, over 7 bits of the largest one's exponent. */
struct __align__(8) PackedVector
{
    uint32_t low, high;

    static constexpr int LEAST_EXPONENT = 64;

    /* Also rounds `v` to what is kept. */
    __device__ static PackedVector of(Vec3 & v)
    {
        const float largest = fmaxf(fmaxf(fabsf(v.x), fabsf(v.y)), fabsf(v.z)) * (1 + 0x1p-17F);
        const uint32_t exponent = min(max(bits_of(largest) >> 23, LEAST_EXPONENT), LEAST_EXPONENT + 127);
        const float rounder = float_of((exponent + 6) << 23 | 1 << 22); /* Adding it leaves a part in the last bits. */
        const Vec3 shifted = vec3(v.x + rounder, v.y + rounder, v.z + rounder);
        v = vec3(shifted.x - rounder, shifted.y - rounder, shifted.z - rounder);
        const uint32_t x = bits_of(shifted.x), y = bits_of(shifted.y), z = bits_of(shifted.z);
        return {x << 13 | (z & 0x1fff), y << 13 | (z >> 13 & 0x3f) << 7 | (exponent - LEAST_EXPONENT)};
    }

    __device__ Vec3 unpacked() const
    {
        const float unit = float_of(((high & 0x7f) + LEAST_EXPONENT - 17) << 23);
        const int32_t z = int32_t(high >> 7 << 26) >> 13 | (low & 0x1fff);
        return scaled(vec3(float(int32_t(low) >> 13), float(int32_t(high) >> 13), float(z)), unit);
    }
};

/* What all of its kernels get. */
struct NepContext {
    Nep nep;
    NepScratch scratch;
    Neighborhood neighborhood;
    Control *control;
    int64_t step;
    int owned, listed, capacity;
    PackedVector *partials; /* [slot][neighbour]: p_ji. */
    Vec4 *own;
    Vec4 *series;
    /* With several elements, a neighbour's series is seldom in the cache. So p_ij then includes the radial part. */
    bool partials_are_whole;

    __device__ int element_of(int slot) const
    {
        return nep.element_of[species_of(neighborhood.positions[slot].type_charge)];
    }

    __device__ int64_t first_word(int slot) const
    {
        return neighborhood.lists.first_word(slot) - neighborhood.lists.words;
    }

    __device__ FixedPosition position_of(uint32_t entry) const
    {
        return neighborhood.positions[entry & neighborhood.images.slot_mask];
    }

    __device__ NepPair pair_with(int element, FixedPosition other) const
    {
        const float4 words = __ldg(reinterpret_cast<const float4 *>(nep_pair(&nep, element, other.type_charge)));
        return {int(bits_of(words.x)), words.y, words.z, words.w};
    }

    __device__ Vec4 *series_of(int slot, int element, int basis) const
    {
        return &series[(int64_t(slot) * nep.elements + element) * (series_length(basis) / 4)];
    }
};

/* N floats in registers, loaded four at a time. */
template <int N>
struct Loaded {
    float at[(N + 3) / 4 * 4];

    Loaded() = default;

    __device__ explicit Loaded(const void *from, int64_t stride = 1)
    {
#pragma unroll
        for (int k = 0; k < N; k += 4) {
            const float4 four = static_cast<const float4 *>(from)[k / 4 * stride];
            at[k] = four.x, at[k + 1] = four.y, at[k + 2] = four.z, at[k + 3] = four.w;
        }
    }

    /* For numbers that are read once, and should not crowd the cache. */
    __device__ void stream_in(const float4 *from, int64_t stride)
    {
#pragma unroll
        for (int k = 0; k < N; k += 4) {
            const float4 four = __ldcs(&from[k / 4 * stride]);
            at[k] = four.x, at[k + 1] = four.y, at[k + 2] = four.z, at[k + 3] = four.w;
        }
    }

    __device__ void store(void *to, int64_t stride) const
    {
#pragma unroll
        for (int k = 0; k < N; k += 4)
            static_cast<float4 *>(to)[k / 4 * stride] = {at[k], at[k + 1], at[k + 2], at[k + 3]};
    }
};

/* Copies 16 bytes to shared memory, while the thread goes on. */
__device__ inline void stage_word(float4 *shared, const void *global)
{
    __pipeline_memcpy_async(shared, global, sizeof *shared);
}

/* The whole block calls this. */
__device__ inline void await_staging()
{
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
}

/* Calls `launch` with the one of SIZES that equals `size`, as a type. */
template <int... SIZES, class Launch>
void with_size(int size, Launch launch)
{
    ((size == SIZES ? launch(std::integral_constant<int, SIZES>()) : void()), ...);
}

/* indices.cu: after each build of the lists. */
void index_lists(Gpu &gpu, const Nep &nep, const Neighborhood &neighborhood, NepScratch &scratch);

/* In the order in which they run. */
void sum_radial(Gpu &gpu, const NepContext &c);
void sum_moments(Gpu &gpu, const NepContext &c);
void run_networks(Gpu &gpu, const NepContext &c);
void push_partials(Gpu &gpu, const NepContext &c);
void total_forces(Gpu &gpu, const NepContext &c, Pass pass);

/* The shared memory that push_partials needs for whole partials. */
size_t series_bytes(const Nep &nep);

#endif

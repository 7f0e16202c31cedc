/* NEP's first kernel, with a thread for each slot: it sums the radial descriptors, and sifts the lists. */
#include "cuda/forces/nep/nep.cuh"

/* Sorts one list's entries into near and far ones. Both are stored 16 bytes at a time. */
class Sifter
{
    const NepContext &c;
    uint4 *next_near, *next_far, far_word;
    NearBits *next_bits, bits = {};
    NearEntry previous = {};
    int near = 0, far = 0;
    float nearest2 = INFINITY;

  public:
    __device__ Sifter(const NepContext &context, int slot, int place)
        : c(context), next_near(reinterpret_cast<uint4 *>(c.scratch.near_entry(place, 0))),
          next_far(&c.scratch.far[c.first_word(slot)]), far_word{}, next_bits(&c.scratch.near_bits[slot])
    {
    }

    __device__ void add_far(uint32_t entry, bool is_far)
    {
        far_word = is_far ? uint4{far_word.y, far_word.z, far_word.w, entry} : far_word;
        far += is_far;
        if (is_far && far % PLAIN_WORD == 0) {
            *next_far = far_word;
            next_far += WARP;
        }
    }

    __device__ void add(NearEntry listed, int index, float r2, NepPair pair)
    {
        const bool is_near = r2 < pair.angular2;
        if (is_near && near % 2 && near < c.capacity) {
            *next_near = {previous.entry, previous.reverse, listed.entry, listed.reverse};
            next_near += c.scratch.places;
        }
        previous = is_near ? listed : previous;
        near += is_near;
        bits.bits |= uint32_t(is_near) << index % 32;
        nearest2 = fminf(nearest2, r2);
        add_far(listed.entry, r2 < pair.radial2 && !(is_near && c.partials_are_whole));
    }

    __device__ void store_bits()
    {
        *next_bits = bits;
        next_bits += c.scratch.slots;
        bits = {0, uint32_t(near)};
    }

    /* False if the near ones did not fit. */
    __device__ bool finish(int slot)
    {
        store_bits();
        if (near % 2 && near < c.capacity)
            *next_near = {previous.entry, previous.reverse};
        c.scratch.counts[slot] = {near, unsigned(far), nearest2 < c.nep.zbl_reach2};
        while (far % PLAIN_WORD)
            add_far(slot, true);
        return near <= c.capacity;
    }
};

/* A word of a list, with its positions. */
struct FetchedWord {
    uint32_t entry[PLAIN_WORD];
    FixedPosition position[PLAIN_WORD];
    uint2 reverse;

    __device__ FetchedWord(const NepContext &c, uint4 word, int64_t index)
        : entry{word.x, word.y, word.z, word.w},
          reverse(__ldcs(reinterpret_cast<const uint2 *>(&c.scratch.reverse[index])))
    {
#pragma unroll
        for (int e = 0; e < PLAIN_WORD; e++)
            position[e] = c.position_of(entry[e]);
    }
};

/* The basis is summed for each element of neighbour, and only then meets the coefficients. A walk serves AT_ONCE
 * elements, whose sums fit in registers. With AT_ONCE of 1, the model has just one species. */
template <int BASIS, int AT_ONCE>
static __device__ bool sum_and_sift(const NepContext &c)
{
    const Nep &nep = c.nep;
    const Lists &lists = c.neighborhood.lists;
    const int slot = thread_index();
    const int element = slot < c.listed ? c.element_of(slot) : -1;
    if (element < 0 || is_halted(c.control, c.step))
        return true;
    const Metric metric = c.control->metric;
    const FixedPosition own = c.neighborhood.positions[slot];
    const int place = c.scratch.place_of[slot], words = lists.word_count[slot];
    const Descriptors q = c.scratch.descriptors(place);
    const NepPair only_pair = *nep.pairs;
    const auto word_at = [&](int k) { return c.first_word(slot) + min(k, words - 1) * WARP; };
    const auto prefetch_word = [&](int k) {
        prefetch(&lists.words[word_at(k)]);
        prefetch(&c.scratch.reverse[word_at(k)]);
    };
    constexpr int PREFETCHED_WORDS = 6;
    for (int k = 1; k < PREFETCHED_WORDS; k++)
        prefetch_word(k);
    Sifter sifter(c, slot, place);
    for (int first = 0; first < nep.elements; first += AT_ONCE) {
        float sums[AT_ONCE][BASIS] = {};
        FetchedWord word(c, __ldcs(&lists.words[word_at(0)]), word_at(0));
        uint4 next = __ldcs(&lists.words[word_at(1)]);
        for (int k = 0; k < words; k++) {
            float r2[PLAIN_WORD];
            NepPair pair[PLAIN_WORD];
            NearEntry listed[PLAIN_WORD];
            const uint32_t reverse[PLAIN_WORD] = {word.reverse.x & 0xffff, word.reverse.x >> 16,
                                                  word.reverse.y & 0xffff, word.reverse.y >> 16};
            if (c.neighborhood.images.any)
#pragma unroll
                for (int e = 0; e < PLAIN_WORD; e++)
                    word.position[e] = position_in_image(&c.neighborhood.images, word.position[e], word.entry[e]);
#pragma unroll
            for (int e = 0; e < PLAIN_WORD; e++) {
                const Vec3 d = separation(&metric, true, own, word.position[e]);
                r2[e] = word.entry[e] == slot ? c.neighborhood.far * c.neighborhood.far : dot(d, d);
                pair[e] = AT_ONCE == 1 ? only_pair : c.pair_with(element, word.position[e]);
                listed[e] = {word.entry[e], reverse[e] << ELEMENT_BITS};
            }
            if (k + 1 < words) { /* The branch also keeps these loads ahead of the sums. */
                word = FetchedWord(c, next, word_at(k + 1));
                prefetch_word(k + PREFETCHED_WORDS);
            }
            next = __ldcs(&lists.words[word_at(k + 2)]);

#pragma unroll
            for (int e = 0; e < PLAIN_WORD; e++) {
                Basis basis;
                basis_at(BASIS, square_root(r2[e]), pair[e].inverse_radial, r2[e] < pair[e].radial2, &basis);
#pragma unroll
                for (int other = 0; other < AT_ONCE; other++) {
                    const float counts = AT_ONCE == 1 || pair[e].element == first + other;
#pragma unroll
                    for (int term = 0; term < BASIS; term++)
                        sums[other][term] = madd(counts, basis.value[term], sums[other][term]);
                }
            }
            if (first > 0)
                continue;
#pragma unroll
            for (int e = 0; e < PLAIN_WORD; e++)
                sifter.add({listed[e].entry, listed[e].reverse | pair[e].element}, PLAIN_WORD * k + e, r2[e], pair[e]);
            if (PLAIN_WORD * (k + 1) % 32 == 0)
                sifter.store_bits();
        }
        for (int n = 0; n < nep.radial_count; n++) {
            float sum = first > 0 ? descriptor(q, n) : 0;
#pragma unroll
            for (int other = 0; other < AT_ONCE; other++) { /* Beyond the last element the sums are 0. */
                const float *coefficients = radial_coefficients(&nep, element, min(first + other, nep.elements - 1));
                sum += series_at(BASIS, Loaded<BASIS>(coefficients + n * series_length(BASIS)).at, sums[other]);
            }
            put_descriptor(q, n, sum);
        }
    }
    return sifter.finish(slot);
}

/* It may run beside an inspection of the lists. Room counts as lacking only once that has found them sound. */
template <int BASIS, int AT_ONCE>
static __global__ void __launch_bounds__(NEP_THREADS) radial_descriptors(const __grid_constant__ NepContext c)
{
    if (!c.neighborhood.begins_early)
        await_previous_kernel();
    const bool has_room = sum_and_sift<BASIS, AT_ONCE>(c);
    await_previous_kernel();
    if (!has_room && __ldcg(&c.control->stale_step) > c.step)
        ask_for_neighbors(c.capacity, c.control, c.step);
}

void sum_radial(Gpu &gpu, const NepContext &c)
{
    with_size<NEP_BASIS_SIZES>(c.nep.radial_basis, [&](auto basis) {
        constexpr int BASIS = decltype(basis)::value;
        gpu.device.launch(c.nep.species == 1    ? radial_descriptors<BASIS, 1>
                          : c.nep.elements <= 2 ? radial_descriptors<BASIS, 2>
                                                : radial_descriptors<BASIS, 5>,
                          thread_for_each(c.listed, NEP_THREADS), c);
    });
}

/* What NEP derives from each build of the lists: the atoms' places, and where each pair stands in its other list. */
#include <cub/block/block_scan.cuh>

#include "cuda/forces/nep/nep.cuh"

/* Atoms go by element only within a chunk of slots, so that neighbours still take their turns at about one time. */
constexpr int CHUNK_THREADS = 512, SLOTS_A_THREAD = 32, CHUNK = CHUNK_THREADS * SLOTS_A_THREAD;

static __host__ __device__ int whole_blocks(int count)
{
    return (count + NEP_THREADS - 1) / NEP_THREADS * NEP_THREADS;
}

static __host__ __device__ int places_for(int slots, int elements)
{
    return whole_blocks(slots) + (elements - 1) * NEP_THREADS;
}

static __global__ void __launch_bounds__(CHUNK_THREADS)
    assign_places(const FixedPosition *positions, const int *element_of, int elements, int listed, NepScratch s)
{
    using Scan = cub::BlockScan<int, CHUNK_THREADS>;
    __shared__ Scan::TempStorage storage;
    await_previous_kernel();
    const int first_slot = blockIdx.x * CHUNK + threadIdx.x * SLOTS_A_THREAD;
    int element[SLOTS_A_THREAD];
#pragma unroll
    for (int k = 0; k < SLOTS_A_THREAD; k++)
        element[k] = first_slot + k < listed ? element_of[species_of(positions[first_slot + k].type_charge)] : -1;
    int first_place = blockIdx.x * places_for(CHUNK, elements);
    for (int wanted = 0; wanted < elements; wanted++) {
        int count = 0, before, total;
#pragma unroll
        for (int k = 0; k < SLOTS_A_THREAD; k++)
            count += element[k] == wanted;
        Scan(storage).ExclusiveSum(count, before, total);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < SLOTS_A_THREAD; k++)
            if (element[k] == wanted)
                s.slot_at[s.place_of[first_slot + k] = first_place + before++] = first_slot + k;
        if (threadIdx.x * NEP_THREADS < total)
            s.element_at[first_place / NEP_THREADS + threadIdx.x] = wanted;
        first_place += whole_blocks(total);
    }
}

/* Lists run through the cells in one order. So a pair that comes early in one list comes about as late in the other,
 * and the search goes outwards from there. */
static __device__ int index_in_list(const Lists &lists, int slot, uint32_t wanted, int words_from_end)
{
    const int words = lists.word_count[slot], guess = max(words - 1 - words_from_end, 0);
    const uint4 *list = lists.first_word(slot);
    for (int turn = 0; turn < 2 * words; turn++) {
        const int k = turn % 2 ? guess + (turn + 1) / 2 : guess - turn / 2;
        if (k < 0 || k >= words)
            continue;
        const uint4 word = list[int64_t(k) * WARP];
        if (word.x == wanted || word.y == wanted || word.z == wanted || word.w == wanted)
            return PLAIN_WORD * k + (word.x == wanted ? 0 : word.y == wanted ? 1 : word.z == wanted ? 2 : 3);
    }
    return 0;
}

/* A thread for each word of a list. */
static __global__ void find_reverses(const __grid_constant__ Neighborhood n, int owned, int listed,
                                     const Control *control, NepScratch s)
{
    await_previous_kernel();
    const int64_t warp = thread_index() / WARP, slot = warp / n.lists.capacity * WARP + threadIdx.x % WARP;
    const int k = warp % n.lists.capacity;
    if (slot >= listed || control->shortfall.words > 0 || k >= n.lists.word_count[slot])
        return;
    const uint4 word = n.lists.first_word(slot)[int64_t(k) * WARP];
    const uint32_t entries[PLAIN_WORD] = {word.x, word.y, word.z, word.w};
    uint16_t index[PLAIN_WORD];
#pragma unroll
    for (int e = 0; e < PLAIN_WORD; e++) {
        const int other = entries[e] & n.images.slot_mask;
        index[e] = other < owned && entries[e] != slot
                       ? index_in_list(n.lists, other, reverse_entry(&n.images, slot, entries[e]), k)
                       : 0;
    }
    s.reverse[thread_index()] = {index[0], index[1], index[2], index[3]};
}

void index_lists(Gpu &gpu, const Nep &nep, const Neighborhood &neighborhood, NepScratch &s)
{
    Device &device = gpu.device;
    const int listed = listed_count(&gpu.arrays, &gpu.grid), chunks = (listed + CHUNK - 1) / CHUNK;
    s.places = chunks == 0 ? 0
                           : (chunks - 1) * places_for(CHUNK, nep.elements) +
                                 places_for(listed - (chunks - 1) * CHUNK, nep.elements);
    s.slots = array_stride(&gpu.arrays);
    device.reserve(s.slot_at, with_headroom(s.places + 1), "NEP");
    device.reserve(s.place_of, s.slots, "NEP");
    device.reserve(s.element_at, with_headroom(s.places / NEP_THREADS + 1), "NEP");
    device.reserve(s.reverse, s.slots * gpu.lists.capacity, "NEP");
    if (gpu.lists.capacity * PLAIN_WORD > UINT16_MAX && device.ok())
        md_fail(&device.failure, MD_FAILURE,
                "an atom has about %d neighbours, far beyond any matter that NEP describes. Check the density and the "
                "units",
                gpu.lists.capacity * PLAIN_WORD);
    device.fill(s.slot_at, -1, s.places * sizeof(int));
    device.fill(s.element_at, -1, s.places / NEP_THREADS * sizeof(int));
    device.launch(assign_places, {chunks, CHUNK_THREADS, 0}, neighborhood.positions, nep.element_of, nep.elements,
                  listed, s);
    device.launch(find_reverses, thread_for_each(int64_t(listed + WARP - 1) / WARP * WARP * gpu.lists.capacity),
                  neighborhood, gpu.arrays.count, listed, gpu.control, s);
}

/* Builds plain neighbour lists: each thread searches the cells around its particle. */
#include "cuda/runtime/gpu.cuh"

constexpr int AT_ONCE = 8; /* Loads in flight. */

static __global__ void __launch_bounds__(PLAIN_THREADS)
    build_plain(const __grid_constant__ Grid grid, Cells cells, Particles p, Specials specials, Lists lists,
                Control *control, int64_t step)
{
    await_previous_kernel();
    const int64_t work = thread_index();
    const uint32_t slot = work >> lists.lane_bits;
    if (work >> lists.lane_bits >= p.count + grid.subdomain.listed_ghosts)
        return;

    uint4 *words = lists.first_word(work), word = {};
    int count = 0;
    const auto append = [&](uint32_t entry) {
        word = {word.y, word.z, word.w, entry};
        if (++count % PLAIN_WORD == 0 && count / PLAIN_WORD <= lists.capacity)
            words[int64_t(count / PLAIN_WORD - 1) * WARP] = word;
    };

    const FixedPosition own = p.built[slot];
    const Partners partners = partners_of(&specials, own.particle);
    const bool tilted = is_tilted(&grid.metric);
    for (int layer = 0, layers = layers_to_search(&grid, slot, p.anchor[slot]); layer < layers; layer++) {
        Search search = search_begin(&grid, p.anchor[slot], layer, work % grid.lanes, grid.lanes);
        for (Run run; search_next(&grid, &cells, &search, &run);) {
            const FixedPosition from =
                grid.images.any ? position_in_image(&grid.images, own, reverse_entry(&grid.images, 0, run.image)) : own;
            for (int first = run.first; first < run.end; first += AT_ONCE) {
                FixedPosition loaded[AT_ONCE];
#pragma unroll
                for (int k = 0; k < AT_ONCE; k++)
                    loaded[k] = p.built[min(first + k, run.end - 1)];
                unsigned hits = 0;
#pragma unroll
                for (int k = 0; k < AT_ONCE; k++) {
                    const Vec3 d = separation(&grid.metric, tilted, from, loaded[k]);
                    hits |= unsigned(first + k < run.end && dot(d, d) <= grid.radius * grid.radius) << k;
                }
                for (; hits; hits &= hits - 1) {
                    const int other = first + __ffs(hits) - 1;
                    if ((other | run.image) != slot &&
                        !(partners.first && is_left_out(&partners, &grid.images, from, p.built[other])) &&
                        (!grid.folded || anchors_are_near(&grid, p.anchor[slot], p.anchor[other])))
                        append(other | run.image);
                }
            }
        }
    }
    while (count % PLAIN_WORD || count == 0)
        append(slot);

    lists.word_count[work] = count / PLAIN_WORD;
    if (count / PLAIN_WORD > lists.capacity) {
        atomicMax(&control->shortfall.words, count / PLAIN_WORD);
        control->stop_step = step;
    }
}

void build_plain_lists(Gpu &gpu, int64_t step)
{
    gpu.device.launch(build_plain,
                      thread_for_each(int64_t(listed_count(&gpu.arrays, &gpu.grid)) * gpu.grid.lanes, PLAIN_THREADS),
                      gpu.grid, Cells{gpu.first_slot, gpu.keys}, particles_at(&gpu.arrays, step),
                      gpu.view(gpu.setup->specials), gpu.lists, gpu.control, step);
}

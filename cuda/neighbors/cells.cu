/* Sorts the particles into cells, with Thrust. */
#include <thrust/binary_search.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>

#include "cuda/runtime/with_thrust.cuh"

struct BoundsOfSlot {
    Particles particles;
    Sorting sorting;

    __device__ Bounds operator()(int slot) const
    {
        double a[3];
        next_anchor(&particles, &sorting, slot, a);
        return {{a[0], a[1], a[2]}, {a[0], a[1], a[2]}};
    }
};

struct Enclose {
    __host__ __device__ Bounds operator()(Bounds a, const Bounds &b) const
    {
        for (int axis = 0; axis < 3; axis++) {
            a.low[axis] = fmin(a.low[axis], b.low[axis]);
            a.high[axis] = fmax(a.high[axis], b.high[axis]);
        }
        return a;
    }
};

void find_bounds(Gpu &gpu, int64_t step, const Sorting &sorting, Bounds &bounds)
{
    const Bounds nothing = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    const thrust::counting_iterator<int> slots(0);
    with_thrust(gpu, [&](auto policy) {
        bounds = thrust::transform_reduce(policy, slots, slots + gpu.arrays.count,
                                          BoundsOfSlot{particles_at(&gpu.arrays, step), sorting}, nothing, Enclose());
    });
}

template <class Key>
static __global__ void find_keys(Particles particles, const __grid_constant__ Grid grid, Sorting sorting, Key *keys,
                                 int *order, uint32_t keys_in_group, uint16_t *groups)
{
    await_previous_kernel();
    const int64_t slot = thread_index();
    if (slot >= particles.count)
        return;
    keys[slot] = Key(sort_key(&particles, &grid, &sorting, slot));
    order[slot] = slot;
    if (groups)
        groups[slot] = uint16_t(uint32_t(keys[slot]) / keys_in_group);
}

template <class Key>
static __global__ void sort_within_groups(int count, const uint16_t *groups, const int *grouped, const Key *keys,
                                          Key *sorted_keys, int *order)
{
    await_previous_kernel();
    const int64_t place = thread_index();
    if (place >= count)
        return;
    const uint16_t group = groups[place];
    const Key key = keys[grouped[place]];
    int sorted = place;
    for (int other = place - 1; other >= 0 && groups[other] == group; other--)
        sorted -= keys[grouped[other]] > key;
    for (int other = place + 1; other < count && groups[other] == group; other++)
        sorted += keys[grouped[other]] < key;
    sorted_keys[sorted] = key;
    order[sorted] = grouped[place];
}

template <class Key>
static void queue_sort(Gpu &gpu, Key *keys, int count, int *values)
{
    const auto sort = [=](auto policy) { thrust::stable_sort_by_key(policy, keys, keys + count, values); };
    /* The kernels around it depend on the box, so where that moves, only the sort comes again as it was. */
    const bool stands_alone = gpu.setup->coupling.moves_box;
    if (stands_alone)
        gpu.device.flush();
    gpu.device.queue([=, &gpu](cudaStream_t) { with_thrust(gpu, sort); }, keys, count, values);
    if (stands_alone)
        gpu.device.flush();
}

/* Leaves the keys in order, and the old slots beside them. Thrust's radix sort takes a pass for each byte of a key, so
 * where a few keys make a group with a 16-bit number, it sorts by groups and a kernel does the rest. */
template <class Key>
static void sort_keys(Gpu &gpu, const Particles &p, const Sorting &sorting, Key *keys, int *order)
{
    constexpr int MOST_KEYS_IN_GROUP = 8;
    const Shape shape = thread_for_each(p.count);
    const int64_t keys_in_group = (end_key(&gpu.grid) >> 16) + 1;
    if (sizeof(Key) != sizeof(uint32_t) || keys_in_group > MOST_KEYS_IN_GROUP) {
        gpu.device.launch(find_keys<Key>, shape, p, gpu.grid, sorting, keys, order, 1, nullptr);
        return queue_sort(gpu, keys, p.count, order);
    }
    /* The forces are lost in a sort, and their array has room for all three. */
    Key *unsorted = reinterpret_cast<Key *>(p.force);
    int *grouped = reinterpret_cast<int *>(unsorted + p.count);
    uint16_t *groups = reinterpret_cast<uint16_t *>(grouped + p.count);
    gpu.device.launch(find_keys<Key>, shape, p, gpu.grid, sorting, unsorted, grouped, uint32_t(keys_in_group), groups);
    queue_sort(gpu, groups, p.count, grouped);
    gpu.device.launch(sort_within_groups<Key>, shape, p.count, groups, grouped, unsorted, keys, order);
}

template <class Key>
static __global__ void move_to_slots(Particles from, Particles to, const __grid_constant__ Grid grid, Sorting sorting,
                                     Cells cells, const Key *keys, const int *order, int *slot_after)
{
    await_previous_kernel();
    const int64_t place = thread_index();
    if (place >= to.count + grid.subdomain.ghosts)
        return;
    const int old_slot = order[place];
    int slot = place;
    if (grid.subdomain.is_shared)
        slot = slot_after[old_slot] = slot_among_ghosts(&from, &grid, &cells, order, keys[place], old_slot);
    move_to_slot(&from, old_slot, &to, slot, &grid, &sorting);
}

static __global__ void move_other_rows(const __grid_constant__ RowLayout from, const __grid_constant__ RowLayout to,
                                       int count, const int *order, const int *slot_after)
{
    await_previous_kernel();
    if (const int64_t place = thread_index(); place < count)
        move_rows(&from, order[place], &to, slot_after ? slot_after[order[place]] : place);
}

template <class Key>
static __global__ void find_first_slots(const Key *keys, int count, int key_shift, int64_t table_size, int *first_slot)
{
    await_previous_kernel();
    const int64_t entry = thread_index();
    if (entry < table_size)
        first_slot[entry] = thrust::lower_bound(thrust::seq, keys, keys + count, uint64_t(entry) << key_shift,
                                                [](uint64_t key, uint64_t wanted) { return key < wanted; }) -
                            keys;
}

template <class Key>
static void sort_by(Gpu &gpu, int64_t step, const Sorting &sorting)
{
    Device &device = gpu.device;
    const int count = gpu.arrays.count;
    const int64_t table_size = cell_table_size(&gpu.grid);
    device.reserve(gpu.keys, (size_t(gpu.arrays.capacity) * sizeof(Key) + 7) / 8, "the cells");
    device.reserve(gpu.first_slot, with_headroom(size_t(table_size)), "the cells");
    Key *keys = reinterpret_cast<Key *>(gpu.keys);

    const Particles from = particles_at(&gpu.arrays, step);
    const ArrayTable *table = &gpu.setup->arrays;
    const RowLayout others = other_sorted_arrays(table, &gpu.arrays, step);
    int *order = gpu.array<int>(ARRAY_ORDER);
    gpu.arrays = arrays_after_sort(table, gpu.arrays);
    sort_keys(gpu, from, sorting, keys, order);
    device.launch(find_first_slots<Key>, thread_for_each(table_size), keys, count, gpu.grid.key_shift, table_size,
                  gpu.first_slot);
    if (gpu.grid.subdomain.is_shared) {
        device.reserve(gpu.halo.slot_after, gpu.arrays.capacity, "the cells");
        gpu.arrays.count = gpu.grid.subdomain.owned;
    }
    device.launch(move_to_slots<Key>, thread_for_each(count), from, particles_at(&gpu.arrays, step), gpu.grid, sorting,
                  Cells{gpu.first_slot, gpu.keys}, keys, order, gpu.halo.slot_after);
    const int placed = gpu.arrays.count + gpu.grid.subdomain.ghosts;
    if (others.count > 0)
        device.launch(move_other_rows, thread_for_each(placed), others, other_sorted_arrays(table, &gpu.arrays, step),
                      placed, order, gpu.grid.subdomain.is_shared ? gpu.halo.slot_after : nullptr);
}

void sort_into_cells(Gpu &gpu, int64_t step, const Sorting &sorting)
{
    if (gpu.grid.key_shift > 0)
        sort_by<uint64_t>(gpu, step, sorting);
    else if (end_key(&gpu.grid) >= 1 << 16)
        sort_by<uint32_t>(gpu, step, sorting);
    else
        sort_by<uint16_t>(gpu, step, sorting);
}

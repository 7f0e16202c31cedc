/* The particles' arrays on the GPU: their room, and how particles reach them and leave them. */
#include <algorithm>

#include "cuda/gpu.cuh"
#include "md/kernel/export.h"

constexpr size_t EXPORTED_BYTES = 68; /* Of a slot, with all extras. */

/* At least one exported slot must fit in an array of sites, and marks are read eight at a time. */
static size_t room_for(int count)
{
    return std::max<size_t>(count, 1024) + sizeof(MarkOctet);
}

void make_room(Gpu &gpu, int count)
{
    if (gpu.order && count <= gpu.capacity)
        return;
    /* Only a rank's share grows, and it will do so again. */
    Device &device = gpu.device;
    count = gpu.capacity = gpu.order ? int(std::min(1.06 * count + WARP, double(INT32_MAX))) : std::max(count, 1);
#define ENLARGE(array) device.enlarge(gpu.arrays.array, room_for(count), "the particles");
    PARTICLE_ARRAYS(ENLARGE)
#undef ENLARGE
    device.reserve(gpu.order, count, "the cells");
    reserve_survey(gpu);
    if (gpu.field->electrics.method != MD_NO_COULOMB)
        device.reserve(gpu.arrays.coulomb, count, "the charges");
    if (takes_all_pairs(gpu.field->electrics.method))
        device.reserve(gpu.points, count, "the charges");
    if (gpu.field->electrics.method == MD_LIENARD_WIECHERT) {
        device.reserve(gpu.motions, count, "the charges");
        device.reserve(gpu.arrays.magnetic, count, "the charges");
        device.reserve(gpu.arrays.signal, count, "the charges");
    }
    if (gpu.field->has_eam)
        device.reserve(gpu.embedded, count, "embedded-atom forces");
    if (gpu.field->has_three_body)
        reserve_rays(gpu, std::max<int>(gpu.rays.capacity, FIRST_RAY_CAPACITY));
}

void load_slots(Gpu &gpu, int64_t step, const Particles *from, const MdState *state)
{
    make_room(gpu, from->count);
    gpu.arrays.count = from->count;
    const Particles to = particles_at(&gpu.arrays, step);
    if (to.signal)
        gpu.device.copy(to.signal, state->signal, to.count * sizeof *to.signal);
    if (state->electron_cells > 0)
        load_electrons(gpu, state->electron_temperature, state->electron_cells);
    gpu.device.copy(to.site, from->site, to.count * sizeof *to.site);
    gpu.device.copy(to.built, from->built, to.count * sizeof *to.built);
    gpu.device.copy(to.anchor, from->anchor, to.count * sizeof *to.anchor);
    gpu.device.copy(to.velocity, from->velocity, to.count * sizeof *to.velocity);
    gpu.device.wait();
}

static __global__ void export_slots(Particles p, const __grid_constant__ Motion motion, int first, int count,
                                    int extras, const __grid_constant__ MdState rows)
{
    await_previous_kernel();
    const int64_t row = thread_index();
    if (row < count)
        export_slot(&p, &motion, first + row, extras, &rows, row);
}

/* A part at a time, through an array that is spare between sorts. */
void read_slots(Gpu &gpu, int64_t step, int extras, MdState *state)
{
    const Particles p = particles_at(&gpu.arrays, step);
    const int64_t part = room_for(p.count) * sizeof(Site) / EXPORTED_BYTES;
    MdState rows = {};
    rows.particle = reinterpret_cast<uint32_t *>(gpu.arrays.spare_built);
    rows.offset = reinterpret_cast<int32_t(*)[3]>(rows.particle + part);
    rows.velocity = reinterpret_cast<float(*)[3]>(rows.offset + part);
    rows.force = rows.velocity + part;
    rows.share = reinterpret_cast<float(*)[7]>(rows.force + part);

    if (state->signal && p.signal)
        gpu.device.copy(state->signal, p.signal, p.count * sizeof *p.signal);
    if (state->electron_temperature)
        gpu.device.copy(state->electron_temperature, gpu.electrons.temperature[step & 1],
                        gpu.electron_cells * sizeof(double));
    gpu.device.copy(state->anchor, p.anchor, p.count * sizeof *p.anchor);
    for (int64_t first = 0; first < p.count; first += part) {
        const int count = int(std::min(part, p.count - first));
        const auto fetch = [&](auto *to, const auto *from) { gpu.device.copy(to + first, from, count * sizeof *from); };
        gpu.device.launch(export_slots, thread_for_each(count), p, gpu.motion, int(first), count, extras, rows);
        fetch(state->particle, rows.particle);
        fetch(state->offset, rows.offset);
        fetch(state->velocity, rows.velocity);
        if (extras & MD_WITH_FORCES)
            fetch(state->force, rows.force);
        if (extras & MD_WITH_SHARES)
            fetch(state->share, rows.share);
    }
    gpu.device.wait();
}

double gpu_backend_bytes(int count, const ForceField *field, const Grid *grid)
{
    const double arrays = 6 * sizeof(Site) + 6 * sizeof(double),
                 sorting = 2 * (sizeof(int) + (grid->key_shift ? 8 : 4));
    const double rays =
        field->has_three_body ? FIRST_RAY_CAPACITY * (sizeof(Vec4) + sizeof(uint32_t)) + sizeof(int) : 0;
    return count * (arrays + sorting + rays + (field->has_eam ? sizeof(Site) : 0)) +
           double(cell_table_size(grid)) * sizeof(int) + (field->count > 0 ? list_bytes(count, *grid) : 0);
}

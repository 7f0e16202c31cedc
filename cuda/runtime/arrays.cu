/* The setup's arrays and tables on the GPU: their room, and how data reach them and leave them. */
#include <algorithm>

#include "cuda/runtime/gpu.cuh"
#include "md/particles/export.h"

void make_room(Gpu &gpu, int count, int neighbors)
{
    const Arrays had = gpu.arrays;
    if (!grow_capacities(&gpu.arrays, count, neighbors))
        return;
    const ArrayTable &table = gpu.setup->arrays;
    for (ArrayId id = 0; id < table.count; id++) {
        const ArraySpec &spec = table.spec[id];
        const size_t bytes = array_bytes(&spec, &gpu.arrays);
        char *array = gpu.array<char>(id);
        if (bytes <= (array ? array_bytes(&spec, &had) : 0))
            continue;
        if (spec.index == BY_NEIGHBOR) { /* Scratch, and too large to hold twice. */
            gpu.device.reserve(array, bytes, spec.name);
            gpu.device.zero(array, bytes);
        } else {
            gpu.device.enlarge(array, bytes, spec.name);
        }
        gpu.arrays.at[id] = array;
    }
}

void upload_tables(Gpu &gpu)
{
    const char *on_host = nullptr, *on_gpu = nullptr;
    for (int k = 0; k < gpu.setup->table_count; k++) {
        const Table &table = gpu.setup->tables[k];
        const char *data = static_cast<const char *>(*table.pointer);
        if (table.bytes > 0) {
            on_host = on_gpu = data;
            gpu.device.upload(on_gpu, table.bytes, "the tables of a force");
        }
        gpu.tables[k] = on_gpu + (data - on_host);
    }
}

void load_arrays(Gpu &gpu, const Arrays &on_host)
{
    make_room(gpu, on_host.count, 0);
    gpu.arrays.count = on_host.count;
    for (ArrayId id = 0; id < MAX_ARRAYS; id++)
        if (on_host.at[id])
            gpu.device.copy(gpu.arrays.at[id], on_host.at[id], used_bytes(&gpu.setup->arrays.spec[id], on_host.count));
    gpu.device.wait();
}

static __global__ void export_slots(Particles p, const __grid_constant__ Integrator integrator, int first, int count,
                                    int extras, const __grid_constant__ StateRows rows)
{
    await_previous_kernel();
    const int64_t row = thread_index();
    if (row < count)
        export_slot(&p, &integrator, first + row, extras, &rows, row);
}

/* A part at a time, through an array that is spare between sorts. */
void read_slots(Gpu &gpu, int64_t step, int extras, MdState *state)
{
    const Particles p = particles_at(&gpu.arrays, step);
    StateRows rows = {};
    const int64_t part = array_stride(&gpu.arrays) * sizeof(FixedPosition) /
                         (sizeof *rows.particle + sizeof *rows.offset + sizeof *rows.velocity + sizeof *rows.force +
                          sizeof *rows.per_particle);
    rows.particle = gpu.array<uint32_t>(ARRAY_SPARE_BUILT);
    rows.offset = reinterpret_cast<int32_t(*)[3]>(rows.particle + part);
    rows.velocity = reinterpret_cast<float(*)[3]>(rows.offset + part);
    rows.force = rows.velocity + part;
    rows.per_particle = reinterpret_cast<float(*)[7]>(rows.force + part);

    gpu.device.copy(state->anchor, p.anchor, p.count * sizeof *p.anchor);
    for (int64_t first = 0; first < p.count; first += part) {
        const int count = int(std::min(part, p.count - first));
        const auto fetch = [&](auto *to, const auto *from) { gpu.device.copy(to + first, from, count * sizeof *from); };
        gpu.device.launch(export_slots, thread_for_each(count), p, gpu.setup->integrator, int(first), count, extras,
                          rows);
        fetch(state->particle, rows.particle);
        fetch(state->offset, rows.offset);
        fetch(state->velocity, rows.velocity);
        if (extras & MD_WITH_FORCES)
            fetch(state->force, rows.force);
        if (extras & MD_WITH_PER_PARTICLE)
            fetch(state->per_particle, rows.per_particle);
    }
    gpu.device.wait();
}

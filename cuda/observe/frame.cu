/* Makes the rows of a frame on the GPU. */
#include <algorithm>
#include <cstring>

#include "cuda/runtime/gpu.cuh"
#include "md/observe/frame.h"

static __global__ void put_frame_rows(Particles p, const __grid_constant__ Integrator integrator,
                                      const __grid_constant__ FrameJob job, bool *is_finite)
{
    await_previous_kernel();
    const int64_t slot = thread_index();
    if (slot < p.count && !put_frame_row(&p, &integrator, &job, int(slot)))
        *is_finite = false;
}

void *pinned_memory(Gpu &gpu, size_t bytes)
{
    char *memory = nullptr;
    gpu.device.reserve(memory, bytes, "a trajectory frame", Memory::ON_HOST);
    return memory ? memset(memory, 0, bytes) : nullptr;
}

/* A part of the rows at a time, through an array that is spare between sorts. So a frame takes no memory on the GPU. */
bool read_frame(Gpu &gpu, int64_t step, const FrameJob &job)
{
    Device &device = gpu.device;
    device.reserve(gpu.frame_is_finite, 1, "a trajectory frame", Memory::ON_HOST);
    if (!device.ok())
        return false;
    *gpu.frame_is_finite = true;

    const Particles p = particles_at(&gpu.arrays, step);
    char *next = gpu.array<char>(ARRAY_SPARE_BUILT), *end = next + array_stride(&gpu.arrays) * sizeof(FixedPosition);
    FrameJob part = job;
    if (job.group) {
        const size_t bytes = group_words(p.count) * sizeof *job.group;
        device.copy(next, job.group, bytes);
        part.group = reinterpret_cast<const MdGroupWord *>(next);
        next += bytes;
    }
    size_t bytes_of_row = 0;
    for (int k = 0; k < FRAME_COLUMNS; k++)
        bytes_of_row += job.column[k] ? column_bytes(k) : 0;
    const int64_t most_rows = (end - next) / std::max(bytes_of_row, size_t(1));
    for (int k = 0; k < FRAME_COLUMNS; k++)
        if (job.column[k]) {
            part.column[k] = next;
            next += most_rows * column_bytes(k);
        }

    for (int64_t first = 0; first < job.rows; first += most_rows) {
        part.first_row = int(first);
        part.rows = int(std::min(most_rows, job.rows - first));
        device.launch(put_frame_rows, thread_for_each(p.count), p, gpu.setup->integrator, part, gpu.frame_is_finite);
        for (int k = 0; k < FRAME_COLUMNS; k++)
            if (job.column[k])
                device.copy(static_cast<char *>(job.column[k]) + first * column_bytes(k), part.column[k],
                            part.rows * column_bytes(k));
    }
    device.wait();
    return *gpu.frame_is_finite;
}

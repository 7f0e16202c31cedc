/* Carries the control between host and GPU, and moves the epoch along with the steps. Kernels do it sooner than copies
 * would. */
#include <algorithm>
#include <utility>

#include "cuda/runtime/gpu.cuh"

template <class T>
constexpr Shape WORD_BY_WORD = {1, sizeof(T) / sizeof(uint64_t), 0};

static __device__ void copy_word(const void *from, void *to)
{
    static_cast<uint64_t *>(to)[threadIdx.x] = static_cast<const uint64_t *>(from)[threadIdx.x];
}

static __host__ __device__ void move_epoch(Control &control, int64_t steps)
{
    control.epoch += steps;
    control.stale_step -= steps;
    control.stop_step -= steps;
    control.inspected_step -= steps;
    control.stray_step -= steps;
}

static __global__ void store_kernel(const Control *staged, Control *control)
{
    await_previous_kernel();
    copy_word(staged, control);
}

static __global__ void epoch_kernel(Status *status, int64_t steps, Status *on_host)
{
    await_previous_kernel();
    if (threadIdx.x == 0)
        move_epoch(status->control, steps);
    __syncthreads();
    if (!on_host)
        return;
    if (threadIdx.x < offsetof(Status, fetches) / sizeof(uint64_t))
        copy_word(status, on_host);
    __threadfence_system();
    __syncthreads();
    if (threadIdx.x == 0)
        on_host->fetches = ++status->fetches;
}

static __global__ void clock_kernel(Status *status, int sign)
{
    await_previous_kernel();
    int64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    status->list_nanoseconds += sign * now;
}

void reserve_status(Gpu &gpu)
{
    gpu.device.reserve(gpu.status, 1, "the step's control");
    gpu.device.zero(gpu.status, sizeof(Status));
    gpu.device.reserve(gpu.pinned_status, 1, "the step's control", Memory::ON_HOST);
    gpu.device.reserve(gpu.staged, 1, "the step's control", Memory::ON_HOST);
    if (gpu.device.ok())
        *gpu.pinned_status = {};
    gpu.control = reinterpret_cast<Control *>(gpu.status);
}

static int64_t next_epoch(const Gpu &gpu)
{
    return gpu.device.replays ? gpu.next_step & ~int64_t(1) : 0;
}

static void queue_epoch(Gpu &gpu, Status *on_host)
{
    gpu.device.launch(epoch_kernel, WORD_BY_WORD<Status>, gpu.status, next_epoch(gpu) - gpu.epoch, on_host);
    gpu.epoch = next_epoch(gpu);
}

void store_control(Gpu &gpu, Control control)
{
    if (std::exchange(gpu.is_staged, true))
        gpu.device.wait();
    move_epoch(control, gpu.epoch = next_epoch(gpu));
    if (gpu.device.ok())
        *gpu.staged = control;
    gpu.device.launch(store_kernel, WORD_BY_WORD<Control>, gpu.staged, gpu.control);
}

void fetch_control(Gpu &gpu, Control &control)
{
    queue_epoch(gpu, gpu.pinned_status);
    gpu.device.wait_until(gpu.pinned_status->fetches, ++gpu.fetches);
    gpu.is_staged = false;
    if (!gpu.device.ok())
        return;
    control = gpu.pinned_status->control;
    move_epoch(control, -control.epoch);
    gpu.next_step = std::min({gpu.next_step, control.stale_step, control.stop_step});
}

/* Short graphs come in few kinds, and long ones save more launches. */
void end_step(Gpu &gpu, int64_t step, bool is_round)
{
    constexpr size_t ENOUGH_PIECES = 12;
    gpu.next_step = step + 1;
    if (!gpu.device.replays || (!is_round && gpu.device.replay.pieces() < ENOUGH_PIECES))
        return;
    if (next_epoch(gpu) != gpu.epoch)
        queue_epoch(gpu, nullptr);
    gpu.device.flush();
}

void read_list_clock(Gpu &gpu, int sign)
{
    gpu.device.launch(clock_kernel, {1, 1, 0}, gpu.status, sign);
}

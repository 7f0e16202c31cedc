#include "cuda/runtime/device.cuh"

#include <atomic>
#include <cstdio>
#include <thread>
#include <utility>

#include "md/backend.h"

static __global__ void do_nothing()
{
}

static const char *in_plain_words(cudaError_t status)
{
    switch (status) {
    case cudaErrorNoDevice:
        return "none was found";
    case cudaErrorInsufficientDriver:
        return "the NVIDIA driver is missing, or older than the CUDA that this program was built with";
    case cudaErrorInvalidDevice:
        return "there is none with that number";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
        return "this program was not built for the card (set CMAKE_CUDA_ARCHITECTURES, or update the driver)";
    default:
        return cudaGetErrorString(status);
    }
}

int gpu_count()
{
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

/* Finding a card does not prove that our code runs on it, so a kernel is tried. */
bool gpu_probe(int index, MdDevice *device)
{
    cudaDeviceProp properties;
    size_t free_bytes = 0, total_bytes = 0;
    cudaError_t status = cudaSetDevice(index);
    if (status == cudaSuccess) {
        do_nothing<<<1, 1, 0, cudaStreamPerThread>>>();
        status = cudaGetLastError();
    }
    status = status ? status : cudaStreamSynchronize(cudaStreamPerThread);
    status = status ? status : cudaGetDeviceProperties(&properties, index);
    status = status ? status : cudaMemGetInfo(&free_bytes, &total_bytes);
    if (status != cudaSuccess) {
        snprintf(device->why_not_gpu, sizeof device->why_not_gpu, "%s", in_plain_words(status));
        cudaGetLastError();
        return false;
    }
    snprintf(device->name, sizeof device->name, "%s", properties.name);
    device->processors = properties.multiProcessorCount;
    device->free_bytes = double(free_bytes);
    return true;
}

static std::atomic<int> open_devices;

void Device::open(int index)
{
    cudaFuncAttributes attributes;
    card = index;
    if (check(cudaSetDevice(index)) && check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)) &&
        check(cudaFuncGetAttributes(&attributes, do_nothing)))
        kernels_await = attributes.ptxVersion >= 90;
    open_devices += stream != nullptr;
    /* The side stream's short kernels go first, as room comes free among the main stream's long ones. */
    int lowest = 0, highest = 0;
    if (ok() && check(cudaDeviceGetStreamPriorityRange(&lowest, &highest)))
        check(cudaStreamCreateWithPriority(&side_stream, cudaStreamNonBlocking, highest));
    check(cudaEventCreateWithFlags(&forked, cudaEventDisableTiming));
    check(cudaEventCreateWithFlags(&joined, cudaEventDisableTiming));
    const int declared_in_kernels = 2048;
    if (ok() && check(cudaDeviceGetAttribute(&shared_bytes_of_card, cudaDevAttrMaxSharedMemoryPerBlockOptin, index)))
        most_shared_bytes = shared_bytes_of_card - declared_in_kernels;
}

/* Beside other simulations, a kernel that waits for its turn would only take their room. */
bool Device::overlaps_kernels() const
{
    return kernels_await && open_devices == 1;
}

void Device::select()
{
    int selected = -1;
    if (cudaGetDevice(&selected) != cudaSuccess || selected != card)
        check(cudaSetDevice(card));
}

Device::~Device()
{
    open_devices -= stream != nullptr;
    while (!allocations.empty())
        release(allocations.begin()->first);
    for (cudaStream_t made : {stream, side_stream})
        if (made)
            cudaStreamDestroy(made);
    for (cudaEvent_t made : {forked, joined})
        if (made)
            cudaEventDestroy(made);
}

void Device::switch_streams()
{
    std::swap(stream, side_stream);
}

void Device::record(cudaEvent_t event)
{
    queue([=](cudaStream_t on) { check(cudaEventRecord(event, on)); }, event);
}

void Device::await(cudaEvent_t event)
{
    queue([=](cudaStream_t on) { check(cudaStreamWaitEvent(on, event)); }, event);
}

void Device::step_aside()
{
    record(forked);
    switch_streams();
    await(forked);
    is_forked = true;
}

void Device::step_back()
{
    record(joined);
    switch_streams();
}

void Device::await_side_stream()
{
    await(joined);
    is_forked = false;
}

bool Device::check(cudaError_t status)
{
    if (status != cudaSuccess && ok())
        md_fail(&failure, MD_FAILURE, "the GPU failed: %s", in_plain_words(status));
    return ok();
}

void Device::flush()
{
    if (replay.pieces() > 0)
        check(replay.flush(stream, !std::exchange(was_forked, is_forked) && !is_forked));
}

void Device::wait()
{
    flush();
    if (ok())
        check(cudaStreamSynchronize(stream));
}

void Device::wait_until(const volatile int64_t &on_host, int64_t value)
{
    flush();
    for (unsigned spins = 1; ok() && on_host != value; spins++) {
        const bool is_shared = open_devices > 1; /* Simulations side by side may outnumber the cores. */
        if (is_shared)
            std::this_thread::yield();
        if (spins % (is_shared ? 1 << 13 : 1 << 22) == 0)
            if (const cudaError_t status = cudaStreamQuery(stream); status != cudaErrorNotReady)
                check(status);
    }
    std::atomic_thread_fence(std::memory_order_acquire);
}

void Device::copy(void *to, const void *from, size_t bytes)
{
    flush();
    if (ok() && bytes > 0)
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

void Device::fill(void *memory, int byte, size_t bytes)
{
    queue([=](cudaStream_t on) { check(cudaMemsetAsync(memory, byte, bytes, on)); }, memory, byte, bytes);
}

void Device::release(void *block)
{
    if (!block)
        return;
    wait();
    replay.forget();
    const Allocation allocation = allocations[block];
    allocations.erase(block);
    check(allocation.memory == Memory::ON_GPU ? cudaFree(block) : cudaFreeHost(block));
    held_bytes -= allocation.memory == Memory::ON_GPU ? allocation.bytes : 0;
}

void *Device::enlarge_bytes(void *old, size_t bytes, const char *what)
{
    void *larger = reserve_bytes(nullptr, bytes, what, Memory::ON_GPU);
    zero(larger, bytes);
    copy(larger, old, old ? allocations[old].bytes : 0);
    release(old);
    return larger;
}

void *Device::reserve_bytes(void *old, size_t bytes, const char *what, Memory memory)
{
    if (bytes <= (old ? allocations[old].bytes : 0) || !ok())
        return old;
    release(old);
    void *block = nullptr;
    if (memory == Memory::ON_HOST) {
        if (check(cudaMallocHost(&block, bytes)))
            allocations[block] = {bytes, memory};
        return block;
    }
    const cudaError_t status = cudaMalloc(&block, bytes);
    if (status == cudaErrorMemoryAllocation) {
        size_t free_bytes = 0, total_bytes = 0;
        cudaGetLastError();
        cudaMemGetInfo(&free_bytes, &total_bytes);
        md_fail(&failure, MD_FAILURE,
                "the GPU has %.3g GB free, and %.3g GB are needed for %s, beside the %.3g GB that this run holds. Use "
                "fewer particles, or a shorter cutoff or skin",
                free_bytes / 1e9, bytes / 1e9, what, held_bytes / 1e9);
    }
    if (!check(status))
        return nullptr;
    allocations[block] = {bytes, memory};
    held_bytes += bytes;
    peak_bytes = held_bytes > peak_bytes ? held_bytes : peak_bytes;
    return block;
}

/* The limit belongs to the card and not to this simulation, so all set the same: the most there is. */
void Device::allow_shared(const void *kernel, size_t bytes)
{
    cudaFuncAttributes attributes;
    if (bytes > 0 && shared_allowed.insert(kernel).second && check(cudaFuncGetAttributes(&attributes, kernel)))
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   shared_bytes_of_card - int(attributes.sharedSizeBytes)));
}

/* One GPU as the back end uses it: a stream of work, memory, and the first thing that went wrong. */
#ifndef CUDA_RUNTIME_DEVICE_CUH
#define CUDA_RUNTIME_DEVICE_CUH

#include <cuda_runtime.h>

#include <cstdint>
#include <unordered_map>
#include <unordered_set>

#include "cuda/runtime/replay.cuh"
#include "md/error.h"

constexpr int WARP = 32;
constexpr unsigned WHOLE_WARP = 0xffffffff;

/* For launch bounds: how many such blocks a processor should hold at once, as far as it has the threads. */
__host__ __device__ constexpr int blocks_at_once(int threads, int wanted)
{
#if __CUDA_ARCH__ == 750
    return threads * wanted > 1024 ? 1024 / threads : wanted;
#else
    return threads * wanted > 1536 ? 1536 / threads : wanted;
#endif
}

struct Shape {
    int blocks, threads;
    size_t shared_bytes;
};

inline Shape thread_for_each(int64_t count, int threads = 256)
{
    return {int((count + threads - 1) / threads), threads, 0};
}

/* Rounds up to the next of 16 sizes an octave, so that an array that grows slowly is seldom replaced. */
inline size_t with_headroom(size_t count)
{
    size_t step = 1;
    while (32 * step < count)
        step *= 2;
    return (count + step - 1) / step * step;
}

/* From Hopper on, a kernel is set up while the one before it runs, and begins as soon as that one allows it. */
__device__ inline void allow_next_kernel()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

__device__ inline void await_previous_kernel_alone()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* Every kernel calls this, or the above, before it uses what the one before has written. */
__device__ inline void await_previous_kernel()
{
    await_previous_kernel_alone();
    allow_next_kernel();
}

__device__ inline void prefetch(const void *address)
{
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

__device__ inline int64_t thread_index()
{
    return int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

/* From the last block down: what the kernel before wrote last may still be in the cache. */
__device__ inline int64_t index_from_last()
{
    return int64_t(gridDim.x - 1 - blockIdx.x) * blockDim.x + threadIdx.x;
}

/* The whole block calls this. */
template <class T>
__device__ inline void copy_by_block(const T &from, T &to)
{
    static_assert(alignof(T) >= sizeof(uint64_t));
    for (int k = threadIdx.x; k < sizeof(T) / sizeof(uint64_t); k += blockDim.x)
        reinterpret_cast<uint64_t *>(&to)[k] = reinterpret_cast<const uint64_t *>(&from)[k];
}

__device__ inline int warp_max(int value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(WHOLE_WARP, value);
#else
    for (int distance = 1; distance < WARP; distance *= 2)
        value = max(value, __shfl_xor_sync(WHOLE_WARP, value, distance));
    return value;
#endif
}

/* Kernels can reach both. */
enum class Memory { ON_GPU, ON_HOST };

/* After a failure every operation does nothing, so callers need not check each one. */
class Device
{
  public:
    cudaStream_t stream = nullptr, side_stream = nullptr;
    MdError failure = {};
    size_t peak_bytes = 0;
    size_t most_shared_bytes = 0; /* That a block may ask for at its launch. */
    bool replays = false;
    /* Set after a launch whose kernel moves no particle: one that reads the lists may then begin beside it. */
    bool latest_only_reads = false;
    Replay replay;

    void open(int index);
    void select();
    ~Device();

    bool ok() const
    {
        return failure.count == 0;
    }

    bool check(cudaError_t status);
    void flush(); /* Issues the work that has been held back. The next two do it too. */
    void wait();
    void wait_until(const volatile int64_t &on_host, int64_t value); /* Sooner, if the last kernel writes that. */
    void copy(void *to, const void *from, size_t bytes);
    void fill(void *memory, int byte, size_t bytes);

    void zero(void *memory, size_t bytes)
    {
        fill(memory, 0, bytes);
    }

    /* `work` takes a stream, and may depend only on `arguments`. */
    template <class Work, class... Arguments>
    void queue(Work work, const Arguments &...arguments)
    {
        if (ok() && replays)
            replay.hold([this, work, on = stream] { ok() ? work(on) : void(); }, stream, arguments...);
        else if (ok())
            work(stream);
    }

    /* Work queued between the first two goes to the side stream, after what the main one has been given so far. */
    void step_aside();
    void switch_streams(); /* Without ordering them. */
    void step_back();
    void await_side_stream();

    /* Memory lasts as long as the device. If `array` is too small it is replaced, and its contents are lost. */
    template <class T>
    void reserve(T *&array, size_t count, const char *what, Memory memory = Memory::ON_GPU)
    {
        array = static_cast<T *>(reserve_bytes(array, count * sizeof(T), what, memory));
    }

    /* Replaces an array with a larger one that has its contents, and zeros beyond them. */
    template <class T>
    void enlarge(T *&array, size_t count, const char *what)
    {
        array = static_cast<T *>(enlarge_bytes(array, count * sizeof(T), what));
    }

    /* Points `array` at a copy of itself on the GPU. */
    template <class T>
    void upload(const T *&array, size_t count, const char *what)
    {
        T *on_gpu = nullptr;
        reserve(on_gpu, count, what);
        copy(on_gpu, array, count * sizeof(T));
        array = on_gpu;
    }

    /* A processor divides its memory between cache and tiles only while it is idle. So a kernel that others are to run
     * beside must ask for their division. */
    template <class... Parameters>
    void make_way_for_tiles(void (*kernel)(Parameters...))
    {
        if (ok() && makes_way.insert(reinterpret_cast<const void *>(kernel)).second)
            check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                       cudaSharedmemCarveoutMaxShared));
    }

    template <class... Parameters, class... Arguments>
    void launch(void (*kernel)(Parameters...), Shape shape, const Arguments &...arguments)
    {
        static_assert((((sizeof(Parameters) + 7) / 8 * 8) + ... + 0) <= 4096, "CUDA 12.0 takes no more arguments");
        if (!ok() || shape.blocks == 0)
            return;
        latest_only_reads = false;
        allow_shared(reinterpret_cast<const void *>(kernel), shape.shared_bytes);
        queue(
            [=](cudaStream_t on) {
                cudaLaunchConfig_t config = {dim3(shape.blocks), dim3(shape.threads), shape.shared_bytes, on};
                cudaLaunchAttribute overlap = {cudaLaunchAttributeProgrammaticStreamSerialization};
                overlap.val.programmaticStreamSerializationAllowed = 1;
                config.attrs = &overlap;
                config.numAttrs = overlaps_kernels() && (!replay.is_capturing || CUDART_VERSION >= 12030);
                check(cudaLaunchKernelEx(&config, kernel, arguments...));
            },
            kernel, shape, arguments...);
    }

  private:
    int card = 0, shared_bytes_of_card = 0;
    bool kernels_await = false;
    bool is_forked = false, was_forked = false; /* Now, and at the latest flush. */
    cudaEvent_t forked = nullptr, joined = nullptr;
    size_t held_bytes = 0;
    struct Allocation {
        size_t bytes;
        Memory memory;
    };
    std::unordered_map<void *, Allocation> allocations;
    std::unordered_set<const void *> shared_allowed, makes_way;

    void *reserve_bytes(void *old, size_t bytes, const char *what, Memory memory);
    void *enlarge_bytes(void *old, size_t bytes, const char *what);
    void release(void *block);
    bool overlaps_kernels() const;
    void record(cudaEvent_t event);
    void await(cudaEvent_t event);
    void allow_shared(const void *kernel, size_t bytes);
};

#endif

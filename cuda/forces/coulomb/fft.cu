#include "cuda/forces/coulomb/fft.cuh"

#include <cufft.h>
#include <dlfcn.h>

#include <algorithm>
#include <string>

#define CUFFT_FUNCTIONS(X)                                                                                             \
    X(Create) X(Destroy) X(SetAutoAllocation) X(MakePlan3d) X(SetWorkArea) X(SetStream) X(ExecR2C) X(ExecC2R)

struct Cufft {
    std::string name = "libcufft.so." + std::to_string(CUFFT_VER_MAJOR);
    bool loaded = false;
#define DECLARE(function) decltype(&cufft##function) function = nullptr;
    CUFFT_FUNCTIONS(DECLARE)
#undef DECLARE

    Cufft()
    {
        void *library = nullptr;
        for (const char *folder : {"", MD_CUDA_LIBRARIES "/"})
            library = library ? library : dlopen((folder + name).c_str(), RTLD_NOW);
        loaded = library;
#define LOAD(function)                                                                                                 \
    loaded = loaded && (function = reinterpret_cast<decltype(function)>(dlsym(library, "cufft" #function)));
        CUFFT_FUNCTIONS(LOAD)
#undef LOAD
    }
};

static const Cufft &cufft()
{
    static const Cufft library;
    return library;
}

static bool check(Device &device, cufftResult result)
{
    if (result != CUFFT_SUCCESS && device.ok())
        md_fail(&device.failure, MD_FAILURE, "cuFFT failed with code %d%s", int(result),
                result == CUFFT_ALLOC_FAILED ? ": the GPU is out of memory" : "");
    return device.ok();
}

void Fft::release()
{
    while (plan_count > 0)
        cufft().Destroy(plans[--plan_count]);
}

Fft::~Fft()
{
    release();
}

void Fft::plan(Device &device, const Mesh &mesh)
{
    const Cufft &c = cufft();
    if (!c.loaded && device.ok())
        md_fail(&device.failure, MD_FAILURE,
                "`pme` on a GPU needs %s, from the CUDA Toolkit; add its folder to LD_LIBRARY_PATH", c.name.c_str());
    device.wait();
    device.replay.forget();
    release();
    size_t most_bytes = 1;
    for (cufftType type : {CUFFT_R2C, CUFFT_C2R}) {
        size_t bytes = 0;
        if (!device.ok() || !check(device, c.Create(&plans[plan_count])))
            return;
        const cufftHandle handle = plans[plan_count++];
        if (check(device, c.SetAutoAllocation(handle, 0)) &&
            check(device, c.MakePlan3d(handle, mesh.size[2], mesh.size[1], mesh.size[0], type, &bytes)))
            check(device, c.SetStream(handle, device.side_stream));
        most_bytes = std::max(most_bytes, bytes);
    }
    device.reserve(work_space, most_bytes, "Fourier transforms");
    for (int k = 0; k < plan_count && device.ok(); k++)
        check(device, c.SetWorkArea(plans[k], work_space));
}

void Fft::forward(Device &device, float *nodes, Amplitude *spectrum)
{
    cufftComplex *to = reinterpret_cast<cufftComplex *>(spectrum);
    device.queue([=, &device](cudaStream_t) { check(device, cufft().ExecR2C(plans[0], nodes, to)); }, nodes, to);
}

void Fft::backward(Device &device, Amplitude *spectrum, float *nodes)
{
    cufftComplex *from = reinterpret_cast<cufftComplex *>(spectrum);
    device.queue([=, &device](cudaStream_t) { check(device, cufft().ExecC2R(plans[1], from, nodes)); }, from, nodes);
}

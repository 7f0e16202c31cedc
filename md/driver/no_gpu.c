/* Stands in for the GPU back end in a build without CUDA. */
#include <stdio.h>

#include "md/backend.h"

#ifndef MD_WITH_CUDA
static const char REASON[] = "this program was built without CUDA";

int gpu_count(void)
{
    return 0;
}

bool gpu_probe(int index, MdDevice *device)
{
    (void)index;
    snprintf(device->why_not_gpu, sizeof device->why_not_gpu, "%s", REASON);
    return false;
}

Backend *gpu_backend_create(int count, const ForceField *field, int index, MdError *err)
{
    (void)count, (void)field, (void)index;
    md_fail(err, MD_BAD_INPUT, "%s", REASON);
    return NULL;
}

double gpu_backend_bytes(int count, const ForceField *field, const Grid *grid)
{
    (void)count, (void)field, (void)grid;
    return 0;
}
#endif

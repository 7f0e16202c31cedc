/* The CPU's arrays for a k-space force, and FFTW's plans for them. */
#ifndef MD_FORCES_COULOMB_MESH_CPU_H
#define MD_FORCES_COULOMB_MESH_CPU_H

#include <fftw3.h>

#include "md/cpu/cpu.h"
#include "md/forces/coulomb/kspace.h"

/* A transform goes axis by axis, a plane at a time, so that threads can share it. Each step is complex and out of
 * place: FFTW's estimates for those are several times as fast as for a real transform in three dimensions. */
typedef struct {
    Mesh mesh;
    float *inverse_moduli;
    float *nodes; /* [z][y][row_nodes]. A row goes on beyond the box, so that no stencil wraps along x. */
    Amplitude *spectrum, *spare;
    int64_t row_nodes, row_waves, plane_waves; /* With their padding. */
    fftwf_plan forward[3], backward[3];
    double (*plane_virial)[6], virial[6];
} CpuMesh;

/* For the force's present mesh. NULL if there is no room. */
CpuMesh *cpu_mesh_of(Cpu *cpu, const Force *force);

/* From a plane of `nodes` to one of `spectrum`, along x and y; and back. */
void transform_plane(const CpuMesh *w, int z);
void transform_plane_back(const CpuMesh *w, int z);

/* Then along z, for one y. Returns the waves as [z][row_waves], where the way back expects them. */
Amplitude *transform_columns(const CpuMesh *w, int y);
void transform_columns_back(const CpuMesh *w, int y);

#endif

/* A protein's atom has dozens of angles, torsions and special pairs where water's have few, and the pairs wait for the
 * slowest thread. So busy particles get blocks of their own, and several lanes each. */
#ifndef CUDA_PARTICLES_BUSY_CUH
#define CUDA_PARTICLES_BUSY_CUH

#include <cstdint>

struct BusyParticles {
    const int *particles;
    const uint8_t *is_busy; /* [particle] */
    int count, lane_bits, blocks;
};

#endif

/* What a trajectory holds, and how often. */
#ifndef IO_STORE_TRAJECTORY_SETTINGS_H
#define IO_STORE_TRAJECTORY_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    FIELD_POSITION = 1,
    FIELD_IMAGE = 2,
    FIELD_VELOCITY = 4,
    FIELD_FORCE = 8,
    FIELD_ENERGY = 16,
    FIELD_STRESS = 32,
};

typedef struct {
    int64_t every; /* 0 for no trajectory. */
    int fields;    /* A sum of FIELD_*. */
    bool unwrap;
    bool log_spacing;      /* Within each block of `every` steps, frames 1, 2, 4, ... steps after its start too. */
    const uint8_t *member; /* [particle]: a group's members, or NULL for everyone. */
} TrajectorySettings;

#endif

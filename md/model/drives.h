/* What pushes, pulls and moves groups of particles during a stage, in the user's units and frame.
 *
 * A `member` is [particle], and is not owned. */
#ifndef MD_MODEL_DRIVES_H
#define MD_MODEL_DRIVES_H

#include "md/model/system.h"
#include "md/model/terms.h"

/* A set of axes has bit 0 for x, and so on. */
enum { MD_ALL_AXES = 7 };

/* In one stage. */
enum { MD_MAX_EXTERNALS = 8, MD_MAX_SPRINGS = 6, MD_MAX_MOVES = 8 };

/* An energy that each member has by itself. */
typedef struct {
    char name[MD_NAME_CAPACITY];
    const uint8_t *member; /* NULL for everyone. */
    MdExpression *energy;
    double parameters[MD_MAX_PARAMETERS];
} MdExternal;

/* k (r - r0)^2, between two centres of mass. */
typedef struct {
    char name[MD_NAME_CAPACITY];
    const uint8_t *member[2];
    double k, r0[2]; /* At the start and at the end of the stage. */
    unsigned axes;
} MdSpring;

typedef struct {
    const uint8_t *member;
    double velocity[3];
} MdGroupVelocity;

typedef struct {
    int external_count, spring_count, move_count;
    MdExternal *externals;
    MdSpring *springs;
    MdGroupVelocity *moves; /* Their groups may not overlap. */
    MdGroupVelocity kick;   /* None without a `member`. */
} MdDrives;

#endif

/* The particles at one step as a trajectory stores them: in single precision, in the order of the particles, and in the
 * upright frame, where the box's first edge lies along x and its second in the xy plane. */
#ifndef MD_MODEL_FRAME_H
#define MD_MODEL_FRAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Images are int32_t, and the others float. */
typedef enum {
    MD_FRAME_POSITION,
    MD_FRAME_IMAGE,
    MD_FRAME_VELOCITY, /* During a minimisation, those that it holds for the next stage. */
    MD_FRAME_FORCE,
    MD_FRAME_ENERGY, /* As md_state_energies has it. */
    MD_FRAME_STRESS, /* As md_state_virials has it, but tension is positive and the unit is pressure times volume. */
    MD_FRAME_FIELDS
} MdFrameField;

static inline size_t md_frame_row_bytes(int field)
{
    return (field == MD_FRAME_STRESS ? 6 : field == MD_FRAME_ENERGY ? 1 : 3) * sizeof(float);
}

typedef struct {
    double
        scale[MD_FRAME_FIELDS]; /* Multiplies the number in the user's units; 0 leaves the field out. Images take 1. */
    bool unwrap;
    double shift[3];       /* Taken from the positions before they are turned upright. */
    const uint8_t *member; /* [particle]: a group's members, or NULL for everyone. */
    int64_t spare_rows;    /* Zeroed room after the last member of each field, for the caller's own use. */
} MdFrameRequest;

/* A group, 32 particles at a time. */
typedef struct {
    uint32_t members;   /* A bit for each. */
    uint32_t first_row; /* How many members come before them. */
} MdGroupWord;

typedef struct {
    int64_t step;
    double time;
    int64_t present;       /* How many of the model's particles there are. Rows of those to come are left alone. */
    double edge[3][3];     /* Upright, in the user's unit. */
    double rotation[3][3]; /* From the user's frame to the upright one. */

    void *field[MD_FRAME_FIELDS]; /* A row for each member; NULL if it was left out. */
    double *electron_temperature; /* By cell; NULL without electrons. */

    /* The engine's own. */
    bool is_allocated;
    void *memory; /* Of the fields, unless the back end holds that. */
    MdGroupWord *group;
} MdFrame;

#ifdef __cplusplus
}
#endif
#endif

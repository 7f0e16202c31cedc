/* The averages behind profile.csv. A checkpoint holds them, so that a restart gives the same rows. */
#ifndef IO_OUTPUT_PROFILE_H
#define IO_OUTPUT_PROFILE_H

#include "io/input/input.h"
#include "md/md.h"

/* The samples of one set of rows stay until the next set's first comes. */
typedef struct {
    const Input *input;
    int64_t last_sample; /* Its step, or -1. */
    MdBin *sums;         /* NULL if the input asks for no profile. */
    MdBin *sample;       /* Room for one. */
    bool is_continued;   /* The checkpoint had these bins, on this axis. */
} ProfileAverage;

enum { PROFILE_COLUMNS = 7 };
extern const char *const PROFILE_COLUMN[PROFILE_COLUMNS];

/* It needs profile_free either way. */
bool profile_start(ProfileAverage *average, const Input *input, MdError *err);
void profile_free(ProfileAverage *average);

void profile_add(ProfileAverage *average, int64_t step, const MdBin *sample);
void profile_clear(ProfileAverage *average);

/* Whether it has samples that no rows before this step have shown. */
bool profile_has_rows(const ProfileAverage *average, int64_t step);
void profile_fill_row(const ProfileAverage *average, int bin, double row[PROFILE_COLUMNS]);

/* The second leaves the averages empty if the state has none for these bins. */
bool profile_store(const ProfileAverage *average, MdState *state, MdError *err);
void profile_restore(ProfileAverage *average, const MdState *state);

/* Whether there is a profile, and no checkpoint has had its bins. */
bool profile_is_new(const ProfileAverage *average);

#endif

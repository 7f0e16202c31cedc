/* From an input file and its overrides to a validated model and the settings of its output. */
#ifndef IO_INPUT_INPUT_H
#define IO_INPUT_INPUT_H

#include <stdio.h>

#include "io/input/images.h"
#include "io/store/trajectory_settings.h"
#include "io/structure/type_tables.h"
#include "md/model/model.h"

typedef struct {
    int64_t thermo_every;
    int64_t flux_every;                                     /* 0 for no flux.csv. */
    int64_t heat_flux_every, profile_every, profile_sample; /* Likewise. */
    int64_t checkpoint_every;                               /* 0 to go by the clock alone. */
    TrajectorySettings trajectory;
    char *final; /* A file name within the output folder, or NULL. */
} OutputSettings;

typedef struct {
    MdModel model;
    TypeTables types; /* What the model took from the structure file, to be passed on with the particles. */
    GivenImages given;
    const uint8_t *is_fixed; /* By the structure file's mask, to be passed on too; or NULL. The model owns it. */
    OutputSettings output;
    char *filled_text; /* The input with every default and override, and with paths that work from anywhere. */
    int file_count;    /* Every file that was read, the input itself first. */
    char **files;
} Input;

typedef struct {
    const char *path;
    int override_count;
    const char *const *overrides; /* PATH=VALUE */
    MdComm *comm;                 /* If not NULL, all ranks load the input, and each gets its slice of the particles. */
    const char *text;             /* If not NULL, this is the input, and `path` only names it. */
} InputRequest;

/* Lists all of an input's problems in one go. `input` needs input_free either way. */
bool input_load(InputRequest request, Input *input, MdError *warnings, MdError *err);
void input_free(Input *input);

/* Whether `input` may continue a run that was started with `stored_text` (an earlier filled_text) and stands in stage
 * `stage`. Other output, other paths, later stages and the length of that stage may differ; any other difference is
 * named. The contents of files are not compared here. */
bool input_may_continue(const Input *input, const char *stored_text, int stage, MdError *err);

/* As an input spells it. */
const char *input_coulomb_name(MdCoulombMethod method);

/* The reference page, in Markdown. */
void input_write_reference(FILE *out);

#endif

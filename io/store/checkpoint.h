/* The checkpoint file: a state, and what is needed to tell whether an input may continue from it. */
#ifndef IO_STORE_CHECKPOINT_H
#define IO_STORE_CHECKPOINT_H

#include "io/store/fingerprint.h"
#include "io/store/store.h"
#include "io/structure/structure.h"
#include "md/md.h"

/* What a stage has done so far, over all restarts. */
typedef struct {
    int64_t first_step, steps;
    int64_t converged;
    double largest_force; /* As a minimisation ended. */
    double loop_seconds, list_seconds, step_seconds;
    double gpu_bytes;
} StageRecord;

/* What md_count_images gives. */
typedef struct {
    int species_count; /* 0 if nothing has been counted. */
    int64_t by_species[MD_MAX_SPECIES][3];
    double charge[3];
} ImageCounts;

typedef struct {
    MdState state;
    int64_t particle_count; /* Only from reading: the whole file's, of which `state` has a slice. */
    char *input_text;
    Fingerprint fingerprint;
    StageRecord *records;     /* For the stages up to that of the state. */
    ImageCounts first_images; /* At step 0, from which crossings count. */
    const TypeTables *types;  /* Only for writing, and not owned; may be NULL. */
    const uint8_t *is_fixed;  /* Likewise: by particle, the structure file's mask. */
    const MdPlan *plan;       /* Likewise, for the dimensions of its columns. */
} Checkpoint;

/* Writes `path` in place; replacing an earlier file safely is the caller's job. On several ranks the root rank writes.
 */
bool checkpoint_write(const char *path, const Checkpoint *checkpoint, const MdModel *model, MdError *err);

/* `damaged` tells an unreadable file from one that is sound but unsuitable; on several ranks, only some ranks may see
 * that. Needs checkpoint_free either way. */
bool checkpoint_read(const char *path, MdUnitSystem units, MdComm *comm, Checkpoint *checkpoint, bool *damaged,
                     MdError *err);
void checkpoint_free(Checkpoint *checkpoint);

/* What analyses need while a run has no summary. The first returns how many stages it has filled in, of `most`, and the
 * second leaves "" for a column that it does not know. */
int checkpoint_first_steps(const char *path, int most, int64_t *first_steps);
void checkpoint_dimension(const char *path, const char *column, char name[MD_NAME_CAPACITY]);

/* The particles of an open checkpoint, in the user's units. `structure` needs freeing either way. */
bool checkpoint_get_structure(Store *store, const char *path, MdComm *comm, Structure *structure, MdError *err);

#endif

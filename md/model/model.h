/* Everything that decides a run's physics, in the user's units and frame. It owns what it points to. */
#ifndef MD_MODEL_MODEL_H
#define MD_MODEL_MODEL_H

#include "md/model/electric.h"
#include "md/model/electrons.h"
#include "md/model/emitters.h"
#include "md/model/stage.h"
#include "md/model/system.h"
#include "md/model/terms.h"
#include "md/model/units.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    char name[MD_NAME_CAPACITY];
    uint8_t *member; /* [particle] */
    bool frozen;
    unsigned frozen_axes; /* Of a group that is frozen along some axes only. */
} MdGroup;

/* A force that the caller computes. It has no virial. Particles are in the model's order, and positions unwrapped. */
typedef struct {
    char name[MD_NAME_CAPACITY];
    bool (*evaluate)(void *context, const MdBox *box, const double (*position)[3], double *energy, double (*force)[3],
                     MdError *err);
    void *context;
} MdAddedForce;

enum { MD_MAX_ADDED_FORCES = 4, MD_MAX_PROFILE_BINS = 4096 };

/* Equal slabs of the box along one edge. */
typedef struct {
    int axis, bins; /* No bins for no profile. */
} MdBinning;

typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding): a run has only one. */
    MdUnitSystem units;
    bool may_follow_a_run; /* The particles come from a file, so the noise rests on them as well as on the seed. */
    uint64_t seed;
    MdSystem system;
    bool draws_velocities;
    double temperature; /* Of those velocities. */
    int group_count;
    MdGroup *groups;
    int term_count;
    MdTerm terms[MD_MAX_TERMS];
    MdCoulomb coulomb;
    MdField field;
    MdMolecules molecules;
    MdEmission emission;
    MdElectrons electrons;
    bool has_skin; /* Otherwise a rule picks it. */
    double skin;
    int stage_count;
    MdStage *stages;
    int added_force_count;
    MdAddedForce added_forces[MD_MAX_ADDED_FORCES];

    /* What will be measured. Neither changes the motion. */
    bool has_heat_flux;
    MdBinning profile;
} MdModel;

/* How many particles there are, on all ranks, once `step` has been taken. */
int64_t md_particles_at(const MdModel *model, int64_t step);

bool md_is_frozen(const MdModel *model, int64_t particle);
bool md_is_mobile(const MdModel *model, int64_t particle);       /* Neither frozen nor a virtual site. */
unsigned md_frozen_axes(const MdModel *model, int64_t particle); /* Those of its groups that are partly frozen. */

/* The group whose members these are, or -1. */
int md_group_index(const MdModel *model, const uint8_t *member);

void md_model_free(MdModel *model);

#ifdef __cplusplus
}
#endif
#endif

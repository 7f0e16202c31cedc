/* A simulation behind a handle, with only numbers, texts and arrays in its calls, for other languages to bind.
 *
 *     session_new; session_load; session_add_force...; session_start; any other calls; session_save; session_free
 *
 * Calls that return an int give an MdErrorKind, and leave their messages for session_problems and session_warnings.
 * After MD_BAD_INPUT a session that has started is as it was. After MD_FAILURE it cannot go on.
 * One thread at a time may use a session. Arrays go by ascending id, in the input's units and frame. */
#ifndef IO_SESSION_SESSION_H
#define IO_SESSION_SESSION_H

#include <stdint.h>

typedef struct Session Session;

/* NULL without memory. */
Session *session_new(void);
void session_free(Session *session);

/* Of the latest call, one to a line. */
const char *session_problems(const Session *session);
const char *session_warnings(const Session *session);

/* With `text`, that is the input, and `path` is only its name. `device` is an MdDeviceKind. */
int session_load(Session *session, const char *path, const char *text, int override_count, const char *const *overrides,
                 int device, int gpu, int threads);

/* `folder` may be NULL, for none. Nothing is written before session_advance or session_save. */
int session_start(Session *session, const char *folder, int overwrite, int restart);

/* Returns 0 if it has failed. `edges` is 3 by 3. It may not use the session. */
typedef int SessionForce(int64_t count, const double *edges, const double *position, double *energy, double *force);
int session_add_force(Session *session, const char *name, SessionForce *function);

/* Takes up to `steps` steps, for about `seconds`, and stops where a stage ends. */
int session_advance(Session *session, int64_t steps, double seconds);

/* Leaves the folder of an unfinished run ready for a restart from here. The run can still go on. A session that
 * has failed saves nothing. Before the first session_advance it writes only with `may_begin`. */
int session_save(Session *session, int may_begin);

typedef enum {
    SESSION_STEP,
    SESSION_STEPS_LEFT, /* With minimisations at their longest. */
    SESSION_IS_FINISHED,
    SESSION_PARTICLES,
    SESSION_COLUMNS,
    SESSION_ON_GPU,
    SESSION_STAGES_DONE,
} SessionCount;

/* -1 if there is no simulation. */
int64_t session_count(const Session *session, int which);

/* Those of thermo.csv. */
const char *session_column_name(const Session *session, int column);
const char *session_species_name(const Session *session, int species);

typedef enum {
    SESSION_THERMO,     /* [column] */
    SESSION_EDGES,      /* [3][3] */
    SESSION_POSITIONS,  /* [particle][3], unwrapped */
    SESSION_VELOCITIES, /* [particle][3] */
    SESSION_FORCES,     /* [particle][3] */
    SESSION_ENERGIES,   /* [particle] */
    SESSION_VIRIALS,    /* [particle][6], as md_state_virials has them */
    SESSION_MASSES,     /* [particle] */
    SESSION_SPECIES,    /* [particle] */
} SessionArray;

int session_read(Session *session, int which, double *values);

/* What is NULL stays as it is. */
int session_place(Session *session, const double *edges, const double *position, const double *velocity);

/* Quicker, for a session at rest that only evaluates: see md_move. Any problem is an MD_FAILURE. */
int session_move(Session *session, const double *edges, const double *position);

/* Call it before fork(). OpenMP in the child would wait for ever for the threads of its parent. */
void session_prepare_fork(void);

#endif

/* What a session holds, and how each of its calls begins and ends. */
#ifndef IO_SESSION_HANDLE_H
#define IO_SESSION_HANDLE_H

#include "io/run/run.h"
#include "io/session/session.h"

typedef struct {
    SessionForce *function;
    const Session *session;
} ForeignForce;

struct Session {
    Input input;
    MdDevice device;
    int threads, callers_threads;
    ForeignForce forces[MD_MAX_ADDED_FORCES];

    /* It has the simulation and its plan, also where there is no folder. */
    Run run;
    char *folder;
    enum { NO_FOLDER, FOLDER_OPEN, FOLDER_BEGUN, FOLDER_COMPLETE } writing;
    bool is_saved, has_failed;

    MdState state;
    int state_extras; /* What it was read with, or STALE. */

    MdError err, warnings;
};

enum { STALE = -1 };

/* False, with the reason, if the session has failed. call_ends must follow either way. */
bool call_begins(Session *session);
int call_ends(Session *session);

/* Makes the problem a failure, which no call can follow. Returns false. */
bool break_down(Session *session);

/* Brings `state` up to date. */
bool read_state(Session *session, int extras);

/* As session_place. */
bool place_particles(Session *session, const double *edges, const double *position, const double *velocity);

/* Replaces the simulation with one that goes on from `state`. */
bool resume_from_state(Session *session);

#endif

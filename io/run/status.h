/* How a run has ended: the program's exit status, and the column `status` of a sweep. */
#ifndef IO_RUN_STATUS_H
#define IO_RUN_STATUS_H

#include "md/error.h"

typedef enum { STATUS_FINISHED = 0, STATUS_FAILURE = 1, STATUS_BAD_INPUT = 2, STATUS_STOPPED = 75 } Status;

static inline Status status_of_error(const MdError *err)
{
    return err->kind == MD_BAD_INPUT ? STATUS_BAD_INPUT : STATUS_FAILURE;
}

#endif

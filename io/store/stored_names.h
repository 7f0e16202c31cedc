/* The names of atoms and residues in a checkpoint. Only a system on one rank has any. */
#ifndef IO_STORE_STORED_NAMES_H
#define IO_STORE_STORED_NAMES_H

#include "io/store/store.h"
#include "md/model/system.h"

/* False only for a problem that is in `err`. */
bool stored_names_put(Store *store, const MdSystem *system, MdError *err);
bool stored_names_get(Store *store, MdSystem *system, MdError *err);

#endif

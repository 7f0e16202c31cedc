/* The part of a checkpoint that stands in for a data file's molecules and coefficients. Each piece may be absent. */
#ifndef IO_STORE_STORED_TOPOLOGY_H
#define IO_STORE_STORED_TOPOLOGY_H

#include "io/store/store.h"
#include "io/structure/type_tables.h"

/* `types` may be NULL. Failures of the file stay in `store`; the others go to `err`. */
bool stored_topology_put(Store *store, const MdSystem *system, const TypeTables *types, MdError *err);

/* `system` has its particles already. */
bool stored_topology_get(Store *store, const char *path, MdSystem *system, TypeTables *types, MdError *err);

#endif

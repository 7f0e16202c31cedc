/* Several simulations in one process share HDF5. One that was built without its own lock, as on many clusters, must be
 * used in turns. */
#ifndef IO_STORE_TURNS_H
#define IO_STORE_TURNS_H

#include <stdbool.h>

/* Call it before the simulations' threads start. Until then, and with a thread-safe HDF5, turns are not taken. */
void turns_prepare(void);
bool turns_are_taken(void);

/* These go around whatever may call HDF5, and may nest. */
void turn_begin(void);
void turn_end(void);

#endif

#include "io/store/turns.h"

#include <pthread.h>

#include "io/store/store.h"

static pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool are_taken;

void turns_prepare(void)
{
    hbool_t is_safe = false;
    store_prepare_thread();
    are_taken = H5is_library_threadsafe(&is_safe) < 0 || !is_safe;
}

bool turns_are_taken(void)
{
    return are_taken;
}

void turn_begin(void)
{
    if (are_taken)
        pthread_mutex_lock(&turn);
}

void turn_end(void)
{
    if (are_taken)
        pthread_mutex_unlock(&turn);
}

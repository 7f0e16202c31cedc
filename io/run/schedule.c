#include "io/run/schedule.h"

bool schedule_due(Schedule schedule, int64_t step)
{
    if (schedule.every <= 0)
        return false;
    const int64_t into_block = step % schedule.every;
    const bool power_of_two = (into_block & (into_block - 1)) == 0;
    return into_block == 0 || (schedule.log_spacing && power_of_two);
}

int64_t schedule_next(Schedule schedule, int64_t step)
{
    if (schedule.every <= 0)
        return INT64_MAX;
    const int64_t into_block = step % schedule.every, block_start = step - into_block;
    int64_t next = schedule.log_spacing ? 1 : schedule.every;
    while (next <= into_block)
        next = next > schedule.every / 2 ? schedule.every : 2 * next;
    return next > INT64_MAX - block_start ? INT64_MAX : block_start + next;
}

/* How many members run at once. A rank's device has slots, and each member takes some: a slot is a core of a CPU, or a
 * part of a GPU. */
#ifndef TOOLS_MDRUN_SWEEP_ROOM_H
#define TOOLS_MDRUN_SWEEP_ROOM_H

#include "tools/mdrun/sweep/members.h"

typedef struct {
    int slots;
    bool is_gpu;
    double host_bytes, gpu_bytes, files; /* For all of a rank's members. */
} Room;

/* `rooms` receives every rank's. This also raises the limit on open files as far as the system allows. */
bool room_measure(const Members *members, Room *rooms);

/* The fewest that a member needs, and all if it hardly fits. */
int room_slots_for(const Room *room, const MemberPlan *plan);

#endif

#include "tools/mdrun/sweep/room.h"

#include <math.h>
#include <sys/resource.h>

#include "md/model/memory.h"

/* CUDA has no more queues than this. */
enum { GPU_SLOTS = 32 };

/* With about half as many a GPU is at its full rate, and members beside them would only hold memory. */
static const double PARTICLES_THAT_FILL_A_GPU = 2e6;

/* Estimates leave out the growth of the lists, and what a thread and its libraries hold. */
static const double MEMORY_MARGIN = 1.3, BYTES_PER_MEMBER = 20e6;

enum { FILES_PER_MEMBER = 12, FILES_OF_THE_PROGRAM = 64 };

static double most_open_files(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    return (double)(setrlimit(RLIMIT_NOFILE, &raised) == 0 ? limit.rlim_max : limit.rlim_cur);
}

bool room_measure(const Members *members, Room *rooms)
{
    Program *program = members->program;
    const MdDevice *device = &program->device;
    const int neighbors = program->comm ? program->comm->local_size : 1;
    /* A machine's ranks take its GPUs in turn. */
    double ends[2] = {device->gpu, -device->gpu};
    if (!md_comm_combine(program->comm, MD_GREATEST, ends, 2, &program->err))
        return false;
    const double sharers = ceil(neighbors / (ends[0] + ends[1] + 1));
    const bool is_gpu = device->kind == MD_DEVICE_GPU;
    const Room own = {.slots = is_gpu ? GPU_SLOTS : members->threads,
                      .is_gpu = is_gpu,
                      .host_bytes = md_host_memory_each(neighbors),
                      .gpu_bytes = device->free_bytes / sharers,
                      .files = fmax(1, most_open_files() - FILES_OF_THE_PROGRAM)};
    return md_comm_gather(program->comm, &own, sizeof own, rooms, &program->err);
}

static double part_of_memory(double estimate, double room)
{
    return (MEMORY_MARGIN * estimate + BYTES_PER_MEMBER) / fmax(1, room);
}

int room_slots_for(const Room *room, const MemberPlan *plan)
{
    double part = fmax(part_of_memory(plan->host_bytes, room->host_bytes), FILES_PER_MEMBER / room->files);
    if (room->is_gpu)
        part = fmax(
            part, fmax(part_of_memory(plan->gpu_bytes, room->gpu_bytes), plan->particles / PARTICLES_THAT_FILL_A_GPU));
    return (int)fmin(room->slots, ceil(part * room->slots));
}

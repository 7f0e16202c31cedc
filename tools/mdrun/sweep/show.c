#include "tools/mdrun/sweep/show.h"

#include <math.h>
#include <stdlib.h>

#include "md/model/memory.h"
#include "tools/mdrun/describe.h"
#include "tools/mdrun/sweep/room.h"

enum { RUN_WIDTH = 5, WIDEST_VALUE = 40, MEAN_WIDTH = 11 };
static const char *const SHOWN[] = {"temperature", "potential", "pressure", "density", NULL};

static bool describe_first(const Members *members)
{
    Program *program = members->program;
    Input input;
    MdPlan plan;
    int64_t populations[MD_MAX_SPECIES] = {0};
    char folder[PATH_MAX];
    sweep_member_folder(&members->sweep, 0, folder);
    const bool known = sweep_load(&members->sweep, 0, &input, &(MdError){0}, &program->err) &&
                       md_plan(&input.model, &program->device, &plan, &program->err) &&
                       md_system_populations(&input.model.system, populations, &program->err);
    if (known) {
        describe_setup(&input, populations, &program->device, &plan, folder);
        for (int stage = 0; stage < input.model.stage_count; stage++)
            describe_stage(&input.model, stage);
    }
    input_free(&input);
    return known;
}

static void describe_sweep(const Members *members, const Room *rooms)
{
    const int count = members->sweep.member_count, ranks = md_comm_size(members->program->comm);
    int finished = 0, at_once = 0;
    for (int member = 0; member < count; member++)
        finished += members->outcomes[member].status == STATUS_FINISHED;
    for (int rank = 0; rank < ranks; rank++)
        at_once += rooms[rank].slots / room_slots_for(&rooms[rank], &members->plans[0]);
    printf("\nSweep      %d run%s, of which the above is the first; %d at a time", count, count == 1 ? "" : "s",
           at_once < count ? at_once : count);
    if (ranks > 1)
        printf(" on %d ranks", ranks);
    if (finished > 0)
        printf("; %d finished before", finished);
    printf("\n");
    fflush(stdout);
}

bool show_sweep(const Members *members)
{
    Program *program = members->program;
    Room *rooms = md_allocate(md_comm_size(program->comm), sizeof(Room), "a sweep", &program->err);
    const bool well = rooms && room_measure(members, rooms) && (program->display.quiet || describe_first(members));
    if (well && !program->display.quiet)
        describe_sweep(members, rooms);
    free(rooms);
    return well;
}

static int width_of_axis(const Sweep *sweep, int axis)
{
    const SweepAxis *along = &sweep->axes[axis];
    double width = 0;
    for (int value = 0; value < along->values->count; value++)
        width = fmax(width, display_text_width(sweep_value_text(sweep, value * along->stride, axis)));
    return (int)fmax(display_text_width(along->path), fmin(width, WIDEST_VALUE));
}

static void print_row(const Sweep *sweep, const int *widths, int member, const Outcome *outcome)
{
    printf("%*d", RUN_WIDTH, member + 1);
    for (int axis = 0; axis < sweep->axis_count; axis++)
        display_text(widths[axis], sweep_value_text(sweep, member, axis));
    if (outcome->status != STATUS_FINISHED)
        display_text(MEAN_WIDTH, outcome->status == STATUS_STOPPED ? "unfinished" : "failed");
    for (int k = 0; outcome->status == STATUS_FINISHED && SHOWN[k]; k++) {
        const Quantity *quantity = outcome_find(outcome, SHOWN[k]);
        display_cell(MEAN_WIDTH, quantity ? quantity->mean : NAN);
    }
    printf("\n");
}

void show_results(const Members *members)
{
    Program *program = members->program;
    const Sweep *sweep = &members->sweep;
    int widths[sweep->axis_count], finished = 0;
    if (program->display.quiet)
        return;
    display_erase_bar(&program->display);
    printf("\n%*s", RUN_WIDTH, "run");
    for (int axis = 0; axis < sweep->axis_count; axis++)
        display_text(widths[axis] = width_of_axis(sweep, axis), sweep->axes[axis].path);
    for (int k = 0; SHOWN[k]; k++)
        display_text(MEAN_WIDTH, SHOWN[k]);
    printf("\n");
    for (int member = 0; member < sweep->member_count; member++) {
        print_row(sweep, widths, member, &members->outcomes[member]);
        finished += members->outcomes[member].status == STATUS_FINISHED;
    }

    if (program->stop_reason)
        printf("\nStopped by %s; add --restart to continue in %s\n", program->stop_reason, sweep->folder);
    else
        printf("\nThe results are in %s, and with their errors in its sweep.csv\n", sweep->folder);
    printf("Finished %d of %d run%s", finished, sweep->member_count, sweep->member_count == 1 ? "" : "s");
    if (members->particle_steps > 0)
        printf(" in %s: %.4g million particle-steps per second in all",
               display_duration(members->seconds, (char[DURATION_CAPACITY]){0}),
               members->particle_steps / members->seconds / 1e6);
    printf("\n");
}

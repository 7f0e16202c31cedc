#include "tools/mdrun/sweep/sweep_program.h"

#include <stdlib.h>

#include "io/store/turns.h"
#include "io/sweep/sweep_folder.h"
#include "io/text/reader.h"
#include "md/model/memory.h"
#include "tools/mdrun/binding.h"
#include "tools/mdrun/signals.h"
#include "tools/mdrun/sweep/show.h"

static bool prepare(Members *members)
{
    Program *program = members->program;
    const Options *options = &program->options;
    MdError *err = &program->err;
    const Sweep *sweep = &members->sweep;
    if (!sweep_parse(&members->sweep, options->input, options->run.folder, options->sweeps, options->sweep_count,
                     err) ||
        !text_refuse_pipe(options->input.path, err) ||
        !(members->plans = md_allocate(sweep->member_count, sizeof(MemberPlan), "a sweep", err)) ||
        !(members->outcomes = md_allocate(sweep->member_count, sizeof(Outcome), "a sweep", err)) ||
        !md_choose_rank_device(program->comm, options->device, &program->device, err))
        return false;
    binding_check(program->comm, options->device, &program->device, &program->warnings);
    turns_prepare();
    return true;
}

static bool check_and_show(Members *members)
{
    if (!members_check(members) || !show_sweep(members))
        return false;
    program_show_warnings(members->program);
    return true;
}

static bool write_table(const Members *members, const SweepFolder *folder)
{
    Program *program = members->program;
    return !md_comm_is_root(program->comm) ||
           outcomes_write(folder->table, &members->sweep, members->outcomes, &program->err);
}

/* While there is more to do the status asks for a restart, even if some members have failed. */
static void conclude(const Members *members)
{
    Program *program = members->program;
    int failed = 0, unfinished = 0;
    for (int member = 0; member < members->sweep.member_count; member++) {
        const Status status = members->outcomes[member].status;
        unfinished += status == STATUS_STOPPED;
        failed += status != STATUS_STOPPED && status != STATUS_FINISHED;
    }
    if (unfinished == 0)
        program->stop_reason = NULL;
    show_results(members);
    if (failed > 0)
        md_fail(unfinished > 0 ? &program->warnings : &program->err, MD_FAILURE, "%d of %d runs failed", failed,
                members->sweep.member_count);
}

static void run_in_folder(Members *members, SweepFolder *folder)
{
    Program *program = members->program;
    RunRequest *request = &program->options.run;
    const bool is_root = md_comm_is_root(program->comm);
    if ((is_root && !sweep_folder_open(folder, &members->sweep, request, &program->err)) ||
        !md_comm_broadcast(program->comm, 0, &request->overwrite, sizeof(bool), &program->err))
        return;
    request->restart &= !request->overwrite;
    if (!check_and_show(members))
        return;
    signals_defer();
    if (is_root && !sweep_folder_claim(folder, &members->sweep, request->overwrite, &program->err))
        return;
    program_show_warnings(program);
    if (write_table(members, folder) && members_run(members)) {
        write_table(members, folder);
        conclude(members);
    }
}

void sweep_program_run(Program *program)
{
    const Options *options = &program->options;
    Members members = {.program = program, .threads = md_cpu_threads(program->comm, options->device)};
    SweepFolder folder = {0};
    if (prepare(&members)) {
        if (options->action == ACTION_RUN)
            run_in_folder(&members, &folder);
        else if (check_and_show(&members) && !program->display.quiet)
            printf("%s is valid with all these values; nothing was written\n", options->input.path);
    }
    sweep_folder_close(&folder);
    sweep_free(&members.sweep);
    free(members.plans);
    free(members.outcomes);
}

/* mdrun: runs the simulation that an input file describes. */
#include <omp.h>
#include <stdlib.h>

#include "io/output/clock.h"
#include "io/run/status.h"
#include "io/sweep/sweep_folder.h"
#include "io/text/standard_streams.h"
#include "md/model/memory.h"
#include "tools/mdrun/binding.h"
#include "tools/mdrun/describe.h"
#include "tools/mdrun/program.h"
#include "tools/mdrun/ranks.h"
#include "tools/mdrun/signals.h"
#include "tools/mdrun/sweep/sweep_program.h"

static bool run_to_the_end(Program *program, Run *run)
{
    RunNews news;
    run->show_row = display_row;
    run->display = &program->display;
    while (!run_is_finished(run) && !program->stop_reason) {
        if (!run_advance(run, program_seconds_for_call(program, run), &news, &program->err))
            return false;
        display_news(&program->display, run, &news);
        if (!run_is_finished(run) && !program_agree_on_stop(program, program_seconds_left(program, run) <= 0))
            return false;
    }
    if (!run_end(run, &program->err))
        return false;
    display_end(&program->display, run, program->stop_reason);
    return true;
}

static void start_and_run(Program *program, Run *run)
{
    if (!run_open(run, &program->input, &program->device, program->options.run, &program->warnings, &program->err) ||
        !program_set_up_goes_on(program))
        return;
    signals_defer();
    RunNews news;
    if (!run_begin(run, &news, &program->warnings, &program->err))
        return;
    program_show_warnings(program);
    display_begin(&program->display, run, &news);
    /* Bad input promises that nothing was written. */
    if (!run_to_the_end(program, run))
        program->err.kind = MD_FAILURE;
}

static void simulate(Program *program)
{
    start_and_run(program, &program->run);
    MdError while_closing = {0};
    run_close(&program->run, program->err.count == 0 ? &program->err : &while_closing);
    program->has_checkpoint = program->run.outputs.safe_step >= 0;
}

/* The model is in memory by now, so only what the outputs add must still fit; the engine checks its own needs. */
static bool outputs_fit(const Input *input, MdError *err)
{
    const MdComm *comm = input->model.system.comm;
    const double needed = outputs_host_bytes(input);
    const double available = md_host_memory_each(comm ? comm->local_size : 1);
    return needed <= available ||
           md_fail(err, MD_FAILURE, "writing the outputs needs %.3g GB of host memory, and %.3g GB are free",
                   needed / 1e9, available / 1e9);
}

static void check_or_simulate(Program *program)
{
    const Options *options = &program->options;
    const MdModel *model = &program->input.model;
    const bool quiet = program->display.quiet;
    MdPlan plan;
    int64_t populations[MD_MAX_SPECIES] = {0};
    if (!input_load(options->input, &program->input, &program->warnings, &program->err) ||
        !program_set_up_goes_on(program) ||
        !md_choose_rank_device(program->comm, options->device, &program->device, &program->err) ||
        !md_plan(model, &program->device, &plan, &program->err) || !outputs_fit(&program->input, &program->err) ||
        !md_system_populations(&model->system, populations, &program->err))
        return;
    binding_check(program->comm, options->device, &program->device, &program->warnings);
    if (!quiet)
        describe_setup(&program->input, populations, &program->device, &plan, options->run.folder);
    program_show_warnings(program);
    if (options->action == ACTION_RUN) {
        if (sweep_folder_admits_run(options->run.folder, &program->err))
            simulate(program);
    } else if (!quiet) {
        for (int stage = 0; stage < model->stage_count; stage++)
            describe_stage(model, stage);
        printf("%s is valid; nothing was written\n", options->input.path);
    }
}

static void inform(Action action, MdError *err)
{
    if (action == ACTION_HELP)
        options_print_help(stdout);
    else if (action == ACTION_VERSION)
        printf("mdrun %s\n", md_version());
    else
        input_write_reference(stdout);
    if (fflush(stdout) != 0)
        md_fail(err, MD_FAILURE, "cannot write to the standard output");
}

static void act(Program *program)
{
    const Action action = program->options.action;
    if (action == ACTION_RUN || action == ACTION_CHECK) {
        if (program->comm)
            signals_defer();
        signals_catch(STATUS_STOPPED);
        omp_set_num_threads(md_cpu_threads(program->comm, program->options.device));
        (program->options.sweep_count > 0 ? sweep_program_run : check_or_simulate)(program);
    } else if (md_comm_is_root(program->comm)) {
        inform(action, &program->err);
    }
}

/* All ranks come here, whatever has happened to each, and leave with the same status. */
static Status conclude(Program *program)
{
    const bool is_well = md_comm_settle(program->comm, &program->err);
    program_show_warnings(program);
    if (is_well)
        return program->stop_reason ? STATUS_STOPPED : STATUS_FINISHED;
    const Status status = status_of_error(&program->err);
    display_problems(&program->display, "error", &program->err);
    if (status == STATUS_FAILURE && program->has_checkpoint && md_comm_is_root(program->comm))
        fprintf(stderr, "mdrun: the checkpoint of step %lld in %s is intact\n",
                (long long)program->run.outputs.safe_step, program->options.run.folder);
    return status;
}

int main(int argc, char **argv)
{
    static Program program;
    const double start = clock_seconds();
    standard_streams_reserve();
    const bool parsed = options_parse(&program.options, argc, argv, &program.err);
    /* CUDA reads this as it starts, which MPI may make it do. With its default of 8 queues, runs wait for each other.
     */
    if (program.options.sweep_count > 0)
        setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
    program.comm = ranks_join();
    program.options.input.comm = program.comm;
    program.deadline = start + program.options.max_seconds;
    program.display = display_start(program.options.quiet, !md_comm_is_root(program.comm));
    if (parsed)
        act(&program);
    const Status status = conclude(&program);
    input_free(&program.input);
    options_free(&program.options);
    ranks_leave();
    return (int)status;
}

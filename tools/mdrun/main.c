/* mdrun: runs the simulation that an input file describes. */
#include <math.h>

#include "io/output/clock.h"
#include "md/model/memory.h"
#include "tools/mdrun/describe.h"
#include "tools/mdrun/display.h"
#include "tools/mdrun/options.h"
#include "tools/mdrun/ranks.h"
#include "tools/mdrun/signals.h"

typedef enum { STATUS_FINISHED = 0, STATUS_FAILURE = 1, STATUS_BAD_INPUT = 2, STATUS_STOPPED = 75 } Status;

/* Short enough to answer a signal within a second, and long enough that the calls cost a GPU nothing. */
static const double SECONDS_PER_CALL = 0.4;

/* Until a checkpoint has been timed; it stands for a slow shared disk. */
static const double SAVING_SECONDS_PER_PARTICLE = 1e-6;

typedef struct {
    MdTeam *team;
    Options options;
    double deadline;
    Display display;
    Input input;
    MdDevice device;
    MdError warnings, err;
} Program;

static Status status_of(const MdError *err)
{
    return err->kind == MD_BAD_INPUT ? STATUS_BAD_INPUT : STATUS_FAILURE;
}

static void show_warnings(Program *program)
{
    display_problems(&program->display, "warning", &program->warnings);
}

/* Leaves time for a checkpoint that may be under way, for the last one, and for the disk to be slower than it was. */
static double seconds_left(const Program *program, const Run *run)
{
    const double timed = run->outputs.saving_seconds;
    const double saving = timed > 0 ? timed : SAVING_SECONDS_PER_PARTICLE * (double)program->input.model.system.count;
    return program->deadline - 3 * saving - clock_seconds();
}

static Status run_to_the_end(Program *program, Run *run)
{
    RunNews news;
    const char *stop_reason = NULL;
    while (!run_is_finished(run) && !stop_reason) {
        /* The engine's calls shorten towards the deadline, so that the last does not overshoot it. */
        const double seconds = fmin(SECONDS_PER_CALL, seconds_left(program, run) / 4);
        if (!run_advance(run, seconds, &news, &program->err))
            return STATUS_FAILURE;
        display_news(&program->display, run, &news);
        if (!run_is_finished(run))
            stop_reason = seconds_left(program, run) <= 0 ? "--max-time" : signals_pending();
    }
    if (!run_end(run, &program->err))
        return STATUS_FAILURE;
    display_end(&program->display, run, stop_reason);
    return stop_reason ? STATUS_STOPPED : STATUS_FINISHED;
}

static Status start_and_run(Program *program, Run *run)
{
    if (!run_open(run, &program->input, &program->device, program->options.run, &program->warnings, &program->err))
        return status_of(&program->err);
    signals_defer();
    RunNews news;
    if (!run_begin(run, &news, &program->warnings, &program->err))
        return status_of(&program->err);
    show_warnings(program);
    display_begin(&program->display, run, &news);
    return run_to_the_end(program, run);
}

static Status simulate(Program *program)
{
    static Run run;
    const Status status = start_and_run(program, &run);
    MdError while_closing = {0};
    const bool closed = run_close(&run, program->err.count == 0 ? &program->err : &while_closing);
    if (status == STATUS_BAD_INPUT || (closed && status != STATUS_FAILURE))
        return status;
    show_warnings(program);
    display_problems(&program->display, "error", &program->err);
    if (run.outputs.safe_step >= 0)
        fprintf(stderr, "mdrun: the checkpoint of step %lld in %s is intact\n", (long long)run.outputs.safe_step,
                run.request.folder);
    return STATUS_FAILURE;
}

/* The model is in memory by now, so only what the outputs add must still fit; the engine checks its own needs. */
static bool outputs_fit(const Input *input, MdError *err)
{
    const double needed = outputs_host_bytes(input), available = md_host_memory_available();
    return needed <= available ||
           md_fail(err, MD_FAILURE, "writing the outputs needs %.3g GB of host memory, and %.3g GB are free",
                   needed / 1e9, available / 1e9);
}

static Status check_or_simulate(Program *program)
{
    const Options *options = &program->options;
    const MdModel *model = &program->input.model;
    MdPlan plan;
    if (!input_load(options->input, &program->input, &program->warnings, &program->err) ||
        !md_choose_team_device(program->team, options->device, &program->device, &program->err) ||
        !md_plan(model, &program->device, &plan, &program->err) || !outputs_fit(&program->input, &program->err))
        return status_of(&program->err);
    if (!options->quiet)
        describe_setup(&program->input, &program->device, &plan, options->run.folder);
    show_warnings(program);
    if (options->action == ACTION_RUN)
        return simulate(program);
    for (int stage = 0; stage < model->stage_count && !options->quiet; stage++)
        describe_stage(model, stage);
    if (!options->quiet)
        printf("%s is valid; nothing was written\n", options->input.path);
    return STATUS_FINISHED;
}

static Status act(Program *program)
{
    switch (program->options.action) {
    case ACTION_HELP:
        options_print_help(stdout);
        break;
    case ACTION_VERSION:
        printf("mdrun %s\n", md_version());
        break;
    case ACTION_REFERENCE:
        input_write_reference(stdout);
        break;
    default:
        signals_catch(STATUS_STOPPED);
        return check_or_simulate(program);
    }
    return fflush(stdout) == 0 ? STATUS_FINISHED : STATUS_FAILURE;
}

int main(int argc, char **argv)
{
    static Program program;
    program.team = ranks_join();
    const bool parsed = options_parse(&program.options, argc, argv, &program.err);
    program.options.input.team = program.team;
    program.deadline = clock_seconds() + program.options.max_seconds;
    program.display = display_start(program.options.quiet);
    const Status status = parsed ? act(&program) : status_of(&program.err);
    show_warnings(&program);
    display_problems(&program.display, "error", &program.err);
    input_free(&program.input);
    options_free(&program.options);
    ranks_leave();
    return (int)status;
}

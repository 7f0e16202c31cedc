#include "tools/mdrun/program.h"

#include <math.h>

#include "io/output/clock.h"
#include "tools/mdrun/signals.h"

/* Short enough to answer a signal within a second, and long enough that the calls cost a GPU nothing. */
static const double SECONDS_PER_CALL = 0.4;

/* Until a checkpoint has been timed; it stands for a slow shared disk. */
static const double SAVING_SECONDS_PER_PARTICLE = 1e-6;

void program_show_warnings(Program *program)
{
    display_problems(&program->display, "warning", &program->warnings);
}

/* Leaves time for a checkpoint that may be under way, for the last one, and for the disk to be slower than it was. */
double program_seconds_left(const Program *program, const Run *run)
{
    const double timed = run->outputs.saving_seconds;
    const double saving =
        timed > 0 ? timed : SAVING_SECONDS_PER_PARTICLE * (double)md_system_total(&run->input->model.system);
    return program->deadline - 3 * saving - clock_seconds();
}

/* The engine's calls shorten towards the deadline, so that the last does not overshoot it. */
double program_seconds_for_call(const Program *program, const Run *run)
{
    return fmin(SECONDS_PER_CALL, program_seconds_left(program, run) / 4);
}

bool program_agree_on_stop(Program *program, bool is_out_of_time)
{
    int64_t votes[2] = {!is_out_of_time, -signals_pending()};
    if (!md_comm_least(program->comm, votes, 2, &program->err))
        return false;
    program->stop_reason = votes[0] ? signals_name((int)-votes[1]) : "--max-time";
    return true;
}

bool program_set_up_goes_on(Program *program)
{
    if (!program_agree_on_stop(program, false))
        return false;
    if (program->stop_reason && md_comm_is_root(program->comm))
        fputs(STOPPED_WHILE_SETTING_UP, stderr);
    return !program->stop_reason;
}

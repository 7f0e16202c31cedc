#include "io/sweep/member.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "io/store/file_names.h"
#include "io/store/turns.h"
#include "io/sweep/sweep_folder.h"
#include "io/text/reader.h"

static uint32_t sum_of(const Input *input)
{
    return (uint32_t)crc32_z(0, (const Bytef *)input->filled_text, strlen(input->filled_text));
}

/* Any other input goes through a restart, which knows what may change. */
static bool has_finished(const Outputs *outputs, Outcome *outcome)
{
    MdError unheard = {0};
    char *text = text_read_file(outputs->folder.path[FILE_INPUT], LONGEST_INPUT, &unheard);
    const bool is_same = text && strcmp(text, outputs->input->filled_text) == 0;
    free(text);
    const bool lacks_final = outputs->input->output.final && !folder_has(&outputs->folder, FILE_FINAL);
    return is_same && !lacks_final && outcome_read(outputs->folder.name, outcome, &unheard);
}

static bool check_restart(const Outputs *outputs, MemberPlan *plan, Outcome *outcome, MdError *err)
{
    /* The checkpoints of a finished run may have been deleted to make room. */
    if (has_finished(outputs, outcome) && !folder_has(&outputs->folder, FILE_CHECKPOINT))
        return true;
    Checkpoint checkpoint;
    ResumeSource source;
    const bool fits = resume_find(outputs, NULL, &checkpoint, &source, &(MdError){0}, err);
    plan->steps_done = (double)checkpoint.state.progress.step;
    checkpoint_free(&checkpoint);
    return fits || md_fail(err, MD_BAD_INPUT, "to begin this run alone again, remove %s", outputs->folder.name);
}

static bool check_folder(const Input *input, const MdPlan *run_plan, const char *name, RunRequest request,
                         MemberPlan *plan, Outcome *outcome, MdError *err)
{
    Outputs outputs;
    turn_begin();
    bool fits = outputs_open(&outputs, input, run_plan, name, NULL, err) &&
                (request.restart ? check_restart(&outputs, plan, outcome, err)
                                 : request.overwrite || folder_is_unused(&outputs.folder, err));
    plan->fingerprint = outputs.snapshot.fingerprint;
    fits &= outputs_close(&outputs, err);
    turn_end();
    return fits;
}

bool member_check(const Sweep *sweep, int member, const MdDevice *device, const RunRequest *request, MemberPlan *plan,
                  Outcome *outcome, MdError *warnings, MdError *err)
{
    Input input;
    MdPlan run_plan;
    char name[PATH_MAX];
    sweep_member_folder(sweep, member, name);
    outcome->status = STATUS_STOPPED;
    bool fits = sweep_load(sweep, member, &input, warnings, err) && md_plan(&input.model, device, &run_plan, err);
    if (fits) {
        *plan = (MemberPlan){.particles = (double)md_system_total(&input.model.system),
                             .host_bytes = run_plan.host_bytes + outputs_host_bytes(&input),
                             .gpu_bytes = run_plan.gpu_bytes,
                             .input_sum = sum_of(&input)};
        for (int stage = 0; stage < input.model.stage_count; stage++)
            plan->steps += (double)input.model.stages[stage].steps;
        fits = !request || (sweep_folder_spares(sweep, &input, err) &&
                            check_folder(&input, &run_plan, name, *request, plan, outcome, err));
    }
    input_free(&input);
    return fits;
}

bool member_is_unchanged(const MemberPlan *plan, const Run *run, MdError *err)
{
    return (sum_of(run->input) == plan->input_sum &&
            fingerprint_matches(&run->outputs.snapshot.fingerprint, &plan->fingerprint, &(MdError){0})) ||
           md_fail(err, MD_BAD_INPUT,
                   "the input, or a file that it names, has changed since the sweep began; change it back, and add "
                   "--restart");
}

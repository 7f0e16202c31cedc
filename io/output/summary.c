#include "io/output/summary.h"

#include <math.h>
#include <stdlib.h>

#include "io/store/dimension_names.h"
#include "io/text/atomic_file.h"
#include "md/analysis/average.h"
#include "md/model/memory.h"

/* Gathers the rows of one stage at a time, as they pass. */
typedef struct {
    const Summary *summary;
    int column_count, stage;
    MdAverage average[THERMO_MAX_COLUMNS];
    MdEstimate (*estimates)[THERMO_MAX_COLUMNS]; /* [stage] */
} Averaging;

static void end_stage(Averaging *averaging)
{
    for (int k = 0; k < averaging->column_count; k++) {
        averaging->estimates[averaging->stage][k] = md_average_estimate(&averaging->average[k]);
        averaging->average[k] = (MdAverage){0};
    }
    averaging->stage++;
}

/* A stage's rows are those of its own steps: the state that it started from belongs to the stage before. */
static void add_row(void *context, const double *row)
{
    Averaging *averaging = context;
    const Summary *summary = averaging->summary;
    while (averaging->stage + 1 < summary->stage_count &&
           row[COLUMN_STEP] > (double)summary->records[averaging->stage + 1].first_step)
        end_stage(averaging);
    const bool counts = summary->ending == ENDING_RERUN ||
                        (row[COLUMN_STEP] > 0 && !summary->model->stages[averaging->stage].minimizer.enabled);
    for (int k = COLUMN_FIRST_MEASURED; counts && k < averaging->column_count; k++)
        md_average_add(&averaging->average[k], row[k]);
}

static void put_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\')
            fprintf(out, "\\u%04x", *c);
        else
            fputc(*c, out);
    }
    fputc('"', out);
}

static void put_number(FILE *out, const char *before, double number)
{
    if (isfinite(number))
        fprintf(out, "%s%.12g", before, number);
    else
        fprintf(out, "%snull", before);
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static void put_averages(FILE *out, int indent, const CsvTable *table, const MdEstimate *estimates)
{
    fprintf(out, "%*s\"averages\": {", indent, "");
    const bool any = estimates[COLUMN_FIRST_MEASURED].samples > 0;
    for (int k = COLUMN_FIRST_MEASURED; any && k < table->column_count; k++) {
        const MdEstimate *estimate = &estimates[k];
        fprintf(out, "%s\n%*s", k > COLUMN_FIRST_MEASURED ? "," : "", indent + 2, "");
        put_string(out, table->name[k]);
        put_number(out, ": {\"mean\": ", estimate->mean);
        put_number(out, ", \"error\": ", estimate->samples > 1 ? estimate->error : NAN);
        put_number(out, ", \"deviation\": ", estimate->samples > 1 ? estimate->deviation : NAN);
        fprintf(out, ", \"samples\": %lld, \"reliable\": %s}", (long long)estimate->samples, truth(estimate->reliable));
    }
    fprintf(out, "%s%*s}", any ? "\n" : "", any ? indent : 0, "");
}

static double particle_steps_up_to(const MdModel *model, int64_t step)
{
    double sum = (double)md_particles_at(model, 0) * (double)step;
    for (int k = 0; k < model->emission.count; k++) {
        const MdEmitter *emitter = &model->emission.emitters[k];
        const double emitting = fmin((double)step, (double)emitter->until);
        sum += (double)emitter->per_step * emitting * ((double)step - (emitting - 1) / 2);
    }
    return sum;
}

double summary_particle_steps(const MdModel *model, const StageRecord *record)
{
    return particle_steps_up_to(model, record->first_step + record->steps) -
           particle_steps_up_to(model, record->first_step);
}

double summary_ns_per_day(const Summary *summary, int first, int count)
{
    const double ns_per_fs = 1e-6, seconds_per_day = 86400;
    if (summary->model->units != MD_UNITS_REAL || summary->ending == ENDING_RERUN)
        return 0;
    double time = 0, seconds = 0;
    for (int k = first; k < first + count; k++) {
        if (summary->model->stages[k].minimizer.enabled)
            continue;
        time += (double)summary->records[k].steps * summary->model->stages[k].dt;
        seconds += summary->records[k].loop_seconds;
    }
    return seconds > 0 ? time * ns_per_fs / seconds * seconds_per_day : 0;
}

static void put_speed(FILE *out, int indent, const StageRecord *record, const MdModel *model, double ns_per_day)
{
    const double work = summary_particle_steps(model, record);
    fprintf(out, "%*s\"steps\": %lld,\n", indent, "", (long long)record->steps);
    fprintf(out, "%*s\"loop_seconds\": %.9g,\n", indent, "", record->loop_seconds);
    fprintf(out, "%*s\"particle_steps_per_second\": %.6g,\n", indent, "",
            record->loop_seconds > 0 ? work / record->loop_seconds : 0);
    if (ns_per_day > 0)
        fprintf(out, "%*s\"ns_per_day\": %.6g,\n", indent, "", ns_per_day);
    fprintf(out, "%*s\"phase_seconds\": {\"lists\": %.6g, \"steps\": %.6g, \"output\": %.6g},\n", indent, "",
            record->list_seconds, record->step_seconds,
            fmax(0, record->loop_seconds - record->list_seconds - record->step_seconds));
}

static void put_stage(FILE *out, const Summary *summary, int stage, const CsvTable *table, const MdEstimate *estimates)
{
    const StageRecord *record = &summary->records[stage];
    const bool rerun = summary->ending == ENDING_RERUN;
    const bool minimizes = !rerun && summary->model->stages[stage].minimizer.enabled;
    fprintf(out, "    {\n      \"kind\": \"%s\",\n", rerun ? "rerun" : minimizes ? "minimize" : "dynamics");
    fprintf(out, "      \"first_step\": %lld,\n", (long long)record->first_step);
    put_speed(out, 6, record, summary->model, summary_ns_per_day(summary, stage, 1));
    if (minimizes) {
        fprintf(out, "      \"converged\": %s,\n", truth(record->converged));
        put_number(out, "      \"largest_force\": ", record->largest_force);
    } else {
        put_averages(out, 6, table, estimates);
    }
    fprintf(out, "\n    }%s\n", stage + 1 < summary->stage_count ? "," : "");
}

StageRecord summary_total(const Summary *summary)
{
    StageRecord total = {0};
    for (int k = 0; k < summary->stage_count; k++) {
        const StageRecord *record = &summary->records[k];
        total.steps += record->steps;
        total.loop_seconds += record->loop_seconds;
        total.list_seconds += record->list_seconds;
        total.step_seconds += record->step_seconds;
        total.gpu_bytes = fmax(total.gpu_bytes, record->gpu_bytes);
    }
    return total;
}

static void put_coulomb(FILE *out, const MdCoulomb *coulomb)
{
    if (coulomb->method == MD_NO_COULOMB)
        return;
    fprintf(out, "  \"coulomb\": {\"method\": \"%s\"", input_coulomb_name(coulomb->method));
    put_number(out, ", \"dielectric\": ", coulomb->dielectric);
    if (coulomb->method == MD_DIRECT || coulomb->method == MD_LIENARD_WIECHERT) {
        put_number(out, ", \"softening\": ", coulomb->softening);
    } else {
        put_number(out, ", \"cutoff\": ", coulomb->cutoff);
        put_number(out, ", \"alpha\": ", coulomb->alpha);
    }
    if (coulomb->method == MD_PME)
        fprintf(out, ", \"grid\": [%d, %d, %d], \"order\": %d", coulomb->grid[0], coulomb->grid[1], coulomb->grid[2],
                coulomb->order);
    if (coulomb->method == MD_EWALD)
        fprintf(out, ", \"kmax\": %d", coulomb->kmax);
    fputs("},\n", out);
}

static void put_dimensions(FILE *out, const MdPlan *plan)
{
    fputs("  \"dimensions\": {", out);
    for (int k = 0; k < plan->column_count; k++) {
        fputs(k > 0 ? ", " : "", out);
        put_string(out, plan->columns[k].name);
        fprintf(out, ": \"%s\"", dimension_name(plan->columns[k].dimension));
    }
    fputs("},\n", out);
}

static void put_communication(FILE *out, const Communication *communication)
{
    put_number(out, "  \"communication\": {\"bytes_per_step\": ", communication->bytes_per_step);
    put_number(out, ", \"messages_per_step\": ", communication->messages_per_step);
    put_number(out, ", \"seconds\": ", communication->seconds);
    put_number(out, ", \"particles\": {\"fewest\": ", communication->fewest_particles);
    put_number(out, ", \"most\": ", communication->most_particles);
    put_number(out, "}, \"ghosts\": ", communication->ghosts);
    fputs("},\n", out);
}

static void put_summary(FILE *out, const Summary *summary, const CsvTable *table, const Averaging *averaging)
{
    const MdDevice *device = summary->device;
    const StageRecord total = summary_total(summary);
    fprintf(out, "{\n  \"version\": \"%s\",\n", md_version());
    fprintf(out, "  \"finished\": %s,\n", truth(summary->ending != ENDING_STOPPED));
    fprintf(out, "  \"device\": \"%s\",\n  \"device_name\": ", device->kind == MD_DEVICE_GPU ? "gpu" : "cpu");
    put_string(out, device->name);
    fprintf(out, ",\n  \"threads\": %d,\n", device->threads);
    fprintf(out, "  \"ranks\": %d,\n", md_comm_size(summary->model->system.comm));
    fprintf(out, "  \"units\": \"%s\",\n", md_units(summary->model->units)->name);
    fprintf(out, "  \"particles\": %lld,\n", (long long)md_particles_at(summary->model, total.steps));
    put_coulomb(out, &summary->plan->coulomb);
    put_dimensions(out, summary->plan);
    put_speed(out, 2, &total, summary->model, summary_ns_per_day(summary, 0, summary->stage_count));
    fprintf(out, "  \"rebuilds\": %lld,\n  \"gpu_bytes\": %.0f,\n", (long long)summary->rebuilds, total.gpu_bytes);
    if (summary->model->system.comm)
        put_communication(out, &summary->communication);

    int latest_averaged = 0;
    fprintf(out, "  \"stages\": [\n");
    for (int stage = 0; stage < summary->stage_count; stage++) {
        put_stage(out, summary, stage, table, averaging->estimates[stage]);
        if (averaging->estimates[stage][COLUMN_FIRST_MEASURED].samples > 0)
            latest_averaged = stage;
    }
    fprintf(out, "  ],\n");
    put_averages(out, 2, table, averaging->estimates[latest_averaged]);
    fprintf(out, "\n}\n");
}

bool summary_write(const char *path, const Summary *summary, const CsvTable *table, MdError *err)
{
    Averaging averaging = {.summary = summary, .column_count = table->column_count};
    averaging.estimates = md_allocate(summary->stage_count, sizeof *averaging.estimates, "averages", err);
    AtomicFile file;
    bool written =
        averaging.estimates && csv_table_read(table, add_row, &averaging, err) && atomic_file_open(&file, path, err);
    if (written) {
        end_stage(&averaging);
        put_summary(file.stream, summary, table, &averaging);
        written = atomic_file_commit(&file, err);
    }
    free(averaging.estimates);
    return written;
}

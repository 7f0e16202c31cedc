/* mdtool score: streams poses past a receptor, a batch at a time. */
#include <inttypes.h>
#include <stdlib.h>

#include "io/docking/docking.h"
#include "io/output/clock.h"
#include "io/output/folder.h"
#include "io/report/columns.h"
#include "md/score/ranking.h"
#include "md/score/scorer.h"
#include "tools/mdtool/tool.h"

/* Enough to keep a large GPU busy, in about 100 MB. */
enum { BATCH_ATOMS = 1 << 19, BATCH_POSES = 1 << 16 };

typedef struct {
    Tool *tool;
    ScoreSettings settings;
    MdDevice device;
    Molecules receptor, batch;
    DockingReader reader;
    Scorer *scorer;
    Ranking ranking;
    int64_t poses, atoms, rows; /* So far. */
} Scoring;

static void put_row(Scoring *scoring, FILE *out, const ScoredPose *pose)
{
    const bool with_parts = scoring->settings.lennard_jones;
    if (scoring->rows++ == 0)
        fprintf(out, "pose,name,energy%s\n", with_parts ? ",coulomb,lennard_jones" : "");
    fprintf(out, "%" PRId64 ",", pose->number);
    csv_put_text(out, pose->name);
    csv_put_number(out, pose->energy.coulomb + pose->energy.lennard_jones);
    if (with_parts) {
        csv_put_number(out, pose->energy.coulomb);
        csv_put_number(out, pose->energy.lennard_jones);
    }
    fputc('\n', out);
}

static bool score_batch(Scoring *scoring, FILE *out)
{
    const Molecules *batch = &scoring->batch;
    const ScoreSum *energies = scorer_score(scoring->scorer, batch, &scoring->tool->err);
    if (!energies)
        return false;
    scoring->atoms += batch->atom_count;
    for (int k = 0; k < batch->count; k++) {
        ScoredPose pose = {.number = ++scoring->poses, .energy = energies[k]};
        memcpy(pose.name, batch->list[k].name, sizeof pose.name);
        if (scoring->ranking.wanted == 0)
            put_row(scoring, out, &pose);
        else if (!ranking_offer(&scoring->ranking, &pose, &scoring->tool->err))
            return false;
    }
    return true;
}

static bool write_table(Scoring *scoring)
{
    AtomicFile file;
    if (!tool_begin_output(scoring->tool, scoring->tool->options.output, &file))
        return false;
    while (!scoring->reader.ended && !ferror(file.stream))
        if (!docking_read(&scoring->reader, &scoring->batch, BATCH_POSES, BATCH_ATOMS) ||
            (scoring->batch.count > 0 && !score_batch(scoring, file.stream)))
            return tool_end_output(scoring->tool, &file, false);
    ranking_settle(&scoring->ranking);
    for (int64_t k = 0; k < scoring->ranking.count; k++)
        put_row(scoring, file.stream, &scoring->ranking.poses[k]);
    return tool_end_output(scoring->tool, &file, true);
}

static void report(const Scoring *scoring, double seconds)
{
    Tool *tool = scoring->tool;
    const DockingReader *reader = &scoring->reader;
    if (reader->uncharged_count > 0)
        md_fail(&tool->warnings, MD_BAD_INPUT,
                "%s: %" PRId64 " pose(s) have only zero charges, and so no Coulomb energy", reader->text.path,
                reader->uncharged_count);
    if (reader->flexible_atom_count > 0)
        md_fail(&tool->warnings, MD_BAD_INPUT, "%s: %" PRId64 " atom(s) of flexible residues (BEGIN_RES) are left out",
                reader->text.path, reader->flexible_atom_count);
    const double pairs = (double)scoring->atoms * scoring->receptor.atom_count,
                 kernel = scorer_seconds(scoring->scorer);
    tool_note(tool, "Scored %" PRId64 " poses, %.4g pairs, on %s", scoring->poses, pairs, scoring->device.name);
    if (*scoring->device.why_not_gpu)
        tool_note(tool, "No GPU is used: %s", scoring->device.why_not_gpu);
    tool_note(tool, "Kernel: %.3g s, %.3g pairs/s", kernel, pairs / kernel);
    tool_note(tool, "File to table: %.3g s, %.3g pairs/s, %.3g poses/s", seconds, pairs / seconds,
              (double)scoring->poses / seconds);
}

bool command_score(Tool *tool, const char *const *words)
{
    const double start = clock_seconds();
    const Options *options = &tool->options;
    MdError *err = &tool->err;
    if (options->output && (same_file(options->output, words[0]) || same_file(options->output, words[1])))
        return md_fail(err, MD_BAD_INPUT, "writing %s would replace an input; choose another name", options->output);
    const ScoreSettings settings = {.dielectric = options->dielectric > 0 ? options->dielectric : 1,
                                    .distance_dependent = tool_given(tool, TAKES(DISTANCE_DEPENDENT)),
                                    .lennard_jones = tool_given(tool, TAKES(LENNARD_JONES))};
    Scoring scoring = {.tool = tool, .settings = settings, .ranking.wanted = options->top};
    const bool done = docking_read_receptor(words[0], settings.lennard_jones, &scoring.receptor, err) &&
                      docking_open(&scoring.reader, words[1], settings.lennard_jones, err) &&
                      md_choose_device(options->device, &scoring.device, err) &&
                      (scoring.scorer = scorer_create(&scoring.receptor, settings, &scoring.device, err)) &&
                      write_table(&scoring);
    if (done)
        report(&scoring, clock_seconds() - start);
    scorer_free(scoring.scorer);
    docking_close(&scoring.reader);
    molecules_free(&scoring.receptor);
    molecules_free(&scoring.batch);
    free(scoring.ranking.poses);
    return done;
}

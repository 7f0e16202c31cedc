/* mdtool info. */
#include <string.h>
#include <sys/stat.h>

#include "io/report/quantities.h"
#include "md/model/bonded_styles.h"
#include "tools/mdtool/tool.h"

static void print_species(const MdSystem *system)
{
    int64_t count[MD_MAX_SPECIES] = {0};
    double mass[MD_MAX_SPECIES] = {0}, charge[MD_MAX_SPECIES] = {0};
    for (int64_t k = 0; k < system->count; k++) {
        count[system->species_of[k]]++;
        mass[system->species_of[k]] += system->mass[k];
        charge[system->species_of[k]] += system->charge[k];
    }
    for (int k = 0; k < system->species_count; k++) {
        printf("species     %s: %lld", system->species[k].name, (long long)count[k]);
        if (mass[k] > 0)
            printf(", mass %.7g", mass[k] / (double)count[k]);
        if (charge[k] != 0)
            printf(", charge %.7g", charge[k] / (double)count[k]);
        putchar('\n');
    }
}

static void print_box(const MdBox *box)
{
    for (int k = 0; k < 3; k++)
        printf("edge %c      %.8g %.8g %.8g, %s\n", "abc"[k], box -> edge[k][0], box -> edge[k][1], box -> edge[k][2],
               MD_BOUNDARY_NAMES[box->boundary[k]]);
    printf("origin      %.8g %.8g %.8g\n", box->origin[0], box->origin[1], box->origin[2]);
    printf("volume      %.8g\n", md_box_volume(box));
}

static void print_trajectory(Frames *frames)
{
    const FrameMark *first = &frames->marks[0], *last = &frames->marks[frames->count - 1];
    printf("frames      %lld, steps %lld to %lld, time %.8g to %.8g %s\n", (long long)frames->count,
           (long long)first->step, (long long)last->step, first->time, last->time, unit_labels(frames->units)->time);
    fputs("fields     ", stdout);
    for (Series series = SERIES_POSITION; series < SERIES_COUNT; series++)
        if (h5md_has(&frames->reader.store, series))
            printf(" %s", strrchr(h5md_series(series)->element, '/') + 1);
    putchar('\n');
}

static void print_frames(Frames *frames)
{
    static const char *const FORMATS[] = {[STRUCTURE_DATA] = "LAMMPS data",
                                          [STRUCTURE_XYZ] = "XYZ",
                                          [STRUCTURE_TRAJECTORY] = "H5MD trajectory",
                                          [STRUCTURE_CHECKPOINT] = "checkpoint"};
    const MdSystem *system = frames->system;
    printf("file        %s\nformat      %s\n", frames->path, FORMATS[frames->format]);
    if (frames->format == STRUCTURE_TRAJECTORY || frames->format == STRUCTURE_CHECKPOINT)
        printf("units       %s\n", md_units(frames->units)->name);
    if (frames->format == STRUCTURE_TRAJECTORY)
        print_trajectory(frames);
    else
        printf("velocities  %s\n", frames->has_velocities ? "yes" : "no");
    if (frames->format == STRUCTURE_CHECKPOINT)
        printf("step        %lld\n", (long long)frames->marks[0].step);
    printf("particles   %lld\n", (long long)system->count);
    print_species(system);
    for (MdBondedKind kind = 0; kind < MD_TOPOLOGY_KINDS; kind++)
        if (system->bonded[kind].count > 0)
            printf("%-11s %lld\n", md_bonded_names(kind).several, (long long)system->bonded[kind].count);
    print_box(&system->box);
}

static void print_folder(const Results *results)
{
    const Setting *summary = results->summary;
    printf("folder      %s\n", results->name);
    if (summary)
        printf("run         %s: %.0f steps in %d stage(s), %.3g s\n",
               setting_integer(summary, "finished") ? "finished" : "stopped early", setting_real(summary, "steps"),
               results->stage_count, setting_real(summary, "loop_seconds"));
    else
        puts("run         under way, or killed");
    struct stat status;
    for (ResultFile file = 0; file < RESULT_COUNT; file++)
        if (stat(results->path[file], &status) == 0)
            printf("holds       %s, %lld bytes\n", strrchr(results->path[file], '/') + 1, (long long)status.st_size);
}

bool command_info(Tool *tool, const char *const *words)
{
    Results results;
    Frames frames = {0};
    bool done = results_open(&results, words[0], &tool->warnings, &tool->err);
    if (done && results.is_folder)
        print_folder(&results);
    if (done && (results_have(&results, RESULT_TRAJECTORY) || results_have(&results, RESULT_CHECKPOINT))) {
        done = frames_open(&frames, results_particles(&results), tool->options.structure, &tool->options.selection,
                           &tool->warnings, &tool->err) &&
               (frames_read_last(&frames) || frames_fail_empty(&frames, &tool->err));
        if (done)
            print_frames(&frames);
    }
    frames_close(&frames, &tool->warnings);
    results_close(&results);
    return done;
}

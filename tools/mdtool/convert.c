/* mdtool convert. */
#include "io/convert/movie.h"
#include "io/structure/water_sites.h"
#include "md/analysis/geometry.h"
#include "md/model/molecule_images.h"
#include "tools/mdtool/tool.h"

static bool add_frames(Tool *tool, Frames *frames, Movie *movie)
{
    /* A file that starts another run takes the last frame and keeps molecules whole. */
    const bool is_start = movie->format == MOVIE_DATA || movie->format == MOVIE_COORDINATES,
               wraps = tool_given(tool, TAKES(WRAP));
    const bool unwraps = is_start || tool_given(tool, TAKES(UNWRAP));
    frames->reader.has_images &= unwraps;
    FieldArrays arrays = {0};
    FrameFields fields;
    bool added = is_start || movie->format == MOVIE_DCD ||
                 field_arrays_allocate(&arrays, frames, !unwraps && !wraps, &tool->err);
    const int64_t first = is_start && frames_read_last(frames) ? frames->count - 1 : 0;
    for (int64_t k = first;
         added && !ferror(movie->file.stream) && frames_read_with_fields(frames, k, &arrays, &fields); k++) {
        fields.keeps_images = tool_given(tool, TAKES(UNWRAP));
        if (wraps)
            md_wrap_positions(frames->system);
        added = (wraps || !unwraps || md_make_molecules_whole(frames->system, &tool->err)) &&
                movie_add(movie, frames, &fields, &tool->err);
        tool_progress(tool, "convert", k + 1, frames->count);
    }
    field_arrays_free(&arrays);
    return added && (movie->count > 0 || frames_fail_empty(frames, &tool->err));
}

static bool prepare_frames(Tool *tool, const Results *results, Frames *frames, MovieFormat format)
{
    if (results_have(results, RESULT_CHECKPOINT))
        frames_take_topology(frames, results->path[RESULT_CHECKPOINT]);
    return format != MOVIE_DCD || dcd_choose_frames(frames, &tool->warnings, &tool->err);
}

static void note_lost_names(Tool *tool, const Results *results, const Frames *frames, const char *path)
{
    if (setting_member(setting_member(results->input, "system"), "topology") && !frames->system->names)
        md_fail(&tool->warnings, MD_BAD_INPUT,
                "%s lacks the atoms' names and may cut molecules, as no checkpoint lists the trajectory's particles; "
                "convert checkpoint.h5 instead",
                path);
}

static void note_what_data_lacks(Tool *tool, const Results *results, const Frames *frames, const char *path)
{
    if (setting_member(results->input, "bonds") && frames->system->bonded[MD_BONDS].count == 0)
        md_fail(&tool->warnings, MD_BAD_INPUT,
                "%s has no bonds, as no checkpoint lists the trajectory's particles; convert checkpoint.h5 instead",
                path);
    Contents contents;
    if (writer_find_contents(frames->system, frames->units, &contents, &tool->err) && !contents.knows_masses &&
        !has_water_sites(frames->system))
        md_fail(&tool->warnings, MD_BAD_INPUT,
                "%s has no Masses, as %s gives none and not every species has a standard one; give them in the input",
                path, frames->path);
}

static bool write_movie(Tool *tool, Frames *frames, const char *path)
{
    Movie movie;
    if (!movie_open(&movie, path, &tool->err))
        return false;
    if (!add_frames(tool, frames, &movie))
        return tool_end_output(tool, &movie.file, false);
    if (!movie_commit(&movie, frames, &tool->err))
        return false;
    if (movie.format == MOVIE_DCD && movie.is_uneven)
        md_fail(&tool->warnings, MD_BAD_INPUT,
                "the frames are not evenly spaced, so readers of %s will give them wrong times; .lammpstrj keeps the "
                "steps",
                path);
    tool_note(tool, "wrote %s: %lld frame(s) of %lld particles", path, (long long)movie.count,
              (long long)frames->system->count);
    return true;
}

bool command_convert(Tool *tool, const char *const *words)
{
    if (tool_given(tool, TAKES(WRAP)) && tool_given(tool, TAKES(UNWRAP)))
        return md_fail(&tool->err, MD_BAD_INPUT, "--wrap does not go with --unwrap");
    Results results;
    Frames frames = {0};
    Selection selection;
    MovieFormat format = MOVIE_XYZ;
    const bool done = results_open(&results, words[0], &tool->warnings, &tool->err) &&
                      movie_format(words[1], &format, &tool->err) && tool_spare_results(tool, &results, words[1]) &&
                      tool_select(tool, &results, 0, &selection) &&
                      frames_open(&frames, results_particles(&results), tool->options.structure, &selection,
                                  &tool->warnings, &tool->err) &&
                      prepare_frames(tool, &results, &frames, format) && write_movie(tool, &frames, words[1]);
    if (done && format == MOVIE_DATA)
        note_what_data_lacks(tool, &results, &frames, words[1]);
    if (done && format == MOVIE_COORDINATES)
        note_lost_names(tool, &results, &frames, words[1]);
    frames_close(&frames, &tool->warnings);
    results_close(&results);
    return done;
}

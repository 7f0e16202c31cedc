/* mdtool convert. */
#include "io/convert/movie.h"
#include "md/analysis/geometry.h"
#include "tools/mdtool/tool.h"

static bool add_frames(Tool *tool, Frames *frames, Movie *movie)
{
    /* A data file starts another run, so it takes the last frame and keeps molecules whole. */
    const bool is_data = movie->format == MOVIE_DATA;
    if (!is_data && !tool_given(tool, TAKES(UNWRAP)))
        frames->reader.has_images = false;
    const int64_t first = is_data && frames_read_last(frames) ? frames->count - 1 : 0;
    for (int64_t k = first; !ferror(movie->file.stream) && frames_read(frames, k); k++) {
        if (tool_given(tool, TAKES(WRAP)))
            md_wrap_positions(frames->system);
        if (!movie_add(movie, frames, frames->marks[k], &tool->err))
            return false;
        tool_progress(tool, "convert", k + 1, frames->count);
    }
    return movie->count > 0 || frames_fail_empty(frames, &tool->err);
}

static bool write_movie(Tool *tool, Frames *frames, const char *path)
{
    Movie movie;
    if (!movie_open(&movie, path, &tool->err))
        return false;
    if (!add_frames(tool, frames, &movie)) {
        atomic_file_abandon(&movie.file);
        return false;
    }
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
                      write_movie(tool, &frames, words[1]);
    if (done && format == MOVIE_DATA && setting_member(results.input, "bonds") &&
        frames.system->links[MD_BONDS].count == 0)
        md_fail(&tool->warnings, MD_BAD_INPUT, "%s has no bonds; `output.final = \"final.data\"` writes them",
                words[1]);
    frames_close(&frames, &tool->warnings);
    results_close(&results);
    return done;
}

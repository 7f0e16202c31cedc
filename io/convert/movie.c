#include "io/convert/movie.h"

#include <math.h>
#include <string.h>

#include "io/structure/coordinates_writer.h"
#include "io/text/words.h"

bool movie_format(const char *path, MovieFormat *format, MdError *err)
{
    static const char *const EXTENSIONS[MOVIE_COORDINATES] = {".xyz", ".data", ".lammpstrj", ".dcd"};
    const char *extension = strrchr(path, '.');
    for (*format = 0; extension && *format < MOVIE_COORDINATES; ++*format)
        if (text_same_letters(extension, EXTENSIONS[*format]))
            return true;
    return coordinates_format(path) ||
           md_fail(err, MD_BAD_INPUT,
                   "cannot tell the format of %s; end it in .xyz, .data, .lammpstrj, .dcd, .pdb, .gro or .rst7", path);
}

bool movie_open(Movie *movie, const char *path, MdError *err)
{
    *movie = (Movie){0};
    return movie_format(path, &movie->format, err) && atomic_file_open(&movie->file, path, err);
}

bool movie_add(Movie *movie, const Frames *frames, const FrameFields *fields, MdError *err)
{
    FILE *stream = movie->file.stream;
    const FrameMark mark = {.step = fields->step, .time = fields->time};
    movie->first = movie->count == 0 ? mark : movie->first;
    movie->second = movie->count <= 1 ? mark : movie->second;
    const double interval = movie->second.time - movie->first.time;
    movie->is_uneven |= fabs(mark.time - movie->first.time - (double)movie->count * interval) > 1e-3 * fabs(interval);
    movie->count++;
    switch (movie->format) {
    case MOVIE_XYZ:
        return xyz_write_frame(stream, frames->system, fields, frames->units, err);
    case MOVIE_DATA:
        return data_write(stream, frames->system, &frames->structure.types, frames->units, err);
    case MOVIE_COORDINATES:
        return coordinates_write(stream, coordinates_format(movie->file.path), frames->system, fields, frames->units,
                                 err);
    case MOVIE_LAMMPSTRJ:
        return lammpstrj_write_frame(stream, frames, fields, err);
    default:
        if (frames->system->count > INT32_MAX / 4)
            return md_fail(err, MD_BAD_INPUT, "DCD holds at most %d particles; choose another format", INT32_MAX / 4);
        if (movie->count > 1 && frames->system->count != movie->particles)
            return md_fail(err, MD_BAD_INPUT,
                           "DCD needs the same particles in every frame, and emitters add some; choose .xyz or "
                           ".lammpstrj, or later frames with --from");
        movie->particles = frames->system->count;
        if (movie->count == 1)
            dcd_write_header(stream, movie, frames);
        dcd_write_frame(stream, frames);
        return true;
    }
}

bool movie_commit(Movie *movie, const Frames *frames, MdError *err)
{
    if (movie->format == MOVIE_DCD && fseek(movie->file.stream, 0, SEEK_SET) == 0)
        dcd_write_header(movie->file.stream, movie, frames);
    return atomic_file_commit(&movie->file, err);
}

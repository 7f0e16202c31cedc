/* Writes frames in the formats that viewers read, chosen by the file's extension. */
#ifndef IO_CONVERT_MOVIE_H
#define IO_CONVERT_MOVIE_H

#include "io/convert/fields.h"
#include "io/text/atomic_file.h"

typedef enum { MOVIE_XYZ, MOVIE_DATA, MOVIE_LAMMPSTRJ, MOVIE_DCD, MOVIE_COORDINATES } MovieFormat;

typedef struct {
    MovieFormat format;
    AtomicFile file;
    int64_t count;
    FrameMark first, second;
    bool is_uneven;    /* In time, which a DCD file cannot tell. */
    int64_t particles; /* In each frame of a DCD file. */
} Movie;

bool movie_format(const char *path, MovieFormat *format, MdError *err);

/* After a successful open, call movie_commit or atomic_file_abandon. Data and coordinate files take one frame. */
bool movie_open(Movie *movie, const char *path, MdError *err);
bool movie_add(Movie *movie, const Frames *frames, const FrameFields *fields, MdError *err);
bool movie_commit(Movie *movie, const Frames *frames, MdError *err);

/* A DCD file has one interval between all its frames. This takes a minimiser's frames and an early last one out of the
 * list, and fails if the others, though even in steps, are uneven in time. */
bool dcd_choose_frames(Frames *frames, MdError *warnings, MdError *err);

/* The formats behind these. A DCD header is written first, and again once the frames are known. */
bool lammpstrj_write_frame(FILE *stream, const Frames *frames, const FrameFields *fields, MdError *err);
void dcd_write_header(FILE *stream, const Movie *movie, const Frames *frames);
void dcd_write_frame(FILE *stream, const Frames *frames);

#endif

/* Writes frames in the formats that viewers read, chosen by the file's extension. */
#ifndef IO_CONVERT_MOVIE_H
#define IO_CONVERT_MOVIE_H

#include "io/convert/frames.h"
#include "io/text/atomic_file.h"

typedef enum { MOVIE_XYZ, MOVIE_DATA, MOVIE_LAMMPSTRJ, MOVIE_DCD, MOVIE_FORMAT_COUNT } MovieFormat;

typedef struct {
    MovieFormat format;
    AtomicFile file;
    int64_t count;
    FrameMark first, second;
    bool is_uneven;    /* In time, which a DCD file cannot tell. */
    int64_t particles; /* In each frame of a DCD file. */
} Movie;

bool movie_format(const char *path, MovieFormat *format, MdError *err);

/* After a successful open, call movie_commit or atomic_file_abandon. A data file takes one frame. */
bool movie_open(Movie *movie, const char *path, MdError *err);
bool movie_add(Movie *movie, const Frames *frames, FrameMark mark, MdError *err);
bool movie_commit(Movie *movie, const Frames *frames, MdError *err);

/* The formats behind these. A DCD header is written first, and again once the frames are known. */
void lammpstrj_write_frame(FILE *stream, const Frames *frames, int64_t step);
void dcd_write_header(FILE *stream, const Movie *movie, const Frames *frames);
void dcd_write_frame(FILE *stream, const Frames *frames);

#endif

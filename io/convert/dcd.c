/* The DCD format as NAMD and LAMMPS write it: Fortran records, in Å, with a along x and b in the xy plane. */
#include <math.h>
#include <string.h>

#include "io/convert/movie.h"
#include "md/model/tensor.h"

/* Places among the twenty numbers of the header. */
enum { FRAME_COUNT, FIRST_STEP, STEPS_APART, LAST_STEP, TIME_STEP = 9, HAS_BOX, CHARMM_VERSION = 19, CONTROL_COUNT };

static const double PICOSECONDS_PER_AKMA = 0.04888821;
static const double PICOSECONDS[MD_UNITS_COUNT] = {
    [MD_UNITS_LJ] = 1, [MD_UNITS_REAL] = 1e-3, [MD_UNITS_METAL] = 1, [MD_UNITS_SI] = 1e12};

static void put_record(FILE *stream, const void *data, int32_t size)
{
    fwrite(&size, sizeof size, 1, stream);
    fwrite(data, size, 1, stream);
    fwrite(&size, sizeof size, 1, stream);
}

void dcd_write_header(FILE *stream, const Movie *movie, const Frames *frames)
{
    const int64_t apart = movie->second.step - movie->first.step, last = movie->first.step + apart * (movie->count - 1);
    /* Steps that pass 32 bits give way to a count of frames. */
    const bool counts_steps = apart > 0 && last <= INT32_MAX;
    const double interval = (movie->second.time - movie->first.time) * PICOSECONDS[frames->units];
    const float time_step = interval / PICOSECONDS_PER_AKMA / (counts_steps ? (double)apart : 1);
    struct {
        char magic[4];
        int32_t control[CONTROL_COUNT];
    } header = {{'C', 'O', 'R', 'D'},
                {[FRAME_COUNT] = movie->count,
                 [FIRST_STEP] = counts_steps ? movie->first.step : 0,
                 [STEPS_APART] = counts_steps ? apart : 1,
                 [LAST_STEP] = counts_steps ? last : movie->count - 1,
                 [HAS_BOX] = 1,
                 [CHARMM_VERSION] = 24}};
    memcpy(&header.control[TIME_STEP], &time_step, sizeof time_step);
    const struct {
        int32_t count;
        char line[80];
    } title = {1, "Written by mdtool"};
    put_record(stream, &header, sizeof header);
    put_record(stream, &title, sizeof title);
    put_record(stream, &(int32_t){frames->system->count}, sizeof(int32_t));
}

void dcd_write_frame(FILE *stream, const Frames *frames)
{
    const MdSystem *system = frames->system;
    const double scale = frames->units == MD_UNITS_SI ? 1e10 : 1;
    double edge[3][3], rotation[3][3];
    md_box_upright(&system->box, edge, rotation);
    const double b = hypot(edge[1][0], edge[1][1]), c = length3(edge[2]);
    const double cos_alpha = (edge[1][0] * edge[2][0] + edge[1][1] * edge[2][1]) / (b * c);
    const double cell[6] = {scale * edge[0][0], edge[1][0] / b, scale * b, edge[2][0] / c, cos_alpha, scale * c};
    put_record(stream, cell, sizeof cell);

    const int32_t size = system->count * sizeof(float);
    for (int axis = 0; axis < 3; axis++) {
        fwrite(&size, sizeof size, 1, stream);
        for (int64_t k = 0; k < system->count; k++) {
            double upright[3];
            rotate((const double(*)[3])rotation, system->position[k], scale, upright);
            fwrite_unlocked(&(float){upright[axis]}, sizeof(float), 1, stream);
        }
        fwrite(&size, sizeof size, 1, stream);
    }
}

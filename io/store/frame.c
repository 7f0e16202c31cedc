#include "io/store/frame.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "md/model/memory.h"
#include "md/model/tensor.h"

/* HDF5 cannot store a chunk of more than 4 GiB. */
enum { MOST_CHUNK_ROWS = 1 << 22 };

static const char FRAME[] = "a trajectory frame";

/* Further from zero than this many box lengths, single precision would blur the positions. */
static const double FAR_ORIGIN = 16;

static bool is_written(const MdModel *model, TrajectorySettings settings, Series series)
{
    if (series == SERIES_ID)
        return model->emission.count > 0;
    if (series == SERIES_ELECTRONS)
        return md_electron_cells(&model->electrons) > 0;
    const int field = h5md_series(series)->field;
    return field == 0 || (settings.fields & field && !(field == FIELD_IMAGE && settings.unwrap));
}

bool frame_has(const Frame *frame, Series series)
{
    return frame->layout[series].chunk_count > 0;
}

/* The engine's fields stand in the order of these series. */
static bool is_field(Series series)
{
    static_assert(SERIES_ID - SERIES_POSITION == MD_FRAME_FIELDS, "each field has a series");
    return series >= SERIES_POSITION && series < SERIES_ID;
}

bool frame_is_shared(Series series)
{
    return series >= SERIES_POSITION && series <= SERIES_ID;
}

double frame_bytes(const MdModel *model, TrajectorySettings settings, int sources)
{
    double bytes = is_written(model, settings, SERIES_ID) ? sizeof(int64_t) : 0, widest = bytes;
    for (int field = 0; field < MD_FRAME_FIELDS; field++)
        if (is_written(model, settings, SERIES_POSITION + field)) {
            bytes += (double)(sources * md_frame_row_bytes(field));
            widest = fmax(widest, (double)md_frame_row_bytes(field));
        }
    bytes += settings.member ? sources * (double)sizeof(MdGroupWord) / 32 : 0;
    const double root_rows = model->system.comm ? fmin((double)model->system.total, MOST_CHUNK_ROWS) : 0;
    return bytes * (double)model->system.count + root_rows * widest +
           (double)md_electron_cells(&model->electrons) * (double)(sizeof(float) + sources * sizeof(double));
}

static SeriesLayout lay_out(const Frame *frame, Series series)
{
    const int *grid = frame->model->electrons.grid;
    SeriesLayout layout = {.rank = 4, .shape = {1, grid[2], grid[1], grid[0]}};
    if (series != SERIES_ELECTRONS) {
        layout.rank = h5md_shape(series, 1, frame->count, layout.shape);
        layout.shape[3] = 1;
    }
    const hsize_t length = layout.shape[1], across = layout.shape[2] * layout.shape[3];
    const hsize_t most = series == SERIES_ELECTRONS ? (MOST_CHUNK_ROWS + across - 1) / across : MOST_CHUNK_ROWS;
    memcpy(layout.chunk, layout.shape, sizeof layout.chunk);
    layout.chunk_count = (int64_t)((length + most - 1) / most);
    layout.chunk[1] = (length + layout.chunk_count - 1) / layout.chunk_count;
    layout.chunk_bytes = layout.chunk[1] * across * H5Tget_size(h5md_type(series));
    return layout;
}

static bool is_member(const Frame *frame, int64_t particle)
{
    return !frame->settings.member || frame->settings.member[particle];
}

static void place_box(const MdBox *start, Placement *placement)
{
    double size = 0, distance = 0;
    for (int k = 0; k < 3; k++) {
        size = fmax(size, length3(start->edge[k]));
        distance = fmax(distance, fabs(start->origin[k]));
    }
    for (int k = 0; k < 3; k++) {
        placement->origin[k] = start->origin[k];
        placement->shift[k] = distance > FAR_ORIGIN * size ? start->origin[k] : 0;
    }
}

/* This rank's, with the padding and the room for a checksum. */
static int64_t rows_in_memory(const Frame *frame, Series series)
{
    const SeriesLayout *layout = &frame->layout[series];
    const int64_t elsewhere = frame_is_shared(series) ? frame->count - frame->own_count : 0;
    return layout->chunk_count * (int64_t)layout->chunk[1] - elsewhere + 1;
}

bool frame_allocate(Frame *frame, const MdModel *model, TrajectorySettings settings, MdError *err)
{
    *frame = (Frame){.model = model, .settings = settings};
    for (int64_t k = 0; k < model->system.count; k++)
        frame->own_count += is_member(frame, k);
    frame->count = frame->own_count;
    if (!md_comm_add(model->system.comm, &frame->count, 1, err))
        return false;
    if (frame->count == 0)
        return md_fail(err, MD_BAD_INPUT, "`output.trajectory.group` has no particles");

    place_box(&model->system.box, &frame->placement);
    MdFrameRequest *request = &frame->request;
    *request = (MdFrameRequest){.unwrap = settings.unwrap, .member = settings.member};
    memcpy(request->shift, frame->placement.shift, sizeof request->shift);
    store_prepare_thread();
    for (Series series = 0; series < SERIES_COUNT; series++) {
        if (!is_written(model, settings, series))
            continue;
        const SeriesLayout layout = frame->layout[series] = lay_out(frame, series);
        const int64_t rows = rows_in_memory(frame, series);
        if (is_field(series)) {
            request->scale[series - SERIES_POSITION] =
                series == SERIES_IMAGE ? 1 : h5md_unit(model->units, series).scale;
            request->spare_rows = rows - frame->own_count;
        } else if (!(frame->row[series] = md_allocate(rows, layout.chunk_bytes / layout.chunk[1], FRAME, err))) {
            return false;
        }
    }
    return true;
}

void frame_free(Frame *frame)
{
    for (Series series = 0; series < SERIES_COUNT; series++)
        if (!is_field(series))
            free(frame->row[series]);
    *frame = (Frame){0};
}

static void park_particle(Frame *frame, int64_t particle, int64_t row)
{
    /* Images are as wide as floats. */
    for (Series series = SERIES_IMAGE; series < SERIES_ID; series++) {
        const size_t size = h5md_series(series)->width * sizeof(float);
        if (frame->row[series])
            memset((char *)frame->row[series] + row * size, 0, size);
    }
    const Placement *placement = &frame->placement;
    double shifted[3], stored[3];
    for (int axis = 0; axis < 3; axis++)
        shifted[axis] = frame->model->system.position[particle][axis] - placement->shift[axis];
    rotate(placement->rotation, shifted, h5md_unit(frame->model->units, SERIES_POSITION).scale, stored);
    float(*position)[3] = frame->row[SERIES_POSITION];
    for (int axis = 0; position && axis < 3; axis++)
        position[row][axis] = (float)stored[axis];
}

/* Marks the model's particles from `first` on as absent, at rest at their emitter. */
static void park_from(Frame *frame, int64_t first)
{
    const MdSystem *system = &frame->model->system;
    int64_t *id = frame->row[SERIES_ID];
    for (int64_t k = 0, row = 0; id && k < system->count; k++) {
        if (!is_member(frame, k))
            continue;
        if (k >= first)
            park_particle(frame, k, row);
        id[row++] = k < first ? system->id[k] : ABSENT_ID;
    }
}

void frame_fill(Frame *frame, MdFrame *source)
{
    place_box(&frame->model->system.box, &frame->placement);
    memcpy(frame->placement.rotation, source->rotation, sizeof source->rotation);
    memcpy(frame->row + SERIES_POSITION, source->field, sizeof source->field);
    *(int64_t *)frame->row[SERIES_STEP] = source->step;
    *(double *)frame->row[SERIES_TIME] = source->time;
    double *edges = frame->row[SERIES_EDGES];
    for (int k = 0; k < 9; k++)
        edges[k] = source->edge[k / 3][k % 3] * h5md_unit(frame->model->units, SERIES_EDGES).scale;

    float *electrons = frame->row[SERIES_ELECTRONS];
    const int64_t cells = md_electron_cells(&frame->model->electrons);
    for (int64_t cell = 0; cell < cells; cell++)
        electrons[cell] = (float)source->electron_temperature[cell];
    park_from(frame, source->present);
}

void *frame_fill_absent(Frame *frame, MdError *err)
{
    const int64_t rows = rows_in_memory(frame, SERIES_ID);
    size_t start[MD_FRAME_FIELDS + 1] = {0};
    for (int field = 0; field < MD_FRAME_FIELDS; field++)
        start[field + 1] = start[field] + frame_has(frame, SERIES_POSITION + field) * md_frame_row_bytes(field);
    char *memory = md_allocate(rows, start[MD_FRAME_FIELDS], FRAME, err);
    if (!memory)
        return NULL;
    for (int field = 0; field < MD_FRAME_FIELDS; field++)
        frame->row[SERIES_POSITION + field] = start[field + 1] > start[field] ? memory + rows * start[field] : NULL;
    park_from(frame, 0);
    return memory;
}

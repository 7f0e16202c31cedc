/* Reads a frame: the back end fills its rows, and on several ranks they then go to the holders of their particles. */
#include "md/observe/frame.h"

#include <inttypes.h>
#include <stdlib.h>

#include "md/driver/simulation.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"

static const char FRAME[] = "a trajectory frame";

/* A system has only so much memory to pin, and a larger frame waits for the disk, not for its copy. */
static const size_t MOST_PINNED_BYTES = (size_t)256 << 20;

void md_frame_free(MdFrame *frame)
{
    free(frame->memory);
    free(frame->group);
    free(frame->electron_temperature);
    *frame = (MdFrame){0};
}

static MdGroupWord *index_group(const uint8_t *member, int64_t count, MdError *err)
{
    MdGroupWord *group = md_allocate(group_words(count), sizeof *group, FRAME, err);
    uint32_t rows = 0;
    for (int64_t k = 0; group && k <= count; k++) {
        if (k % 32 == 0)
            group[k / 32].first_row = rows;
        if (k < count && member[k]) {
            group[k / 32].members |= 1U << k % 32;
            rows++;
        }
    }
    return group;
}

/* Of all fields together. */
static size_t frame_row_bytes(const MdFrameRequest *request)
{
    size_t bytes = 0;
    for (int field = 0; field < MD_FRAME_FIELDS; field++)
        bytes += request->scale[field] != 0 ? md_frame_row_bytes(field) : 0;
    return bytes;
}

static void divide_among_fields(const MdFrameRequest *request, char *memory, int64_t rows, void **fields)
{
    for (int field = 0; field < MD_FRAME_FIELDS; field++) {
        fields[field] = request->scale[field] != 0 ? memory : NULL;
        memory += fields[field] ? rows * md_frame_row_bytes(field) : 0;
    }
}

static bool allocate_frame(MdSimulation *sim, const MdFrameRequest *request, MdFrame *frame, MdError *err)
{
    const int64_t count = sim->model->system.count, cells = md_electron_cells(&sim->model->electrons);
    if ((request->member && !(frame->group = index_group(request->member, count, err))) ||
        (cells > 0 && !(frame->electron_temperature = md_allocate(cells, sizeof(double), FRAME, err))))
        return false;
    const int64_t rows = members_before(frame->group, (uint32_t)count) + request->spare_rows;
    const size_t bytes = rows * frame_row_bytes(request);
    Backend *backend = sim->backend;
    const bool pins = backend->ops->pinned_memory && !sim->domain && bytes <= MOST_PINNED_BYTES;
    char *memory = pins ? backend->ops->pinned_memory(backend, bytes) : NULL;
    if (!memory && !(memory = frame->memory = md_allocate((int64_t)bytes, 1, FRAME, err)))
        return false;
    divide_among_fields(request, memory, rows, frame->field);
    return frame->is_allocated = true;
}

static void describe_frame(const MdSimulation *sim, MdFrame *frame)
{
    frame->step = sim->progress.step;
    frame->time = sim->progress.time;
    frame->present = sim->count;
    memcpy(frame->rotation, sim->rotation, sizeof frame->rotation);
    for (int k = 0; k < 9; k++)
        frame->edge[k / 3][k % 3] = sim->control.baths.edge[k / 3][k % 3] * sim->scales.length;
}

/* All but where the rows go. */
static FrameJob job_for(const MdSimulation *sim, const MdFrameRequest *request, const MdFrame *frame)
{
    FrameJob job = {.is_at_rest = sim->fire.dt > 0};
    double origin[3];
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] = sim->frame.origin[axis] - request->shift[axis];
        job.quantum[axis] = sim->control.quantum[axis];
        job.wraps[axis] = !request->unwrap && sim->frame.boundary[axis] == MD_PERIODIC;
    }
    rotate(sim->rotation, origin, 1, job.origin);
    memcpy(job.edge, frame->edge, sizeof job.edge);
    memcpy(job.scale, request->scale, sizeof job.scale);
    job.scale[MD_FRAME_VELOCITY] *= sim->scales.speed;
    job.scale[MD_FRAME_FORCE] *= sim->scales.force;
    job.scale[MD_FRAME_ENERGY] *= sim->scales.energy;
    job.scale[MD_FRAME_STRESS] *= sim->scales.energy * md_units(sim->model->units)->pressure_per_work;
    return job;
}

/* Each row begins with its particle, as md_holder_of_row expects. */
static bool read_slot_rows(MdSimulation *sim, const MdFrameRequest *request, FrameJob job, MdRows *rows, MdError *err)
{
    job.rows = sim->domain->subdomain.owned;
    *rows = (MdRows){.count = job.rows, .row_bytes = sizeof(uint32_t) + frame_row_bytes(request)};
    uint32_t *particle = md_allocate(rows->count, rows->row_bytes, FRAME, err);
    char *next = rows->data = particle ? md_allocate(rows->count, rows->row_bytes, FRAME, err) : NULL;
    if (next) {
        job.column[FRAME_PARTICLE] = particle;
        divide_among_fields(request, (char *)(particle + job.rows), job.rows, job.column);
        sim->backend->ops->read_frame(sim->backend, sim->progress.step, &job);
    }
    for (int slot = 0; next && slot < job.rows; slot++) {
        next = mempcpy(next, &particle[slot], sizeof *particle);
        for (int field = 0; field < MD_FRAME_FIELDS; field++)
            if (job.column[field])
                next = mempcpy(next, (char *)job.column[field] + slot * column_bytes(field), column_bytes(field));
    }
    free(particle);
    return rows->data;
}

static bool read_from_ranks(MdSimulation *sim, const MdFrameRequest *request, const FrameJob *job, MdFrame *frame,
                            MdError *err)
{
    const MdSystem *system = &sim->model->system;
    MdRows rows;
    const bool arrived = read_slot_rows(sim, request, *job, &rows, err) && await_ranks(sim, err) &&
                         md_comm_route(system->comm, &rows, md_holder_of_row, system, err);
    for (int64_t k = 0; arrived && k < rows.count; k++) {
        const char *next = (char *)rows.data + k * rows.row_bytes;
        const int row = row_in_group(frame->group, *(const uint32_t *)next - (uint32_t)system->first);
        next += sizeof(uint32_t);
        for (int field = 0; row >= 0 && field < MD_FRAME_FIELDS; field++)
            if (frame->field[field]) {
                memcpy((char *)frame->field[field] + row * column_bytes(field), next, column_bytes(field));
                next += column_bytes(field);
            }
    }
    free(rows.data);
    return arrived;
}

/* They are in the user's units and frame. */
static void put_held_velocities(const MdSimulation *sim, double scale, const MdFrame *frame)
{
    const double(*held)[3] = sim->held.arrays[0].data;
    float(*velocity)[3] = frame->field[MD_FRAME_VELOCITY];
    for (uint32_t k = 0; k < sim->held.arrays[0].rows; k++) {
        const int row = row_in_group(frame->group, k);
        double upright[3];
        rotate(sim->rotation, held[k], scale, upright);
        for (int axis = 0; row >= 0 && axis < 3; axis++)
            velocity[row][axis] = (float)upright[axis];
    }
}

static bool check_finite(const MdSimulation *sim, const MdFrame *frame, MdError *err)
{
    static const char *const NAMES[MD_FRAME_FIELDS] = {[MD_FRAME_POSITION] = "position",
                                                       [MD_FRAME_VELOCITY] = "velocity",
                                                       [MD_FRAME_FORCE] = "force",
                                                       [MD_FRAME_ENERGY] = "energy",
                                                       [MD_FRAME_STRESS] = "stress"};
    for (int field = 0; field < MD_FRAME_FIELDS; field++) {
        const float *next = NAMES[field] ? frame->field[field] : NULL;
        for (int k = 0; next && k < sim->count; k++)
            for (size_t left = row_in_group(frame->group, k) < 0 ? 0 : column_bytes(field) / sizeof *next; left > 0;
                 left--)
                if (!isfinite(*next++))
                    return md_fail(err, MD_FAILURE,
                                   "step %" PRId64 ": the %s of particle %" PRId64 " is not finite; try a smaller `dt`",
                                   frame->step, NAMES[field], sim->model->system.id[k]);
    }
    return true;
}

static void read_electrons(MdSimulation *sim, double *temperature)
{
    const ArrayTable *table = &sim->setup.arrays;
    const ArrayId id = find_array(table, MD_ELECTRON_TEMPERATURE);
    sim->backend->ops->read_array(sim->backend, twin_at(table, id, sim->progress.step), used_bytes(&table->spec[id], 0),
                                  temperature);
}

bool md_read_frame(MdSimulation *simulation, const MdFrameRequest *request, MdFrame *frame, MdError *err)
{
    MdSimulation *sim = simulation;
    if ((!frame->is_allocated && !allocate_frame(sim, request, frame, err)) ||
        !ensure_forces(sim, frame->field[MD_FRAME_ENERGY] || frame->field[MD_FRAME_STRESS], err))
        return false;
    describe_frame(sim, frame);
    if (frame->electron_temperature)
        read_electrons(sim, frame->electron_temperature);

    FrameJob job = job_for(sim, request, frame);
    bool is_known_finite = false;
    if (!sim->domain) {
        memcpy(job.column, frame->field, sizeof frame->field);
        job.group = frame->group;
        job.rows = members_before(frame->group, sim->count);
        is_known_finite = sim->backend->ops->read_frame(sim->backend, frame->step, &job);
    }
    if (!(sim->domain ? read_from_ranks(sim, request, &job, frame, err) : await_ranks(sim, err)))
        return false;
    if (job.is_at_rest && sim->held.array_count > 0 && frame->field[MD_FRAME_VELOCITY]) {
        put_held_velocities(sim, request->scale[MD_FRAME_VELOCITY], frame);
        is_known_finite = false;
    }
    return is_known_finite || check_finite(sim, frame, err);
}

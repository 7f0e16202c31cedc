#include "io/output/profile.h"

#include <stdlib.h>
#include <string.h>

#include "md/model/memory.h"
#include "md/model/tensor.h"

const char *const PROFILE_COLUMN[PROFILE_COLUMNS] = {"position", "number", "density", "temperature", "vx", "vy", "vz"};

/* Names in a checkpoint. */
static const char SUMS[] = "profile_sums", SAMPLING[] = "profile_sampling";

enum { NUMBERS_IN_BIN = sizeof(MdBin) / sizeof(double) };

static int bin_count(const ProfileAverage *average)
{
    return average->input->model.profile.bins;
}

bool profile_start(ProfileAverage *average, const Input *input, MdError *err)
{
    *average = (ProfileAverage){input, .last_sample = -1};
    return bin_count(average) == 0 ||
           ((average->sums = md_allocate(bin_count(average), sizeof(MdBin), "a profile", err)) &&
            (average->sample = md_allocate(bin_count(average), sizeof(MdBin), "a profile", err)));
}

void profile_free(ProfileAverage *average)
{
    free(average->sums);
    free(average->sample);
    *average = (ProfileAverage){0};
}

void profile_clear(ProfileAverage *average)
{
    memset(average->sums, 0, bin_count(average) * sizeof *average->sums);
}

bool profile_has_rows(const ProfileAverage *average, int64_t step)
{
    const int64_t every = average->input->output.profile_every, rows_before = (step - 1) / every * every;
    return average->last_sample == step || average->last_sample > rows_before;
}

void profile_add(ProfileAverage *average, int64_t step, const MdBin *sample)
{
    if (!profile_has_rows(average, step))
        profile_clear(average);
    for (int k = 0; k < bin_count(average) * NUMBERS_IN_BIN; k++)
        ((double *)average->sums)[k] += ((const double *)sample)[k];
    average->last_sample = step;
}

void profile_fill_row(const ProfileAverage *average, int bin, double row[PROFILE_COLUMNS])
{
    const MdUnits *units = md_units(average->input->model.units);
    const MdBin *sum = &average->sums[bin];
    double *flow = &row[4];
    for (int axis = 0; axis < 3; axis++)
        flow[axis] = sum->mobile_mass > 0 ? sum->momentum[axis] / sum->mobile_mass : 0;
    const double twice_heat = sum->twice_kinetic - dot3(flow, sum->momentum) * units->energy_per_mv2;
    /* The flow takes as many degrees of freedom as one particle has. */
    const double dof = sum->count > 0 ? sum->dof * (1 - 1 / sum->count) : 0;
    row[0] = sum->centre / sum->samples;
    row[1] = sum->count / sum->volume;
    row[2] = sum->mass / sum->volume * units->density_per_mass;
    row[3] = dof > 0 && twice_heat > 0 ? twice_heat / (dof * units->boltzmann) : 0;
}

static MdArray stored_as(const char *name, MdNumberType type, int width, int64_t rows, const void *data)
{
    MdArray array = {"", type, width, false, rows, (void *)data};
    snprintf(array.name, sizeof array.name, "%s", name);
    return array;
}

bool profile_store(const ProfileAverage *average, MdState *state, MdError *err)
{
    const int64_t sampling[2] = {average->last_sample, average->input->model.profile.axis};
    return !average->sums ||
           (md_state_put_array(state, stored_as(SUMS, MD_DOUBLE, NUMBERS_IN_BIN, bin_count(average), average->sums),
                               err) &&
            md_state_put_array(state, stored_as(SAMPLING, MD_INT64, 2, 1, sampling), err));
}

void profile_restore(ProfileAverage *average, const MdState *state)
{
    const MdArray *sums = md_state_array(state, SUMS), *sampling = md_state_array(state, SAMPLING);
    if (!average->sums || !sums || !sampling || sums->type != MD_DOUBLE || sums->width != NUMBERS_IN_BIN ||
        sums->rows != bin_count(average) || sampling->type != MD_INT64 || sampling->width * sampling->rows != 2 ||
        ((const int64_t *)sampling->data)[1] != average->input->model.profile.axis)
        return;
    memcpy(average->sums, sums->data, bin_count(average) * sizeof *average->sums);
    average->last_sample = *(const int64_t *)sampling->data;
    average->is_continued = true;
}

bool profile_is_new(const ProfileAverage *average)
{
    return average->sums && !average->is_continued;
}

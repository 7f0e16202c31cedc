/* The mean squared displacement at lag m is <x(k)^2 + x(k+m)^2> - 2 <x(k) x(k+m)>: a running sum and an FFT. */
#include "md/analysis/correlation.h"

#include <fftw3.h>
#include <limits.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "md/model/memory.h"
#include "md/model/transform_size.h"

typedef struct {
    MdCorrelation kind;
    int components;
    int64_t length, padded; /* Padding keeps the end of a series from meeting its start. */
    int64_t stride;         /* Room for a transform in place, rounded so that all are aligned alike. */
    fftw_plan forward, backward;
} Transform;

static void correlate_one(const Transform *transform, double *series, double *room)
{
    const int64_t length = transform->length, stride = transform->stride;
    const bool displacement = transform->kind == MD_SQUARED_DISPLACEMENT;
    double *signal = room, *power = room + stride, *squares = room + 2 * stride, ends = 0;
    memset(power, 0, 2 * stride * sizeof *room);
    for (int component = 0; component < transform->components; component++) {
        /* Displacements ignore an offset, and a large one would cost digits. */
        const double *x = series + component * length, offset = displacement ? x[length / 2] : 0;
        for (int64_t k = 0; k < length; k++) {
            signal[k] = x[k] - offset;
            squares[k] += signal[k] * signal[k];
            ends += 2 * signal[k] * signal[k];
        }
        memset(signal + length, 0, (stride - length) * sizeof *signal);
        fftw_execute_dft_r2c(transform->forward, signal, (fftw_complex *)signal);
        for (int64_t k = 0; k <= transform->padded; k += 2)
            power[k] += signal[k] * signal[k] + signal[k + 1] * signal[k + 1];
    }
    fftw_execute_dft_c2r(transform->backward, (fftw_complex *)power, power);
    for (int64_t lag = 0; lag < length; lag++) {
        const double products = power[lag] / (double)transform->padded;
        series[lag] = (!displacement ? products : lag > 0 ? fmax(0, ends - 2 * products) : 0) / (double)(length - lag);
        ends -= squares[lag] + squares[length - 1 - lag];
    }
}

bool md_correlate(MdCorrelation kind, double *values, int64_t count, int components, int64_t length, MdError *err)
{
    if (length > INT_MAX / 4)
        return md_fail(err, MD_BAD_INPUT, "%lld samples are too many to correlate; take fewer", (long long)length);
    Transform transform = {.kind = kind, .components = components, .length = length};
    transform.padded = 2 * md_smooth_size(length, 5);
    transform.stride = (transform.padded / 8 + 2) * 8;
    const int threads = count < omp_get_max_threads() ? (int)count : omp_get_max_threads();
    double *room = md_allocate(3 * transform.stride * threads, sizeof *room, "a correlation", err);
    if (!room)
        return false;
    transform.forward = fftw_plan_dft_r2c_1d((int)transform.padded, room, (fftw_complex *)room, FFTW_ESTIMATE);
    transform.backward = fftw_plan_dft_c2r_1d((int)transform.padded, (fftw_complex *)room, room, FFTW_ESTIMATE);
#pragma omp parallel for num_threads(threads) schedule(dynamic, 16)
    for (int64_t k = 0; k < count; k++)
        correlate_one(&transform, values + k * components * length, room + 3 * transform.stride * omp_get_thread_num());
    fftw_destroy_plan(transform.forward);
    fftw_destroy_plan(transform.backward);
    free(room);
    return true;
}

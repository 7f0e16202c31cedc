#include "md/analysis/series.h"

#include <math.h>
#include <stddef.h>

MdEstimate md_series_estimate(const double *values, int64_t count)
{
    MdAverage average = {0};
    for (int64_t k = 0; k < count; k++)
        md_average_add(&average, values[k]);
    return md_average_estimate(&average);
}

/* A transient inflates the first half's own error enough to hide behind, so the second's stands for both. */
static bool halves_agree(const double *values, int64_t count, double tolerance)
{
    static const double STANDARD_ERRORS = 4;
    const int64_t half = count / 2;
    if (half < 2)
        return true;
    const MdEstimate early = md_series_estimate(values, half), late = md_series_estimate(values + half, count - half);
    return fabs(early.mean - late.mean) <= STANDARD_ERRORS * M_SQRT2 * late.error + tolerance * fabs(late.mean);
}

bool md_series_is_settled(const double *values, int64_t count)
{
    return halves_agree(values, count, 1e-6);
}

bool md_series_drifts(const double *values, int64_t count)
{
    return !halves_agree(values, count, 0.01);
}

/* White's marginal standard error rule, on the means of batches, in which a weak transient stands out of the noise. A
 * gain that chance explains is not worth the samples. */
int64_t md_series_transient(const double *values, int64_t count)
{
    enum { BATCHES = 64 };
    const int64_t batches = count < BATCHES ? count : BATCHES;
    double sum = 0, squares = 0, least = INFINITY;
    int64_t best = 0;
    for (int64_t batch = batches - 1; batch >= 0; batch--) {
        const int64_t first = count * batch / batches, end = count * (batch + 1) / batches;
        const double value = md_series_estimate(values + first, end - first).mean - values[count - 1];
        const double kept = (double)(batches - batch);
        sum += value;
        squares += value * value;
        const double variance = (squares - sum * sum / kept) / (kept * kept);
        if (batch <= batches / 2 && variance <= least * (1 + 1 / sqrt(kept))) {
            least = fmin(least, variance);
            best = first;
        }
    }
    return best;
}

double md_series_interpolate(const double *x, const double *y, int64_t count, double place)
{
    int64_t low = 0, high = count - 1;
    while (high - low > 1) {
        const int64_t middle = (low + high) / 2;
        *(x[middle] < place ? &low : &high) = middle;
    }
    return x[high] > x[low] ? y[low] + (y[high] - y[low]) * (place - x[low]) / (x[high] - x[low]) : y[low];
}

double md_series_slope(const double *x, const double *y, MdWindow window)
{
    double mean = 0, covariance = 0, variance = 0;
    for (int64_t k = window.first; k <= window.last; k++)
        mean += x ? x[k] : (double)k;
    mean /= (double)(window.last - window.first + 1);
    for (int64_t k = window.first; k <= window.last; k++) {
        const double dx = (x ? x[k] : (double)k) - mean;
        covariance += dx * (y[k] - y[window.first]);
        variance += dx * dx;
    }
    return covariance / variance;
}

MdWindow md_series_even_stretch(const double *time, int64_t count)
{
    static const double TOLERANCE = 1e-5;
    MdWindow best = {0}, current = {0};
    for (int64_t k = 1; k < count; k++) {
        const double gap = time[k] - time[k - 1], expected = time[current.first + 1] - time[current.first];
        if (!(gap > 0))
            current.first = k;
        else if (fabs(gap - expected) > TOLERANCE * gap)
            current.first = k - 1;
        current.last = k;
        if (current.last - current.first >= best.last - best.first)
            best = current;
    }
    return best;
}

void md_series_integrate(const double *values, int64_t count, double interval, double *integral)
{
    for (int64_t k = 0; k < count; k++)
        integral[k] = k == 0 ? 0 : integral[k - 1] + interval * (values[k - 1] + values[k]) / 2;
}

double md_series_transport(MdCorrelation kind, const double *correlation, double interval, MdWindow window)
{
    if (kind == MD_SQUARED_DISPLACEMENT)
        return md_series_slope(NULL, correlation, window) / (2 * interval);
    double integral = 0, sum = 0;
    for (int64_t k = 1; k <= window.last; k++) {
        integral += interval * (correlation[k - 1] + correlation[k]) / 2;
        sum += k >= window.first ? integral : 0;
    }
    return sum / (double)(window.last - window.first + 1);
}

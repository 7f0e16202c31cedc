#include "md/analysis/gradient.h"

#include <math.h>

typedef enum { BIN_EMPTY, BIN_FROZEN, BIN_COLD, BIN_BETWEEN, BIN_HOT } BinKind;

/* The mean over the particles, which vacuum does not lower. */
static double bulk_number(const MdHeatProfile *profile)
{
    double sum = 0, squares = 0;
    for (int bin = 0; bin < profile->bins; bin++) {
        sum += profile->number[bin];
        squares += profile->number[bin] * profile->number[bin];
    }
    return squares / sum;
}

static BinKind kind_of(const MdHeatProfile *profile, double bulk, int place)
{
    static const double SPARSE = 0.1, FROZEN = 0.25, BATH_SHARE = 0.15;
    const int bin = (place + profile->bins) % profile->bins;
    const double share = (profile->temperature[bin] - profile->cold) / (profile->hot - profile->cold);
    if (!(profile->number[bin] > SPARSE * bulk))
        return BIN_EMPTY;
    if (profile->temperature[bin] <= FROZEN * profile->cold)
        return BIN_FROZEN;
    return share < BATH_SHARE ? BIN_COLD : share > 1 - BATH_SHARE ? BIN_HOT : BIN_BETWEEN;
}

/* Whether a face, frozen particles or a vacuum stop the heat. A bin beside a frozen one may be partly frozen, and so
 * pass for a cold one. */
static bool is_blocked(const MdHeatProfile *profile, double bulk, int from, int to)
{
    static const double VACUUM_SPACINGS = 2;
    if (!profile->is_periodic && from / profile->bins != to / profile->bins)
        return true;
    int empty = 0;
    for (int place = from - 1; place <= to + 1; place++) {
        const BinKind kind = kind_of(profile, bulk, place);
        empty = kind == BIN_EMPTY && place > from && place < to ? empty + 1 : 0;
        if (kind == BIN_FROZEN || empty * profile->width * cbrt(bulk) > VACUUM_SPACINGS)
            return true;
    }
    return false;
}

int md_find_gradients(const MdHeatProfile *profile, MdWindow stretches[MD_MOST_GRADIENTS])
{
    enum { FEWEST_BINS = 3 };
    const double bulk = bulk_number(profile);
    int start = 0, count = 0;
    while (start < profile->bins && kind_of(profile, bulk, start) != BIN_HOT)
        start++;
    for (int place = start + 1, bath = start; start < profile->bins && place <= start + profile->bins; place++) {
        const BinKind kind = kind_of(profile, bulk, place);
        if (kind != BIN_HOT && kind != BIN_COLD)
            continue;
        if (kind != kind_of(profile, bulk, bath) && !is_blocked(profile, bulk, bath, place)) {
            const MdWindow stretch = {bath + 2, place - 2};
            int filled = 0;
            for (int inner = (int)stretch.first; inner <= stretch.last; inner++)
                filled += kind_of(profile, bulk, inner) == BIN_BETWEEN;
            if (filled < FEWEST_BINS || count == MD_MOST_GRADIENTS)
                return 0;
            stretches[count++] = stretch;
        }
        bath = place;
    }
    return count;
}

MdLine md_fit_stretch(const MdHeatProfile *profile, MdWindow stretch, const double *values)
{
    MdLine line = {0};
    double weights = 0, xx = 0, xy = 0, yy = 0;
    for (int64_t place = stretch.first; place <= stretch.last; place++) {
        const double weight = profile->number[place % profile->bins];
        weights += weight;
        line.centre += weight * (double)place;
        line.value += weight * values[place % profile->bins];
    }
    line.centre /= weights;
    line.value /= weights;
    for (int64_t place = stretch.first; place <= stretch.last; place++) {
        const double weight = profile->number[place % profile->bins];
        const double x = (double)place - line.centre, y = values[place % profile->bins] - line.value;
        xx += weight * x * x;
        xy += weight * x * y;
        yy += weight * y * y;
    }
    line.slope = xy / xx;
    line.scatter = sqrt(fmax(0, yy - line.slope * xy) / weights);
    return line;
}

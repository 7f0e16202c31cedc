#include "io/report/chart.h"

#include <math.h>
#include <string.h>

#include "io/report/markup.h"

enum { WIDTH = 600, HEIGHT = 360, LEFT = 84, RIGHT = 576, TOP = 62, BOTTOM = 310, TICKS = 6, LETTER_WIDTH = 7 };

static const char CLOSE_LINE[] = "\"/>\n";

/* On a logarithmic axis, these are exponents. */
typedef struct {
    double low, high, tick;
    double start, end; /* In pixels. */
    bool logarithmic;
} Axis;

static double along(const Axis *axis, double value)
{
    return axis->logarithmic ? log10(value) : value;
}

static double pixel(const Axis *axis, double place)
{
    return axis->start + (place - axis->low) / (axis->high - axis->low) * (axis->end - axis->start);
}

static void cover(Axis *axis, const double *values, int64_t count)
{
    for (int64_t k = 0; k < count; k++) {
        const double place = along(axis, values[k]);
        if (isfinite(place)) {
            axis->low = fmin(axis->low, place);
            axis->high = fmax(axis->high, place);
        }
    }
}

static void choose_ticks(Axis *axis, double margin)
{
    if (!isfinite(axis->high - axis->low))
        axis->low = axis->high = 0;
    const double size = fmax(fabs(axis->low), fabs(axis->high)), span = axis->high - axis->low;
    const double pad = size < 1e-300 ? 1 : span <= 1e-10 * size ? 0.01 * size : margin * span;
    axis->low -= pad;
    axis->high += pad;
    const double rough = (axis->high - axis->low) / TICKS, decade = pow(10, floor(log10(rough)));
    axis->tick = decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : rough > decade ? 2 : 1);
    if (axis->logarithmic && axis->high - axis->low > 2)
        axis->tick = ceil(axis->tick);
}

static void put_ticks(FILE *out, const Axis *axis, bool horizontal)
{
    const double size = fmax(fabs(axis->low), fabs(axis->high)), first = ceil(axis->low / axis->tick - 1e-9);
    const int digits = (int)fmax(6, ceil(log10(size / axis->tick)) + 1);
    for (int k = 0; k <= TICKS && (first + k - 1e-9) * axis->tick <= axis->high; k++) {
        const double place = (first + k) * axis->tick + 0.0, at = pixel(axis, place);
        if (horizontal)
            fprintf(out,
                    "<path d=\"M%.1f %dV%d\" stroke=\"#e4e7eb\"/><text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">", at,
                    TOP, BOTTOM, at, BOTTOM + 18);
        else
            fprintf(out, "<path d=\"M%d %.1fH%d\" stroke=\"#e4e7eb\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">",
                    LEFT, at, RIGHT, LEFT - 6, at + 4);
        fprintf(out, "%.*g</text>\n", axis->logarithmic ? 4 : digits, axis->logarithmic ? pow(10, place) : place);
    }
}

static void put_label(FILE *out, int x, int y, int angle, const char *name, const char *unit)
{
    fprintf(out, "<text transform=\"translate(%d %d) rotate(%d)\" text-anchor=\"middle\" font-size=\"13\">", x, y,
            angle);
    markup_put_text(out, name);
    if (*unit)
        fprintf(out, " (%s)", unit);
    fputs("</text>\n", out);
}

static void open_line(FILE *out, int curve)
{
    fprintf(out, "<polyline fill=\"none\" stroke=\"#%06x\" stroke-width=\"1.5\" stroke-linejoin=\"round\" points=\"",
            markup_colour(curve));
}

/* Of the points in one column of pixels only the lowest and highest are drawn: a long run stays small, with its spikes.
 */
static void put_curve(FILE *out, const Chart *chart, int curve, const Axis *x, const Axis *y)
{
    const double *values = chart->curves[curve].values;
    bool is_open = false;
    for (int64_t row = 0, end; row < chart->rows; row = end) {
        const double column = floor(pixel(x, along(x, chart->x[row])));
        int64_t lowest = row, highest = row;
        for (end = row + 1; end < chart->rows && floor(pixel(x, along(x, chart->x[end]))) == column; end++) {
            lowest = values[end] < values[lowest] ? end : lowest;
            highest = values[end] > values[highest] ? end : highest;
        }
        const int64_t drawn[2] = {lowest < highest ? lowest : highest, lowest < highest ? highest : lowest};
        for (int k = 0; k < 1 + (lowest != highest); k++) {
            const double across = pixel(x, along(x, chart->x[drawn[k]])), up = pixel(y, along(y, values[drawn[k]]));
            const bool exists = isfinite(across) && isfinite(up);
            if (exists && !is_open)
                open_line(out, curve);
            if (exists)
                fprintf(out, "%.1f,%.1f ", across, up);
            else if (is_open)
                fputs(CLOSE_LINE, out);
            is_open = exists;
        }
    }
    fputs(is_open ? CLOSE_LINE : "", out);
}

static void put_points(FILE *out, const Chart *chart, int curve, const Axis *x, const Axis *y)
{
    const double *values = chart->curves[curve].values, *errors = chart->errors[curve].values;
    fprintf(out, "<g fill=\"#%06x\" stroke=\"#%06x\">\n", markup_colour(curve), markup_colour(curve));
    for (int64_t row = 0; row < chart->rows; row++) {
        const double across = pixel(x, chart->x[row]);
        if (!isfinite(across) || !isfinite(values[row]))
            continue;
        fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\"/>", across, pixel(y, values[row]));
        if (errors[row] > 0)
            fprintf(out, "<path d=\"M%.1f %.1fh6h-3V%.1fh-3h6\" fill=\"none\"/>", across - 3,
                    pixel(y, values[row] - errors[row]), pixel(y, values[row] + errors[row]));
        fputc('\n', out);
    }
    fputs("</g>\n", out);
}

/* Bars that the line would hide are left out, and so are all but one in a column of pixels. */
static void put_thin_bars(FILE *out, const Chart *chart, int curve, const Axis *x, const Axis *y)
{
    const double *values = chart->curves[curve].values, *errors = chart->errors[curve].values;
    double column = NAN;
    for (int64_t row = 0; row < chart->rows; row++) {
        const double across = pixel(x, chart->x[row]);
        const double low = pixel(y, values[row] - errors[row]), high = pixel(y, values[row] + errors[row]);
        if (!(low - high > 1) || floor(across) == column)
            continue;
        if (isnan(column))
            fprintf(out, "<path class=\"errors\" stroke=\"#%06x\" stroke-opacity=\"0.45\" d=\"", markup_colour(curve));
        fprintf(out, "M%.1f %.1fV%.1f", across, low, high);
        column = floor(across);
    }
    fputs(isnan(column) ? "" : CLOSE_LINE, out);
}

static void cover_bars(Axis *axis, const double *values, const double *errors, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        cover(axis, (const double[2]){values[k] - errors[k], values[k] + errors[k]}, 2);
}

/* A label that the next mark would run into is cut to its last word, or left out. */
static void put_marks(FILE *out, const Chart *chart, const Axis *x)
{
    for (int k = 0; k < chart->mark_count; k++) {
        const ChartMark *mark = &chart->marks[k];
        const double at = fmax(pixel(x, mark->x), LEFT), next = k + 1 < chart->mark_count ? pixel(x, mark[1].x) : WIDTH;
        if (at > LEFT && at <= RIGHT)
            fprintf(out, "<path d=\"M%.1f %dV%d\" stroke=\"#666\" stroke-dasharray=\"4 3\"/>", at, TOP, BOTTOM);
        const char *label = mark->label;
        if (next - at < LETTER_WIDTH * (double)strlen(label) && strrchr(label, ' '))
            label = strrchr(label, ' ') + 1;
        if (at > RIGHT || next - at < LETTER_WIDTH * (double)strlen(label))
            continue;
        fprintf(out, "<text x=\"%.1f\" y=\"%d\" fill=\"#666\" font-size=\"11\">", at + 2, TOP - 3);
        markup_put_text(out, label);
        fputs("</text>\n", out);
    }
}

/* Long names are set smaller, so that all fit. */
static void put_legend(FILE *out, const Chart *chart, int count)
{
    enum { KEY_WIDTH = 30 };
    double width = 0;
    for (int k = 0; k < count; k++)
        width += KEY_WIDTH + LETTER_WIDTH * (double)strlen(chart->curves[k].name);
    fprintf(out, "<g transform=\"translate(%d %d) scale(%.3f)\">\n", LEFT, TOP - 21, fmin(1, (WIDTH - LEFT) / width));
    for (int k = 0, x = 0; k < count; k++) {
        fprintf(out, "<path d=\"M%d 0h14\" stroke=\"#%06x\" stroke-width=\"3\"/><text x=\"%d\" y=\"4\">", x,
                markup_colour(k), x + 18);
        markup_put_text(out, chart->curves[k].name);
        fputs("</text>\n", out);
        x += KEY_WIDTH + LETTER_WIDTH * (int)strlen(chart->curves[k].name);
    }
    fputs("</g>\n", out);
}

static void put_chart(FILE *out, const Chart *chart)
{
    const int count = chart->count < CHART_MOST_CURVES ? chart->count : CHART_MOST_CURVES;
    Axis x = {INFINITY, -INFINITY, 0, LEFT, RIGHT, chart->logarithmic};
    Axis y = {INFINITY, -INFINITY, 0, BOTTOM, TOP, chart->logarithmic};
    cover(&x, chart->x, chart->rows);
    for (int k = 0; k < count; k++)
        cover(&y, chart->curves[k].values, chart->rows);
    const int points = chart->errors ? chart->point_count : 0;
    const bool has_thin_bars = chart->errors && points == 0;
    for (int k = 0; k < count && (has_thin_bars || k < points); k++)
        cover_bars(&y, chart->curves[k].values, chart->errors[k].values, chart->rows);
    choose_ticks(&x, points > 0 ? 0.04 : 0);
    choose_ticks(&y, 0.04);

    fprintf(out, "<text x=\"%d\" y=\"24\" font-size=\"15\" font-weight=\"bold\">", LEFT);
    markup_put_text(out, chart->title);
    fputs("</text>\n", out);
    put_ticks(out, &x, true);
    put_ticks(out, &y, false);
    fprintf(out, "<path d=\"M%d %dV%dH%d\" fill=\"none\" stroke=\"#444\"/>\n", LEFT, TOP, BOTTOM, RIGHT);
    put_label(out, (LEFT + RIGHT) / 2, BOTTOM + 40, 0, chart->x_name, chart->x_unit);
    put_label(out, 16, (TOP + BOTTOM) / 2, -90, chart->y_name, chart->y_unit);
    for (int k = 0; has_thin_bars && k < count; k++)
        put_thin_bars(out, chart, k, &x, &y);
    for (int k = count - 1; k >= 0; k--)
        (k < points ? put_points : put_curve)(out, chart, k, &x, &y);
    put_marks(out, chart, &x);
    if (count > 1)
        put_legend(out, chart, count);
}

void chart_write(FILE *out, const Chart *charts, int count)
{
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
            "font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
            WIDTH, HEIGHT * count, WIDTH, HEIGHT * count);
    for (int k = 0; k < count; k++) {
        fprintf(out, "<g transform=\"translate(0 %d)\">\n", HEIGHT * k);
        put_chart(out, &charts[k]);
        fputs("</g>\n", out);
    }
    fputs("</svg>\n", out);
}

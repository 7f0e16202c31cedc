/* tension: the surface tension of a slab, from how far the pressure along its two faces falls below that across them.
 */
#include <math.h>
#include <stdlib.h>

#include "md/analysis/geometry.h"
#include "md/analysis/profile.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"
#include "tools/mdtool/dimensions.h"
#include "tools/mdtool/transport.h"

static const char *const NEEDED[] = {"pxx", "pyy", "pzz", "pxy", "pxz", "pyz", "volume", NULL};

/* It is the one edge that is open, or along which some species is spread unevenly. */
static bool find_normal(Analysis *analysis, int *edge)
{
    static const double CHANCE = 12, MINOR = 0.2;
    const MdSystem *system = analysis->frames.system;
    double unevenness[3];
    int count = 0;
    for (int k = 0; k < 3; k++)
        unevenness[k] = md_unevenness(system, k);
    const double least = fmax(CHANCE, MINOR * fmax(unevenness[0], fmax(unevenness[1], unevenness[2])));
    for (int k = 0; k < 3; k++)
        if (system->box.boundary[k] == MD_OPEN || unevenness[k] > least) {
            *edge = k;
            count++;
        }
    return count == 1 || md_fail(analysis->err, MD_BAD_INPUT,
                                 "the last frame shows %s; if there is a slab, name the axis across it with --axis",
                                 count == 0 ? "no surface" : "surfaces across several axes, as of a drop");
}

static void fill_tension(const Analysis *analysis, int edge, double *tension)
{
    const MdBox *box = &analysis->frames.system->box;
    const Columns *table = &analysis->table;
    const double height = md_face_distance(box, edge), area = md_box_volume(box) / height;
    const double *volume = columns_find(table, "volume");
    double reciprocal[3][3];
    md_reciprocal_edges(box, reciprocal);
    for (int k = 0; k < 6; k++) {
        /* The normal part less the mean of the other two is 3/2 of it, less half the trace. */
        const double share = reciprocal[edge][TENSOR_ROW[k]] * reciprocal[edge][TENSOR_COLUMN[k]] * height * height;
        const double weight = k < 3 ? 1.5 * share - 0.5 : 3 * share, *pressure = columns_find(table, NEEDED[k]);
        for (int64_t row = 0; row < table->rows; row++)
            tension[row] += tension_factor(analysis->units) * weight * pressure[row] * volume[row] / (2 * area);
    }
}

static bool require_all_axes(Analysis *analysis)
{
    const unsigned frozen = MD_ALL_EDGES & ~analysis_moving_axes(analysis, false);
    return frozen == 0 ||
           md_fail(analysis->err, MD_BAD_INPUT,
                   "a surface tension needs the pressure along all three axes, and nothing moves along %s",
                   md_set_letters(frozen));
}

bool analyze_tension(Analysis *analysis)
{
    int edge = analysis->options->axis;
    if (!analysis_read_thermo(analysis, NEEDED) || !analysis_require_rest(analysis) ||
        !analysis_read_last_frame(analysis) || !require_all_axes(analysis) ||
        (!tool_given(analysis->tool, TAKES(AXIS)) && !find_normal(analysis, &edge)))
        return false;
    double *tension = md_allocate(analysis->table.rows, sizeof *tension, "the tension", analysis->err);
    if (!tension)
        return false;
    fill_tension(analysis, edge, tension);
    analysis_check_settled(analysis);
    Finding *finding = add_steady_mean(analysis, tension, "tension", analysis->labels->tension);
    free(tension);
    if (finding && !isnan(finding->value))
        finding_add_remark(finding, "of each of two faces across %c", "xyz"[edge]);
    return finding != NULL;
}

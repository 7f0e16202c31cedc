#include "tools/mdtool/freedom.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "md/analysis/geometry.h"
#include "md/model/memory.h"

enum { SAMPLES = 8 };

/* Moves from the first frame to a few later ones, evenly spread. */
typedef struct {
    double (*start)[3];         /* In fractions, so that the box's own change does not count. */
    uint8_t *axes;              /* [particle]: those along which it has moved. */
    double squares[SAMPLES][3]; /* Across the faces of each edge, summed over the particles. */
} Survey;

static void add_sample(Survey *survey, const MdSystem *system, int sample)
{
    const MdBox *box = &system->box;
    const double heights[3] = {md_face_distance(box, 0), md_face_distance(box, 1), md_face_distance(box, 2)};
    for (int64_t k = 0; k < system->count; k++) {
        double fraction[3], moved[3] = {0};
        md_box_fraction(box, system->position[k], fraction);
        for (int edge = 0; edge < 3; edge++) {
            const double change = fraction[edge] - survey->start[k][edge];
            survey->squares[sample][edge] += pow(change * heights[edge], 2);
            for (int axis = 0; axis < 3; axis++)
                moved[axis] += change * box->edge[edge][axis];
        }
        const double rounding = md_stored_rounding(box, system->position[k]);
        for (int axis = 0; axis < 3; axis++)
            survey->axes[k] |= (unsigned)(fabs(moved[axis]) > rounding) << axis;
    }
}

static bool take_survey(Survey *survey, Analysis *analysis, const MdSystem *system, const int64_t *places,
                        int64_t count)
{
    if (!analysis_read_intact_frame(analysis, places[0]))
        return false;
    for (int64_t k = 0; k < system->count; k++)
        md_box_fraction(&system->box, system->position[k], survey->start[k]);
    for (int sample = 0; sample < SAMPLES; sample++) {
        if (!analysis_read_intact_frame(analysis, places[(count - 1) * (sample + 1) / SAMPLES]))
            return false;
        add_sample(survey, system, sample);
    }
    return true;
}

/* Those across which the moves have levelled off, far below others that still grow: walls of atoms or of a formula do
 * that in a periodic box too. Diffusion makes the late squares five times the early ones. */
static unsigned levelled_edges(const Survey *survey)
{
    static const double LEVEL = 2, GROWING = 3, FAR_BELOW = 0.25;
    double early[3], late[3], largest = 0;
    for (int edge = 0; edge < 3; edge++) {
        early[edge] = survey->squares[0][edge] + survey->squares[1][edge];
        late[edge] = survey->squares[SAMPLES - 2][edge] + survey->squares[SAMPLES - 1][edge];
        largest = late[edge] > GROWING * early[edge] ? fmax(largest, late[edge]) : largest;
    }
    unsigned edges = 0;
    for (int edge = 0; edge < 3; edge++)
        edges |= (unsigned)(late[edge] < LEVEL * early[edge] && late[edge] < FAR_BELOW * largest) << edge;
    return edges;
}

/* Only periodic edges are sure to be endless. The others serve where there is no motion along any of those. */
static unsigned free_edges(const Survey *survey, const MdSystem *system, int64_t frames)
{
    enum { FEWEST_MOVING = 32 };
    static const MdBoundary PREFERRED[] = {MD_PERIODIC, MD_OPEN, MD_REFLECT};
    unsigned axes = 0;
    int64_t moving = 0;
    for (int64_t k = 0; k < system->count; k++) {
        axes |= survey->axes[k];
        moving += survey->axes[k] != 0;
    }
    const unsigned crossed = md_edges_crossed(&system->box, axes);
    const unsigned levelled = moving >= FEWEST_MOVING && frames > SAMPLES ? levelled_edges(survey) : 0;
    for (int k = 0; k < 3; k++) {
        const unsigned edges = md_edges_with(&system->box, PREFERRED[k]) & ~levelled;
        if (edges & crossed)
            return edges;
    }
    return MD_ALL_EDGES;
}

bool freedom_find(Freedom *freedom, Analysis *analysis, const MdSystem *system, const int64_t *places, int64_t count)
{
    *freedom = (Freedom){0};
    Survey survey = {.start = md_allocate(system->count, sizeof *survey.start, "a frame", analysis->err),
                     .axes = md_allocate(system->count, sizeof *survey.axes, "a frame", analysis->err)};
    freedom->directions = survey.axes;
    const bool done = survey.start && survey.axes && take_survey(&survey, analysis, system, places, count);
    free(survey.start);
    if (!done)
        return false;
    freedom->edges = free_edges(&survey, system, count);
    /* Local, as GCC 12 misjudges the size of the member under the sanitizers, and warns. */
    double basis[3][3] = {{1}, {0, 1}, {0, 0, 1}};
    if (freedom->edges != MD_ALL_EDGES)
        md_subspace_basis(&system->box, freedom->edges, basis);
    memcpy(freedom->basis, basis, sizeof basis);
    for (int64_t k = 0; k < system->count; k++) {
        freedom->held |= survey.axes[k] != 0 ? MD_ALL_EDGES & ~survey.axes[k] : 0;
        freedom->directions[k] = freedom->edges & md_rows_along((const double(*)[3])basis, survey.axes[k]);
    }
    return true;
}

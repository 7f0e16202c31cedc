#include "tools/mdtool/dimensions.h"

#include "md/analysis/geometry.h"

/* Fewer always lie in one plane. */
enum { FEWEST_PARTICLES = 4 };

void analysis_find_walls(Analysis *analysis)
{
    MdBox *box = &analysis->frames.system->box;
    if (md_edges_with(box, MD_OPEN) == 0 || !results_have(analysis->results, RESULT_CHECKPOINT))
        return;
    const StructureOptions options = {.units = MD_UNITS_COUNT};
    MdError unheard = {0};
    Frames last;
    if (frames_open(&last, analysis->results->path[RESULT_CHECKPOINT], options, NULL, &unheard, &unheard))
        for (int edge = 0; edge < 3; edge++)
            if (box->boundary[edge] == MD_OPEN && last.system->box.boundary[edge] == MD_REFLECT)
                box->boundary[edge] = MD_REFLECT;
    frames_close(&last, &unheard);
}

/* A lone frame of one layer may be the cell of a crystal, whose other layers are its images. */
static unsigned stacked_edges(const MdSystem *system, unsigned spanned)
{
    static const double SPACINGS = 2;
    MdBox reduced = system->box;
    md_reduce_box(&reduced, spanned);
    const double reach = SPACINGS * md_spacing_within(&reduced, spanned, system->count);
    unsigned edges = 0;
    for (int edge = 0; edge < 3; edge++)
        edges |= (unsigned)(md_face_distance(&system->box, edge) < reach) << edge;
    return edges & md_edges_with(&system->box, MD_PERIODIC);
}

bool analysis_find_extent(Analysis *analysis, unsigned *edges)
{
    Frames *frames = &analysis->frames;
    const MdSystem *system = frames->system;
    int64_t count = 0;
    for (int64_t k = 0; k < system->count; k++)
        count += system->species_of[k] >= 0;
    *edges = count < FEWEST_PARTICLES ? MD_ALL_EDGES : md_spanned_edges(system);
    /* A sheet may start flat and then buckle. */
    if (*edges != MD_ALL_EDGES && frames->count > 1) {
        if (frames_read_last(frames))
            *edges |= md_spanned_edges(system);
        if (!frames_read(frames, 0))
            return frames_fail_empty(frames, analysis->err);
    }
    if (*edges == 0)
        *edges = MD_ALL_EDGES;
    if (frames->count == 1)
        *edges |= stacked_edges(system, *edges);
    analysis_find_walls(analysis);
    return true;
}

bool analysis_next_frame_within(Analysis *analysis, const char *task, int64_t k, unsigned edges)
{
    if (!analysis_next_frame(analysis, task, k))
        return false;
    md_reduce_box(&analysis->frames.system->box, edges);
    return true;
}

const char *extent_remark(unsigned edges)
{
    static const char *const REMARKS[] = {"",          ", along x",         ", along y",         ", in the xy plane",
                                          ", along z", ", in the xz plane", ", in the yz plane", ""};
    return REMARKS[edges & MD_ALL_EDGES];
}

unsigned analysis_moving_axes(const Analysis *analysis, bool of_charges)
{
    const MdSystem *system = analysis->frames.system;
    unsigned axes = 0;
    if (!analysis->frames.has_velocities)
        axes = system->count < FEWEST_PARTICLES ? 0 : md_spanned_edges(system);
    for (int64_t k = 0; analysis->frames.has_velocities && k < system->count; k++)
        for (int axis = 0; axis < 3 && (!of_charges || system->charge[k] != 0); axis++)
            axes |= (unsigned)(system->velocity[k][axis] != 0) << axis;
    return axes != 0 ? axes : MD_ALL_EDGES;
}

void finding_remark_on_axes(Finding *finding, unsigned axes)
{
    finding_add_remark(finding, "%d %s (%s)", md_set_size(axes), md_set_size(axes) == 1 ? "axis" : "axes",
                       md_set_letters(axes));
}

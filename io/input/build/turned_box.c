/* Settings that go by axis, in a box that is not upright. The engine applies them along the axes of the box turned
 * upright. That is what the input asks for only if the turn mixes no two axes that a setting tells apart. */
#include <math.h>

#include "io/input/build/builder.h"

/* Cells from a relaxation, or with rounded numbers, are turned by less than this many radians. */
static const double NEGLIGIBLE_TURN = 1e-3;

static bool are_mixed(const MdBox *box, int a, int b)
{
    double upright[3][3], rotation[3][3];
    md_box_upright(box, upright, rotation);
    return fabs(rotation[a][b]) > NEGLIGIBLE_TURN || fabs(rotation[b][a]) > NEGLIGIBLE_TURN;
}

/* Axes a and b differ in this setting. */
static bool check_axes(Builder *builder, const Setting *setting, int a, int b, const char *other_remedy)
{
    const MdBox *box = &builder->model->system.box;
    const double(*edge)[3] = box->edge;
    return !are_mixed(box, a, b) ||
           setting_report(setting, builder->err,
                          "tells %c from %c, but the box is turned, with its first edge along (%.4g, %.4g, %.4g) and "
                          "its second along (%.4g, %.4g, %.4g); %sturn the structure so that these lie along x and in "
                          "the xy plane, as `mdtool convert FILE upright.data` does",
                          "xyz"[a], "xyz"[b], edge[0][0], edge[0][1], edge[0][2], edge[1][0], edge[1][1], edge[1][2],
                          other_remedy);
}

static bool tells_apart(const MdPressureTarget *target, int a, int b)
{
    if (!target->axes[a] || !target->axes[b])
        return target->axes[a] != target->axes[b];
    const bool has_shear_stress = target->pressure[3] != 0 || target->pressure[4] != 0 || target->pressure[5] != 0;
    return has_shear_stress || target->pressure[a] != target->pressure[b] ||
           (target->coupling == MD_SEMI_ISOTROPIC && b == 2);
}

void check_turned_axes(Builder *builder, const Setting *setting, unsigned axes)
{
    bool fits = builder->has_particles;
    for (int a = 0; a < 2; a++)
        for (int b = a + 1; fits && b < 3; b++)
            if ((axes >> a ^ axes >> b) & 1)
                fits = check_axes(builder, setting, a, b, "");
}

void check_turned_stage(Builder *builder, const Setting *setting, const MdStage *stage)
{
    const bool minimizes = stage->minimizer.enabled;
    const MdPressureTarget *target = md_pressure_target(stage);
    bool fits = true;
    for (int a = 0; a < 2; a++)
        for (int b = a + 1; fits && b < 3; b++)
            if (stage->strain_rate[a] != stage->strain_rate[b] || md_stage_shears(stage))
                fits = check_axes(builder, setting_member(setting, "strain_rate"), a, b, "");
            else if (tells_apart(target, a, b))
                fits = check_axes(builder, setting_member(setting, minimizes ? "minimize" : "barostat"), a, b, "");
}

/* A file's own boundary goes by edge, so repeating it leaves no doubt. */
void check_turned_boundary(Builder *builder)
{
    const MdBoundary *boundary = builder->model->system.box.boundary, *of_file = builder->structure.system.box.boundary;
    const Setting *setting = setting_member(setting_member(builder->root, "system"), "boundary");
    bool fits = true;
    for (int a = 0; a < 2; a++)
        for (int b = a + 1; fits && b < 3; b++)
            if (boundary[a] != boundary[b] && of_file[a] == of_file[b])
                fits = check_axes(builder, setting, a, b, "give each edge's in the XYZ file's `pbc`, or ");
}

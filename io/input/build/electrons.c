/* The key `electrons`. */
#include <math.h>

#include "io/input/build/builder.h"
#include "io/structure/electron_file.h"
#include "md/model/memory.h"

static void check_box(Builder *builder, const Setting *setting)
{
    const MdBox *box = &builder->model->system.box;
    double edge[3][3], rotation[3][3];
    md_box_upright(box, edge, rotation);
    /* The margin is for a turned box whose edges were rounded to a few digits. */
    if (fabs(edge[1][0]) > 1e-7 * edge[1][1] || hypot(edge[2][0], edge[2][1]) > 1e-7 * edge[2][2])
        setting_report(setting, builder->err, "the box is tilted; use one whose edges meet at right angles");
    if (!md_all_periodic(box->boundary))
        setting_report(setting, builder->err, "needs three periodic axes; set system.boundary = \"periodic\"");
}

static bool allocate_grid(Builder *builder, const Setting *grid)
{
    MdElectrons *electrons = &builder->model->electrons;
    for (int axis = 0; axis < 3; axis++)
        electrons->grid[axis] = (int)grid->items[axis]->integer;
    const int64_t cells = md_electron_cells(electrons);
    const double bytes = (double)cells * sizeof(double), available = md_host_memory_available();
    if (cells > INT32_MAX)
        md_fail(builder->err, MD_BAD_INPUT, "has %lld cells; use at most %d", (long long)cells, INT32_MAX);
    else if (bytes > available)
        md_fail(builder->err, MD_FAILURE, "needs %.3g GB of host memory, and %.3g GB are free; use fewer cells",
                bytes / 1e9, available / 1e9);
    else
        electrons->temperature = md_allocate(cells, sizeof(double), "the electron grid", builder->err);
    if (!electrons->temperature)
        setting_blame(grid, builder->err);
    return electrons->temperature != NULL;
}

static void fill_grid(Builder *builder, const Setting *setting)
{
    MdElectrons *electrons = &builder->model->electrons;
    Setting *file = setting_member(setting, "file");
    const Setting *temperature = setting_member(setting, "temperature");
    if (file && temperature)
        setting_report(temperature, builder->warnings, "is not used, since `file` gives every cell's");
    if (!file)
        for (int64_t cell = 0; cell < md_electron_cells(electrons); cell++)
            electrons->temperature[cell] = temperature->real;
    else if (files_locate(&builder->files, file, false, builder->err) &&
             !electron_file_read(file->text, electrons, builder->err))
        setting_blame(file, builder->err);
}

void build_electrons(Builder *builder)
{
    const Setting *setting = setting_member(builder->root, "electrons");
    if (!setting || setting->broken)
        return;
    builder->model->electrons = (MdElectrons){.specific_heat = setting_real(setting, "specific_heat"),
                                              .density = setting_real(setting, "density"),
                                              .conductivity = setting_real(setting, "conductivity"),
                                              .gamma_p = setting_real(setting, "gamma_p"),
                                              .gamma_s = setting_real(setting, "gamma_s"),
                                              .v0 = setting_real(setting, "v0")};
    if (builder->has_particles)
        check_box(builder, setting);
    if (!setting_member(setting, "file") && !setting_member(setting, "temperature"))
        setting_report(setting, builder->err, "give `temperature` or `file`");
    else if (allocate_grid(builder, setting_member(setting, "grid")))
        fill_grid(builder, setting);
}

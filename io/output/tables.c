#include "io/output/tables.h"

#include <math.h>
#include <string.h>

static int64_t thermo_every(const Input *input)
{
    return input->output.thermo_every;
}

static bool start_thermo(CsvTable *table, const char *path, const Input *input __attribute__((unused)),
                         const MdPlan *plan, MdError *err)
{
    if (!csv_table_start(table, path, plan->column_count, err))
        return false;
    for (const MdColumn *column = plan->columns; column < plan->columns + plan->column_count; column++) {
        csv_table_add_column(table, column->name, "");
        if (column->comes_with_stage)
            csv_table_may_lack(table, column->first_stage, column->before);
    }
    return true;
}

static void fill_thermo(RowSource source, double *measured)
{
    memcpy(measured, source.row->thermo.column, source.row->thermo.column_count * sizeof *measured);
}

static int64_t flux_every(const Input *input)
{
    return input->output.flux_every;
}

static bool start_flux(CsvTable *table, const char *path, const Input *input,
                       const MdPlan *plan __attribute__((unused)), MdError *err)
{
    static const char *const AXES[3] = {"_x", "_y", "_z"};
    const MdSystem *system = &input->model.system;
    if (!csv_table_start(table, path, 3 * (system->species_count + 2), err))
        return false;
    for (int s = 0; s <= system->species_count; s++)
        for (int axis = 0; axis < 3; axis++)
            csv_table_add_column(table, s < system->species_count ? system->species[s].name : "charge", AXES[axis]);
    for (int axis = 0; axis < 3; axis++) {
        csv_table_add_column(table, "carried", AXES[axis]);
        csv_table_may_lack(table, 0, 0);
    }
    return true;
}

/* An emitter may lie outside the box, but its particles have crossed nothing to get there. */
static void add_emitters_images(const MdModel *model, int64_t step, ImageCounts *counts)
{
    const MdSystem *system = &model->system;
    const int64_t present = md_particles_at(model, step);
    for (int64_t k = md_particles_at(model, 0); k < present; k++) {
        double centre[3];
        md_box_fraction(&system->box, system->position[k], centre);
        for (int axis = 0; axis < 3; axis++) {
            const double image = system->box.boundary[axis] == MD_PERIODIC ? floor(centre[axis]) : 0;
            counts->by_species[system->species_of[k]][axis] += (int64_t)image;
            counts->charge[axis] += system->charge[k] * image;
        }
    }
}

static void fill_flux(RowSource source, double *measured)
{
    const int species = source.input->model.system.species_count;
    ImageCounts first = *source.first_images;
    add_emitters_images(&source.input->model, source.row->thermo.step, &first);
    memcpy(measured, source.row->flux, (species + 2) * sizeof *source.row->flux);
    for (int s = 0; s <= species; s++)
        for (int axis = 0; axis < 3; axis++)
            *measured++ -= s < species ? (double)first.by_species[s][axis] : first.charge[axis];
}

static bool start_with_columns(CsvTable *table, const char *path, const char *const *names, int count, MdError *err)
{
    if (!csv_table_start(table, path, count, err))
        return false;
    for (int k = 0; k < count; k++)
        csv_table_add_column(table, names[k], "");
    return true;
}

static int64_t heat_flux_every(const Input *input)
{
    return input->output.heat_flux_every;
}

static bool start_heat_flux(CsvTable *table, const char *path, const Input *input __attribute__((unused)),
                            const MdPlan *plan __attribute__((unused)), MdError *err)
{
    return start_with_columns(table, path, (const char *const[]){"jx", "jy", "jz"}, 3, err);
}

static void fill_heat_flux(RowSource source, double *measured)
{
    memcpy(measured, source.row->thermo.heat_flux, sizeof source.row->thermo.heat_flux);
}

static int64_t profile_every(const Input *input)
{
    return input->output.profile_every;
}

static bool start_profile(CsvTable *table, const char *path, const Input *input __attribute__((unused)),
                          const MdPlan *plan __attribute__((unused)), MdError *err)
{
    return start_with_columns(table, path, PROFILE_COLUMN, PROFILE_COLUMNS, err);
}

static void fill_profile(RowSource source, double *measured)
{
    profile_fill_row(source.profile, source.bin, measured);
}

const TableKind *table_kind(TableId table)
{
    static const TableKind KINDS[TABLE_COUNT] = {
        [TABLE_THERMO] = {FILE_THERMO, thermo_every, start_thermo, fill_thermo},
        [TABLE_FLUX] = {FILE_FLUX, flux_every, start_flux, fill_flux},
        [TABLE_HEAT_FLUX] = {FILE_HEAT_FLUX, heat_flux_every, start_heat_flux, fill_heat_flux},
        [TABLE_PROFILE] = {FILE_PROFILE, profile_every, start_profile, fill_profile},
    };
    return &KINDS[table];
}

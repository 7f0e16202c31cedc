#include "tools/mdrun/describe.h"

#include <math.h>

#include "io/output/outputs.h"
#include "md/model/bonded_styles.h"
#include "md/model/tensor.h"
#include "tools/mdrun/binding.h"

enum { MOST_SPECIES_LISTED = 8 };

const char *space_before(const char *unit)
{
    return *unit ? " " : "";
}

static void print_quantity(const char *before, double value, const char *unit)
{
    printf("%s%.6g%s%s", before, value, space_before(unit), unit);
}

static void print_bytes(const char *before, double bytes)
{
    printf("%s%.3g %s", before, bytes / (bytes < 1e9 ? 1e6 : 1e9), bytes < 1e9 ? "MB" : "GB");
}

static void describe_device(const MdDevice *device)
{
    if (device->kind == MD_DEVICE_GPU)
        printf("Device     GPU %d: %s\n", device->gpu, device->name);
    else
        printf("Device     CPU: %s, %d thread%s\n", device->name, device->threads, device->threads == 1 ? "" : "s");
    const int cores = binding_cores();
    if (cores > 0)
        printf("           mpirun has bound this rank to %d core%s\n", cores, cores == 1 ? "" : "s");
    if (device->kind == MD_DEVICE_CPU && *device->why_not_gpu)
        printf("           No GPU: %s\n", device->why_not_gpu);
}

static void describe_system(const MdModel *model, const int64_t *populations)
{
    const MdSystem *system = &model->system;
    const MdUnits *units = md_units(model->units);
    printf("Particles  %lld (", (long long)md_system_total(system));
    for (int k = 0; k < system->species_count && k < MOST_SPECIES_LISTED; k++)
        printf("%s%s: %lld", k ? ", " : "", system->species[k].name, (long long)populations[k]);
    printf("%s)", system->species_count > MOST_SPECIES_LISTED ? ", ..." : "");
    if (model->emission.count > 0)
        printf(" at the end and %lld at the start", (long long)model->emission.initial_count);
    printf(", in %s units\n", units->name);

    for (int k = 0; k < 3; k++) {
        const double *edge = system->box.edge[k];
        print_quantity(k ? " x " : "Box        ", length3(edge), k == 2 ? units->length : "");
    }
    const MdBoundary *boundary = system->box.boundary;
    for (int k = 0; k < (boundary[0] == boundary[1] && boundary[1] == boundary[2] ? 1 : 3); k++)
        printf(", %s", MD_BOUNDARY_NAMES[boundary[k]]);
    printf("\n");
}

static void describe_forces(const MdModel *model, const MdPlan *plan)
{
    const char *length = md_units(model->units)->length;
    int count = 0;
    printf("Forces     ");
    for (int k = 0; k < model->term_count; k++)
        printf("%s%s", count++ ? " + " : "", md_style_info(model->terms[k].style)->name);
    if (model->coulomb.method != MD_NO_COULOMB)
        printf("%scoulomb", count++ ? " + " : "");
    for (MdBondedKind kind = 0; kind <= MD_CMAPS; kind++)
        if (model->molecules.terms[kind].style != MD_NO_BONDED_STYLE)
            printf("%s%s", count++ ? " + " : "", md_bonded_names(kind).several);
    if (model->term_count || model->coulomb.cutoff > 0) {
        print_quantity("; cutoff ", plan->cutoff, length);
        print_quantity(", skin ", plan->skin, length);
    }
    printf("%s\n", count ? "" : "none");
}

static void describe_coulomb(const MdModel *model, const MdCoulomb *coulomb)
{
    const char *length = md_units(model->units)->length;
    if (coulomb->method == MD_NO_COULOMB)
        return;
    printf("Coulomb    %s", input_coulomb_name(coulomb->method));
    if (coulomb->method != MD_DIRECT && coulomb->method != MD_LIENARD_WIECHERT) {
        print_quantity(": cutoff ", coulomb->cutoff, length);
        printf(", alpha %.6g%s%s", coulomb->alpha, *length ? "/" : "", length);
    }
    if (coulomb->method == MD_PME)
        printf(", grid %d x %d x %d, order %d", coulomb->grid[0], coulomb->grid[1], coulomb->grid[2], coulomb->order);
    if (coulomb->method == MD_EWALD)
        printf(", kmax %d", coulomb->kmax);
    if (coulomb->softening > 0)
        print_quantity(", softening ", coulomb->softening, length);
    if (coulomb->dielectric != 1)
        print_quantity(", dielectric ", coulomb->dielectric, "");
    printf("\n");
}

static void describe_field(const Input *input)
{
    const double *electric = input->model.field.electric, *magnetic = input->model.field.magnetic;
    const char *length = md_units(input->model.units)->length;
    if (!input->model.field.is_given)
        return;
    printf("Field      (%.6g, %.6g, %.6g)%s%s", electric[0], electric[1], electric[2], *length ? " V/" : "", length);
    if (magnetic[0] != 0 || magnetic[1] != 0 || magnetic[2] != 0)
        printf(", magnetic (%.6g, %.6g, %.6g)%s", magnetic[0], magnetic[1], magnetic[2], *length ? " T" : "");
    printf("\n");
}

static void describe_emitters(const MdModel *model)
{
    for (int k = 0; k < model->emission.count; k++) {
        const MdEmitter *emitter = &model->emission.emitters[k];
        printf("%-11s%lld %s a step, until step %lld\n", k ? "" : "Emitters", (long long)emitter->per_step,
               model->system.species[emitter->species].name, (long long)emitter->until);
    }
}

static void describe_electrons(const MdElectrons *electrons)
{
    if (md_electron_cells(electrons) > 0)
        printf("Electrons  two-temperature model, grid %d x %d x %d\n", electrons->grid[0], electrons->grid[1],
               electrons->grid[2]);
}

static const char *style_name(const MdBondedTerm *term)
{
    return !term->coeffs || term->style == MD_NO_BONDED_STYLE ? "no force"
           : term->style == MD_HYBRID                         ? "hybrid"
                                                              : md_bonded_style_info(term->style)->name;
}

/* What only some force fields have, on a line of its own. */
static void describe_further_lists(const MdModel *model)
{
    const MdBondedList *bonded = model->system.bonded, *exceptions = &bonded[MD_EXCEPTIONS];
    long long excluded = 0;
    for (int64_t k = 0; k < exceptions->count; k++) {
        const double *p = model->molecules.terms[MD_EXCEPTIONS].coeffs[exceptions->items[k].type].parameters;
        excluded += p[0] == 0 && p[1] == 0 && p[2] == 0 && p[3] == 0;
    }
    const long long counts[] = {bonded[MD_CMAPS].count, exceptions->count - excluded, excluded, bonded[MD_SITES].count};
    static const char *const NAMES[] = {"CMAP terms", "1-4 pairs", "excluded pairs", "virtual sites"};
    for (int k = 0, shown = 0; k < 4; k++)
        if (counts[k] > 0)
            printf("%s%lld %s", shown++ ? ", " : "\n           ", counts[k], NAMES[k]);
}

static void describe_molecules(const Input *input)
{
    const MdModel *model = &input->model;
    const MdMolecules *molecules = &model->molecules;
    const char *before = "Molecules  ";
    if (input->types.needs_topology) {
        const MdSystem *system = &model->system;
        printf("Topology   prmtop: %d residues, with a Lennard-Jones table for %d species\n",
               system->names[system->count - 1].residue_number, system->species_count);
    }
    for (MdBondedKind kind = 0; kind < MD_BONDED_KINDS; kind++) {
        const MdBondedList *bonded = &model->system.bonded[kind];
        const MdBondedTerm *term = &molecules->terms[kind];
        if (bonded->count == 0)
            continue;
        long long held = 0;
        for (int64_t k = 0; term->coeffs && k < bonded->count; k++)
            held += term->coeffs[bonded->items[k].type].constrained;
        printf("%s%lld %s (%s", before, (long long)bonded->count, md_bonded_names(kind).several, style_name(term));
        if (held > 0)
            printf(", %lld constrained", held);
        printf(")");
        before = ", ";
    }
    describe_further_lists(model);
    const double *pair = molecules->special_pair, *coulomb = molecules->special_coulomb;
    if (model->system.bonded[MD_BONDS].count > 0 && !input->types.needs_topology)
        printf("\n           1-2, 1-3 and 1-4 weights: pair %g, %g, %g; coulomb %g, %g, %g", pair[0], pair[1], pair[2],
               coulomb[0], coulomb[1], coulomb[2]);
    if (md_system_has_bonded(&model->system))
        printf("\n");
}

void describe_setup(const Input *input, const int64_t *populations, const MdDevice *device, const MdPlan *plan,
                    const char *folder)
{
    const OutputSettings *output = &input->output;
    const MdComm *comm = input->model.system.comm;
    printf("mdrun %s\n", md_version());
    describe_device(device);
    if (comm)
        printf("Ranks      %d, of which %d on this machine; each has such a device%s\n", comm->size, comm->local_size,
               device->kind != MD_DEVICE_GPU ? ""
               : comm->reads_gpu_memory      ? ", and MPI reads its memory"
                                             : ", and messages pass through the host");
    describe_system(&input->model, populations);
    describe_forces(&input->model, plan);
    describe_coulomb(&input->model, &plan->coulomb);
    describe_field(input);
    describe_emitters(&input->model);
    describe_electrons(&input->model.electrons);
    describe_molecules(input);
    print_bytes("Memory     about ", plan->host_bytes + outputs_host_bytes(input));
    if (device->kind == MD_DEVICE_GPU)
        print_bytes(" on the host and ", plan->gpu_bytes);
    printf("%s%s\nOutput     %s: a row every %lld steps", device->kind == MD_DEVICE_GPU ? " on the GPU" : "",
           comm ? " for each rank" : "", folder, (long long)output->thermo_every);
    if (output->flux_every)
        printf(", crossings every %lld", (long long)output->flux_every);
    if (output->trajectory.every)
        printf(", a frame every %lld", (long long)output->trajectory.every);
    printf("%s%s\n", output->final ? ", " : "", output->final ? output->final : "");
}

static void describe_thermostat(const MdModel *model, const MdThermostat *thermostat)
{
    const bool ramps = thermostat->temperature[0] != thermostat->temperature[1];
    const int group = md_group_index(model, thermostat->member);
    printf(", %s", MD_THERMOSTAT_NAMES[thermostat->kind]);
    if (ramps)
        print_quantity(" from ", thermostat->temperature[0], "");
    print_quantity(ramps ? " to " : " at ", thermostat->temperature[1], md_units(model->units)->temperature);
    if (group >= 0)
        printf(" on %s", model->groups[group].name);
}

static void describe_dynamics(const MdModel *model, const MdStage *stage)
{
    printf("%lld steps", (long long)stage->steps);
    print_quantity(stage->max_move > 0 ? " of at most " : " of ", stage->dt, md_units(model->units)->time);
    if (md_thermostat_count(stage) == 0)
        printf(", no thermostat");
    for (int k = 0; k < md_thermostat_count(stage); k++)
        describe_thermostat(model, &stage->thermostats[k]);
    if (stage->relativistic)
        printf(", relativistic");
    if (stage->barostat.kind != MD_NO_BAROSTAT)
        printf(", %s barostat", stage->barostat.kind == MD_MTK ? "mtk" : "c-rescale");
    if (md_stage_strains(stage))
        printf(", %s the box", md_stage_shears(stage) ? "shearing" : "straining");
}

void describe_stage(const MdModel *model, int index)
{
    const MdStage *stage = &model->stages[index];
    printf("Stage %d of %d: ", index + 1, model->stage_count);
    if (stage->minimizer.enabled)
        printf("minimise until no force passes %g, in at most %lld steps", stage->minimizer.force_tolerance,
               (long long)stage->steps);
    else
        describe_dynamics(model, stage);
    printf("\n");
}

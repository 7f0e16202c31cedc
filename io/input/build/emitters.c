/* The key `emitters`, and the particles that they will add. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/input/build/builder.h"
#include "md/model/memory.h"

bool build_empty_system(Builder *builder)
{
    const Setting *list = setting_member(builder->root, "emitters");
    const int species_count = setting_count(setting_member(builder->root, "species"));
    if (list->broken)
        return false;
    if (species_count == 0)
        return setting_report(list, builder->err, "needs a species; list it as in species = ( { name = \"e\"; } );");

    double lo[3] = {INFINITY, INFINITY, INFINITY}, hi[3] = {-INFINITY, -INFINITY, -INFINITY}, side = 0;
    for (int k = 0; k < list->count; k++) {
        double position[3];
        setting_vector(list->items[k], "position", position);
        for (int axis = 0; axis < 3; axis++) {
            lo[axis] = fmin(lo[axis], position[axis] - setting_real(list->items[k], "radius"));
            hi[axis] = fmax(hi[axis], position[axis] + setting_real(list->items[k], "radius"));
            side = fmax(side, hi[axis] - lo[axis]);
        }
    }
    /* One emitter that is a point has no size to go by. */
    side = side > 0 ? side : 1;
    MdSystem *system = &builder->model->system;
    for (int axis = 0; axis < 3; axis++) {
        system->box.edge[axis][axis] = side;
        system->box.origin[axis] = (lo[axis] + hi[axis] - side) / 2;
    }
    return md_system_allocate(system, 0, species_count, builder->err);
}

static int64_t last_step_of_run(const Builder *builder)
{
    const Setting *stages = setting_member(builder->root, "run");
    int64_t steps = 0;
    for (int k = 0; stages && !stages->broken && k < stages->count; k++)
        steps += setting_integer(stages->items[k], "steps");
    return steps;
}

/* The default of `until` stays out of the filled-in input, so that a restart can raise it with `steps`. */
static bool build_emitter(Builder *builder, const Setting *setting, MdEmitter *emitter)
{
    const int64_t last_step = last_step_of_run(builder), until = setting_integer(setting, "until");
    *emitter = (MdEmitter){.species = find_species(builder, setting_member(setting, "species")),
                           .per_step = setting_integer(setting, "per_step"),
                           .until = until > 0 && until < last_step ? until : last_step,
                           .radius = setting_real(setting, "radius"),
                           .temperature = setting_real(setting, "temperature")};
    /* Even a run of no steps needs a particle in its system. */
    emitter->until += emitter->until == 0;
    setting_vector(setting, "position", emitter->position);
    setting_vector(setting, "velocity", emitter->velocity);

    const double fraction = fraction_of_light_speed(builder, emitter->velocity);
    if (fraction >= 1)
        setting_report(setting_member(setting, "velocity"), builder->err,
                       "is %.9g times the speed of light; keep it below %.9g", fraction,
                       md_units(builder->model->units)->light_speed);
    if (emitter->radius == 0 && emitter->per_step > 1 &&
        (builder->model->coulomb.method != MD_NO_COULOMB && builder->model->coulomb.softening == 0))
        setting_report(setting, builder->err,
                       "puts several charges on one point; give it a `radius`, or `coulomb` a `softening`");
    return emitter->species >= 0;
}

static void refuse_partners(Builder *builder, const Setting *list)
{
    const MdCoulombMethod method = builder->model->coulomb.method;
    if (md_system_has_bonded(&builder->model->system))
        setting_report(list, builder->err, "cannot go with bonds, angles or dihedrals; use a structure without them");
    if (method == MD_PME || method == MD_EWALD)
        setting_report(list, builder->err, "cannot go with \"%s\"; use \"dsf\", or \"direct\" in an open box",
                       input_coulomb_name(method));
    refuse_members(builder, builder->root, (const char *const[]){"constraints", "electrons", NULL},
                   "cannot go with `emitters`; remove one of them");
}

bool build_emitters(Builder *builder)
{
    const Setting *list = setting_member(builder->root, "emitters");
    MdEmission *emission = &builder->model->emission;
    if (!has_emitters(builder) || list->broken)
        return is_sound(builder, "emitters");
    refuse_partners(builder, list);
    bool built = true;
    for (int k = 0; k < list->count; k++)
        built &= build_emitter(builder, list->items[k], &emission->emitters[k]);
    emission->count = built ? list->count : 0;
    return built;
}

/* Moves the particles to longer arrays. */
static bool make_room(MdSystem *system, int64_t count, MdError *err)
{
    MdSystem larger = {.box = system->box};
    if (!md_system_allocate(&larger, count, system->species_count, err))
        return false;
    if ((system->molecule && !(larger.molecule = md_allocate(count, sizeof *larger.molecule, "molecule ids", err))) ||
        (system->names && !(larger.names = md_allocate(count, sizeof *larger.names, "atom names", err)))) {
        md_system_free(&larger);
        return false;
    }
    memcpy(larger.species, system->species, system->species_count * sizeof *system->species);
#define COPY(member) memcpy(larger.member, system->member, system->count * sizeof *system->member)
    COPY(id);
    COPY(species_of);
    COPY(mass);
    COPY(charge);
    COPY(position);
    COPY(velocity);
    if (system->molecule)
        COPY(molecule);
    if (system->names)
        COPY(names);
#undef COPY
    memcpy(larger.bonded, system->bonded, sizeof larger.bonded);
    memset(system->bonded, 0, sizeof system->bonded);
    md_system_free(system);
    *system = larger;
    return true;
}

bool add_emitted_particles(Builder *builder)
{
    MdSystem *system = &builder->model->system;
    MdEmission *emission = &builder->model->emission;
    const Setting *list = setting_member(builder->root, "emitters");
    if (emission->count == 0)
        return true;
    int64_t next = emission->initial_count = system->count, id = next > 0 ? system->id[next - 1] : 0;
    double total = (double)next;
    for (int k = 0; k < emission->count; k++)
        total += (double)emission->emitters[k].per_step * (double)emission->emitters[k].until;
    if (total > MD_MAX_PARTICLES || id > INT64_MAX - MD_MAX_PARTICLES)
        return setting_report(list, builder->err,
                              "would make %.6g particles, with ids from %lld, which is too many; lower `per_step` or "
                              "`until`",
                              total, (long long)id);
    if (!make_room(system, (int64_t)total, builder->err))
        return setting_blame(list, builder->err);

    for (int64_t step = 1; next < system->count; step++)
        for (const MdEmitter *emitter = emission->emitters; emitter < emission->emitters + emission->count; emitter++)
            for (int64_t k = 0; step <= emitter->until && k < emitter->per_step; k++, next++) {
                system->id[next] = ++id;
                system->species_of[next] = emitter->species;
                system->mass[next] = builder->emitted[emitter->species].mass;
                system->charge[next] = builder->emitted[emitter->species].charge;
                memcpy(system->position[next], emitter->position, sizeof emitter->position);
            }
    return true;
}

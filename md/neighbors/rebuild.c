/* Builds the neighbour lists, and queues their inspections. */
#include <inttypes.h>

#include "md/driver/simulation.h"
#include "md/model/tensor.h"
#include "md/neighbors/layout.h"

static bool forces_follow_box(MdSimulation *sim, MdError *err)
{
    double lengths[3];
    for (int k = 0; k < 3; k++)
        lengths[k] = length3(sim->control.built_edge[k]) * sim->scales.length;
    for (const Force *force = sim->setup.forces; force < sim->setup.forces + sim->setup.force_count; force++)
        if (force->follow_box && !force->follow_box(force->data, lengths, err))
            return false;
    return true;
}

LayoutRequest layout_request(const MdSimulation *sim, const double edge[3][3])
{
    return (LayoutRequest){.count = sim->total,
                           .least_density = sim->clumping > 1 ? sim->clumping * sim->total / upright_volume(edge) : 0,
                           .on_gpu = sim->on_gpu,
                           .processors = sim->processors,
                           .crowding = sim->crowding,
                           .needs = &sim->setup.needs,
                           .skin = sim->control.skin,
                           .boundary = sim->frame.boundary,
                           .edge = edge,
                           .bounds = {{0, 0, 0}, {1, 1, 1}},
                           .ranks = md_comm_size(comm_of(sim)),
                           .window = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}}};
}

static bool find_bounds(MdSimulation *sim, int64_t step, const Sorting *sorting, Bounds *bounds, MdError *err)
{
    if (sim->total == 0 || md_all_periodic(sim->frame.boundary))
        return true;
    sim->backend->ops->find_bounds(sim->backend, step, sorting, bounds);
    return md_comm_combine(comm_of(sim), MD_LEAST, bounds->low, 3, err) &&
           md_comm_combine(comm_of(sim), MD_GREATEST, bounds->high, 3, err);
}

static bool lay_out(MdSimulation *sim, int64_t step, const LayoutRequest *request, Grid *grid, MdError *err)
{
    if (choose_grid(request, grid, err) && forces_follow_box(sim, err))
        return true;
    if (!sim->has_started)
        return false;
    err->kind = MD_FAILURE;
    return md_fail_within(err, "step %" PRId64, step);
}

static bool plan_grid(MdSimulation *sim, int64_t step, const Sorting *sorting, LayoutRequest *request, Grid *grid,
                      MdError *err)
{
    Control *control = &sim->control;
    if (!sorting->keeps_anchors)
        memcpy(control->built_edge, control->baths.edge, sizeof control->built_edge);
    *request = layout_request(sim, control->built_edge);
    return find_bounds(sim, step, sorting, &request->bounds, err) && lay_out(sim, step, request, grid, err);
}

void lift_halt(MdSimulation *sim)
{
    sim->control.stale_step = sim->control.stop_step = NEVER;
    sim->backend->ops->set_control(sim->backend, &sim->control);
    if (sim->domain)
        sim->domain->halted_from = NEVER;
}

void queue_inspection(MdSimulation *sim, int64_t step)
{
    if (step < sim->control.inspected_step || (sim->domain && step < sim->domain->stray_step))
        return;
    sim->backend->ops->run(sim->backend, &(StepOp){.kind = STEP_INSPECT}, step);
    agree_on_halts(sim, step);
}

static bool same_quanta(const double a[3], const double b[3])
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

/* Shear would tilt the box without end. Taking a whole edge off a later one leaves the same lattice of images. */
static void flip_tilts(MdSimulation *sim, int flip[3])
{
    double(*edge)[3] = sim->control.baths.edge;
    for (const int *k = (const int[]){3, 5, 4, 0}; *k; k++) { /* A flip of yz changes xz. */
        const int first = TENSOR_ROW[*k], later = TENSOR_COLUMN[*k];
        if (sim->frame.boundary[first] != MD_PERIODIC)
            continue;
        flip[*k - 3] = (int)rint(edge[later][first] / edge[first][first]);
        for (int axis = 0; axis < 3; axis++)
            edge[later][axis] -= flip[*k - 3] * edge[first][axis];
    }
}

bool build_lists(MdSimulation *sim, int64_t step, bool repeats_build, MdError *err)
{
    Control *control = &sim->control;
    Sorting sorting = {{control->quantum[0], control->quantum[1], control->quantum[2]}, .keeps_anchors = repeats_build};
    if (!repeats_build && md_stage_shears(present_stage(sim)) && step > sim->progress.stage_first_step)
        flip_tilts(sim, sorting.flip);
    LayoutRequest request;
    Grid grid;
    if (!plan_grid(sim, step, &sorting, &request, &grid, err))
        return false;
    if (repeats_build && !same_quanta(grid.quantum, sorting.quantum)) {
        sorting.keeps_anchors = false;
        if (!plan_grid(sim, step, &sorting, &request, &grid, err))
            return false;
    }
    sim->inspects_lists = gains_from_inspection(&request, &grid);
    if (sim->domain) {
        if (!migrate_particles(sim, step, &sorting, &request, err) || !lay_out(sim, step, &request, &grid, err))
            return false;
        grid.subdomain = sim->domain->subdomain;
    }

    const Shortfall shortfall = control->shortfall;
    control->shortfall = (Shortfall){0};
    control->lists_are_spent = false;
    control->builds++;
    control->stray_step = NEVER;
    /* From just before the first stray is due. An earlier one only costs a wait, and ranks hear of it in time. */
    const int64_t quiet_steps = sim->domain ? 0 : sim->stray_age - sim->stray_age / 16 - 1;
    control->inspected_step = sim->inspects_lists ? step + (quiet_steps > 1 ? quiet_steps : 1) : NEVER;
    for (int axis = 0; axis < 3; axis++) {
        control->quantum[axis] = grid.quantum[axis];
        control->per_quantum[axis] = 1 / grid.quantum[axis];
        control->per_built_edge[axis] = 1 / control->built_edge[axis][axis];
    }
    control_follow_box(control, control->baths.edge);
    lift_halt(sim);
    sim->backend->ops->build_lists(sim->backend, step, &grid, &sorting, shortfall);
    forget_forces(sim);
    return true;
}

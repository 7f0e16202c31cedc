/* Keeps the neighbour lists good: builds them when particles have strayed, and again when they lacked room. */
#include <inttypes.h>
#include <stdlib.h>

#include "md/driver/layout.h"
#include "md/driver/simulation.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"

static bool update_mesh(MdSimulation *sim, MdError *err)
{
    if (!has_waves(sim->field.electrics.method))
        return true;
    double lengths[3];
    for (int k = 0; k < 3; k++) {
        const double *edge = sim->control.built_edge[k];
        lengths[k] = length3(edge) * sim->scales.length;
    }
    Mesh mesh;
    if (!mesh_for(&sim->electric, lengths, &mesh, err))
        return false;
    if (memcmp(mesh.size, sim->mesh.size, sizeof mesh.size) == 0)
        return true;
    float *sharpening = md_allocate(mesh.size[0] + mesh.size[1] + mesh.size[2], sizeof *sharpening, "the mesh", err);
    if (!sharpening)
        return false;
    sim->mesh = mesh;
    mesh_sharpening(&mesh, sharpening);
    sim->backend->ops->set_mesh(sim->backend, &mesh, sharpening);
    free(sharpening);
    return true;
}

LayoutRequest layout_request(const MdSimulation *sim, const double edge[3][3])
{
    return (LayoutRequest){.count = sim->total,
                           .least_density = sim->clumping > 1 ? sim->clumping * sim->total / upright_volume(edge) : 0,
                           .on_gpu = sim->on_gpu,
                           .processors = sim->processors,
                           .crowding = sim->crowding,
                           .field = &sim->field,
                           .skin = sim->control.skin,
                           .boundary = sim->frame.boundary,
                           .edge = edge,
                           .bounds = {{0, 0, 0}, {1, 1, 1}},
                           .ranks = md_team_size(team_of(sim)),
                           .window = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}}};
}

static bool find_bounds(MdSimulation *sim, int64_t step, const Resort *resort, Bounds *bounds, MdError *err)
{
    const MdBoundary *boundary = sim->frame.boundary;
    if (sim->total == 0 || (boundary[0] == MD_PERIODIC && boundary[1] == MD_PERIODIC && boundary[2] == MD_PERIODIC))
        return true;
    sim->backend->ops->find_bounds(sim->backend, step, resort, bounds);
    return md_team_combine(team_of(sim), MD_LEAST, bounds->low, 3, err) &&
           md_team_combine(team_of(sim), MD_GREATEST, bounds->high, 3, err);
}

static bool lay_out(MdSimulation *sim, int64_t step, const LayoutRequest *request, Grid *grid, MdError *err)
{
    if (choose_grid(request, grid, err) && update_mesh(sim, err))
        return true;
    if (!sim->has_started)
        return false;
    err->kind = MD_FAILURE;
    return md_fail_within(err, "step %" PRId64, step);
}

static bool plan_grid(MdSimulation *sim, int64_t step, const Resort *resort, LayoutRequest *request, Grid *grid,
                      MdError *err)
{
    Control *control = &sim->control;
    if (!resort->keeps_anchors)
        memcpy(control->built_edge, control->baths.edge, sizeof control->built_edge);
    *request = layout_request(sim, control->built_edge);
    return find_bounds(sim, step, resort, &request->bounds, err) && lay_out(sim, step, request, grid, err);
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
    sim->backend->ops->inspect_lists(sim->backend, step);
    agree_on_halts(sim, step);
}

static bool same_quanta(const double a[3], const double b[3])
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

bool build_lists(MdSimulation *sim, int64_t step, bool repeats_build, MdError *err)
{
    Control *control = &sim->control;
    Resort resort = {{control->quantum[0], control->quantum[1], control->quantum[2]}, repeats_build};
    LayoutRequest request;
    Grid grid;
    if (!plan_grid(sim, step, &resort, &request, &grid, err))
        return false;
    if (repeats_build && !same_quanta(grid.quantum, resort.quantum)) {
        resort.keeps_anchors = false;
        if (!plan_grid(sim, step, &resort, &request, &grid, err))
            return false;
    }
    sim->inspects_lists = gains_from_inspection(&request, &grid);
    if (sim->domain) {
        if (!hand_over(sim, step, &resort, &request, err) || !lay_out(sim, step, &request, &grid, err))
            return false;
        grid.territory = sim->domain->territory;
    }

    const Needs needs = control->needs;
    control->needs = (Needs){0};
    control->lists_are_spent = false;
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
    sim->backend->ops->build_lists(sim->backend, step, &grid, &resort, needs);
    forget_forces(sim);
    return true;
}

bool catch_up(MdSimulation *sim, int64_t *step, MdError *err)
{
    Control *control = &sim->control;
    if (!await_ranks(sim, err))
        return false;
    if (control->fault != NO_FAULT)
        return explain_fault(sim, control->fault, control->stop_step, err);
    if (control->stop_step != NEVER) {
        *step = control->stop_step;
        sim->crowding += control->needs.smaller_bricks;
        return build_lists(sim, *step, true, err);
    }
    if (control->stale_step == NEVER)
        return true;
    *step = control->stale_step;
    if (sim->inspects_lists && !control->lists_are_spent) {
        control->inspected_step = *step;
        lift_halt(sim);
        forget_forces(sim);
        return true;
    }
    sim->progress.rebuilds++;
    sim->stray_age = (control->stray_step < *step ? control->stray_step : *step) - sim->built_step;
    sim->build_interval = *step - sim->built_step;
    sim->built_step = *step;
    return build_lists(sim, *step, false, err);
}

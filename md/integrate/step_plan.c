#include "md/integrate/step_plan.h"

#include "md/integrate/langevin.h"

static void add(StepPlan *plan, bool wanted, StepOp op)
{
    if (wanted)
        plan->op[plan->count++] = op;
}

static bool has_turn(int64_t every, int64_t age)
{
    return every > 0 && age >= 0 && age % every == 0;
}

static void list_closing(const StepRules *rules, Tally tally, unsigned due, StepPlan *plan)
{
    const bool constrains = rules->integrator->constrains, kicks = !rules->has_langevin;
    add(plan, true, (StepOp){STEP_FORCES, .tally = tally});
    add(plan, kicks, (StepOp){rules->integrator->pushes ? STEP_PUSH : STEP_KICK, .closes = true});
    add(plan, kicks && constrains, (StepOp){.kind = STEP_RATTLE});
    for (int k = 0; k < rules->bath_count; k++)
        add(plan, true, rules->baths[k]);
    add(plan, constrains && tally != TALLY_NOTHING, (StepOp){STEP_CONSTRAINT_VIRIAL, .tally = tally});
    add(plan, due & IS_SUMMED, (StepOp){STEP_SUM, .tally = tally});
}

/* `scale` is what the velocities still lack of thermostat and barostat. */
static void list_verlet(const Integrator *integrator, StepOp scale, StepPlan *plan)
{
    add(plan, true, scale);
    add(plan, integrator->pushes, (StepOp){STEP_PUSH, .opens = true});
    add(plan, integrator->constrains, (StepOp){.kind = STEP_SHAKE});
    add(plan, true, (StepOp){.kind = STEP_DRIFT});
}

static void list_langevin(const Integrator *integrator, StepOp scale, bool lags, StepPlan *plan)
{
    add(plan, integrator->pushes, scale);
    add(plan, integrator->pushes && lags, (StepOp){STEP_PUSH, .closes = true});
    add(plan, integrator->pushes, (StepOp){STEP_PUSH, .opens = true});
    StepOp kick = integrator->pushes ? (StepOp){0} : scale;
    kick.kind = STEP_LANGEVIN;
    kick.parts = integrator->constrains ? LANGEVIN_KICKS : LANGEVIN_KICKS | LANGEVIN_DRIFTS;
    add(plan, true, kick);
    add(plan, integrator->constrains, (StepOp){STEP_RATTLE, .on_spare = true});
    add(plan, integrator->constrains, (StepOp){.kind = STEP_SHAKE});
    add(plan, integrator->constrains, (StepOp){STEP_LANGEVIN, .parts = LANGEVIN_DRIFTS});
}

/* Whether operation k is of this kind. If so it is taken out, since another kernel will do its work. */
static bool absorb(StepPlan *plan, int k, StepKind kind)
{
    if (k >= plan->count || plan->op[k].kind != kind)
        return false;
    memmove(&plan->op[k], &plan->op[k + 1], (size_t)(--plan->count - k) * sizeof *plan->op);
    return true;
}

/* Every fusion gives the bits of the plain order, except that sums are added in another. */
static void fuse(const StepRules *rules, StepPlan *plan)
{
    StepOp *op = plan->op;
    for (int k = 0; k + 1 < plan->count; k++) {
        if (op[k].kind == STEP_SCALE && op[k + 1].kind == STEP_SHAKE && rules->fuses_constraints) {
            absorb(plan, k + 1, STEP_SHAKE);
            op[k].kind = STEP_OPEN_RIGID;
        }
        if (op[k].kind == STEP_LANGEVIN && rules->fuses_constraints && absorb(plan, k + 1, STEP_RATTLE) &&
            absorb(plan, k + 1, STEP_SHAKE) && absorb(plan, k + 1, STEP_LANGEVIN))
            op[k].kind = STEP_LANGEVIN_RIGID;
        if (op[k].kind == STEP_SCALE || op[k].kind == STEP_OPEN_RIGID)
            absorb(plan, k + 1, STEP_DRIFT);
        if (op[k].kind == STEP_RATTLE && rules->fuses_constraints && usual_sums_suffice(rules->integrator) &&
            absorb(plan, k + 1, STEP_SUM))
            op[k].kind = STEP_CLOSE_RIGID;
        if (k > 0 && op[k].kind == STEP_OPEN_RIGID && absorb(plan, k - 1, STEP_RATTLE))
            op[k - 1].parts = 1;
    }

    /* The last force's kernel takes over the kick, and then the sums or the next opening. */
    if (!absorb(plan, 1, STEP_KICK))
        return;
    op[0].after = usual_sums_suffice(rules->integrator) && absorb(plan, 1, STEP_SUM) ? THEN_CLOSE_AND_SUM
                  : absorb(plan, 1, STEP_SCALE)                                      ? THEN_CLOSE_AND_OPEN
                                                                                     : THEN_CLOSE;
}

static unsigned due_at(const StepRules *rules, int64_t age)
{
    unsigned thermostats = 0;
    for (int k = 0; k < MD_MAX_THERMOSTATS; k++)
        thermostats |= has_turn(rules->thermostat_every[k], age) ? THERMOSTAT_ACTS << k : 0;
    const unsigned box = (has_turn(rules->box_every, age - 1) ? BOX_HAS_MOVED : 0) |
                         (has_turn(rules->box_every, age) ? BOX_WILL_MOVE : 0);
    const bool is_summed = thermostats || (rules->stress_every > 0 ? has_turn(rules->stress_every, age) : box != 0);
    return thermostats | box | (is_summed ? IS_SUMMED : 0);
}

StepPlan plan_step(const StepRules *rules, int64_t age, bool closes, bool opens, bool measures)
{
    const unsigned due = due_at(rules, age);
    const Tally for_box = rules->integrator->shears ? TALLY_ALL : TALLY_DIAGONAL;
    const Tally tally = measures                                                   ? TALLY_ALL
                        : due & IS_SUMMED && due & (BOX_HAS_MOVED | BOX_WILL_MOVE) ? for_box
                                                                                   : TALLY_NOTHING;
    const StepOp scale = {STEP_SCALE, closes && due, opens, .due = due};
    StepPlan plan;
    plan.count = 0;
    if (closes)
        list_closing(rules, tally, due, &plan);
    add(&plan, scale.closes || (opens && due & BOX_WILL_MOVE), (StepOp){STEP_COUPLE, scale.closes, opens, .due = due});
    add(&plan, opens && rules->integrator->max_move > 0, (StepOp){.kind = STEP_HASTE});
    add(&plan, opens && rules->integrator->max_move > 0, (StepOp){.kind = STEP_PACE});
    if (!opens)
        add(&plan, scale.closes, scale);
    else if (rules->has_langevin)
        list_langevin(rules->integrator, scale, age > 0, &plan);
    else
        list_verlet(rules->integrator, scale, &plan);
    add(&plan, opens && rules->has_sites, (StepOp){.kind = STEP_PLACE_SITES});
    add(&plan, opens && rules->has_langevin, (StepOp){.kind = STEP_BOOK_HEAT});
    fuse(rules, &plan);
    return plan;
}

StepPlan plan_catching_up(const StepRules *rules, bool on_spare)
{
    StepPlan plan;
    plan.count = 0;
    add(&plan, true, (StepOp){STEP_CATCH_UP, .on_spare = on_spare});
    add(&plan, rules->integrator->constrains, (StepOp){STEP_RATTLE, .on_spare = on_spare});
    return plan;
}

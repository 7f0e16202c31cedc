/* Constraints: rigid water by blocks, and other clusters one at a time. */
#include "md/cpu/cpu.h"
#include "md/integrate/constraints/dense_solve.h"

static void constrain_cluster(Cpu *cpu, const Particles *p, const ConstraintPass *pass, int cluster)
{
    const Clusters *clusters = &cpu->setup->clusters;
    const int first = clusters->first[cluster], count = clusters->first[cluster + 1] - first;
    if (count < 1)
        __builtin_unreachable(); /* Or GCC warns that `loaded` may be unset. */
    LoadedConstraint loaded[MAX_COUPLED];
    float lambda[MAX_COUPLED];
    for (int k = 0; k < count; k++)
        loaded[k] =
            load_constraint(p, &cpu->control, &cpu->grid.images, pass->problem, clusters->constraints[first + k]);
    if (!solve_constraints(pass->problem, loaded, count, pass->dt, clusters->tolerance, lambda)) {
        fail_cluster(&cpu->control, pass->step, cluster);
        return;
    }
    for (int k = 0; k < count; k++)
        finish_constraint(p, &cpu->control, pass, loaded, count, lambda, k);
}

static void constrain(Cpu *cpu, ConstraintProblem problem, const StepOp *op, int64_t step)
{
    const ConstraintPass pass = {problem, step, cpu->setup->integrator.dt, op->tally};
    const Clusters *clusters = &cpu->setup->clusters;
    Particles p = particles_at(&cpu->arrays, pass.step);
    p.velocity = op->on_spare ? p.spare : p.velocity;
    const int waters = clusters->first_of_kind[STAR_CLUSTERS];
#pragma omp parallel num_threads(cpu->threads)
    {
#pragma omp for nowait
        for (int first = 0; first < waters; first += BLOCK)
            cpu->kernels->constrain_waters(cpu, &p, &pass, first, first + BLOCK < waters ? first + BLOCK : waters);
#pragma omp for schedule(static, BLOCK) nowait
        for (int cluster = waters; cluster < cluster_count(clusters); cluster++)
            constrain_cluster(cpu, &p, &pass, cluster);
    }
}

void cpu_shake_step(Cpu *cpu, const StepOp *op, int64_t step)
{
    constrain(cpu, SOLVE_POSITIONS, op, step);
}

void cpu_rattle_step(Cpu *cpu, const StepOp *op, int64_t step)
{
    constrain(cpu, SOLVE_VELOCITIES, op, step);
}

void cpu_constraint_virial_step(Cpu *cpu, const StepOp *op, int64_t step)
{
    constrain(cpu, SOLVE_FORCES, op, step);
}

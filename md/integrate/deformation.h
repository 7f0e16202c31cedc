/* Moves the box, as a barostat and imposed strain rates ask, and books the work. The particles' positions are fractions
 * of the box, and follow. Strains are xx, yy, zz, xy, xz, yz; `age` counts the stage's steps. */
#ifndef MD_INTEGRATE_DEFORMATION_H
#define MD_INTEGRATE_DEFORMATION_H

#include "md/forces/force_sum.h"
#include "md/integrate/barostat.h"

typedef struct {
    Barostat barostat;
    double per_step[6]; /* The imposed strain. */
    bool shears;        /* By either. */
    double tail_virial; /* Along each axis, times the volume. */
    Vec3 field;         /* The applied force, for a fixed-point charge of 1. */
} Deformation;

MD_INLINE void take_stress(const Deformation *d, MdBaths *baths, const double sums[STEP_SUMS])
{
    const double tail = d->tail_virial != 0 ? d->tail_virial / upright_volume(baths->edge) : 0;
    for (int k = 0; k < 3; k++) {
        baths->twice_kinetic[k] = sums[SUM_KINETIC + k];
        baths->virial[k] = sums[SUM_VIRIAL + k] + tail;
        if (d->shears) {
            baths->twice_kinetic[3 + k] = sums[SUM_SHEAR_KINETIC + k];
            baths->virial[3 + k] = sums[SUM_SHEAR_VIRIAL + k];
        }
    }
}

/* On the way from one step to the next. Along an axis it is logarithmic. */
MD_INLINE void step_strain(const Deformation *d, const MdBaths *baths, int64_t age, double strain[6])
{
    MD_UNROLL
    for (int k = 0; k < 6; k++)
        strain[k] = k >= 3 && !d->shears  ? 0
                    : d->per_step[k] != 0 ? d->per_step[k]
                                          : baths->piston[k] * d->barostat.interval;
    if (d->per_step[0] == 0 && d->per_step[1] == 0 && d->per_step[2] == 0)
        return;
    MD_UNROLL
    for (int axis = 0; axis < 3; axis++)
        if (d->per_step[axis] != 0)
            strain[axis] = log1p(strain[axis] / (1 + strain[axis] * (double)age));
}

MD_INLINE bool has_piston(const Barostat *barostat, int k)
{
    return barostat->kind == MD_MTK && barostat->target.axes[k];
}

/* Half the work of that strain, judged at one of its ends. An `mtk` piston works against the outside pressure, and
 * keeps its own account with the particles. */
MD_INLINE void book_half_the_work(const Deformation *d, MdBaths *baths, const double strain[6])
{
    MD_UNROLL
    for (int k = 0; k < 6; k++) {
        if (k >= 3 && !d->shears)
            return;
        const double stress = has_piston(&d->barostat, k) ? d->barostat.target.pressure[k] * upright_volume(baths->edge)
                                                          : baths->virial[k];
        baths->reservoir += 0.5 * stress * strain[k];
    }
}

/* The step's strain has carried the charges along the applied field. */
MD_INLINE void book_field_work(const Deformation *d, MdBaths *baths, const double strain[6], const double dipole[3])
{
    const double field[3] = {d->field.x, d->field.y, d->field.z};
    if (field[0] == 0 && field[1] == 0 && field[2] == 0)
        return;
    double moment[3];
    for (int axis = 0; axis < 3; axis++) {
        moment[axis] =
            dipole[0] * baths->edge[0][axis] + dipole[1] * baths->edge[1][axis] + dipole[2] * baths->edge[2][axis];
        baths->reservoir -= field[axis] * growth(-strain[axis]) * moment[axis];
    }
    if (d->shears)
        baths->reservoir +=
            field[0] * (strain[3] * moment[1] + strain[4] * moment[2]) + field[1] * strain[5] * moment[2];
}

/* Adds `change` times the velocities along one axis to those along another. The indices are into the kinetic tensor. */
MD_INLINE void shear_velocities(const Deformation *d, MdBaths *baths, double change, int mixed, int to, int from,
                                int to_third, int from_third)
{
    double *kinetic = baths->twice_kinetic;
    const double gain = change * (2 * kinetic[mixed] + change * kinetic[from]);
    if (!has_piston(&d->barostat, mixed))
        baths->reservoir -= gain / 2;
    if (d->barostat.kind == MD_NO_BAROSTAT)
        return; /* The latest sums then stand for several steps. */
    kinetic[to] += gain;
    kinetic[mixed] += change * kinetic[from];
    kinetic[to_third] += change * kinetic[from_third];
}

/* Half a step of the drag on the velocities. `change` comes in as zeros. */
MD_INLINE void drag_velocities(const Deformation *d, MdBaths *baths, const double strain[6], double change[6])
{
    for (int axis = 0; axis < 3 && d->barostat.kind != MD_NO_BAROSTAT; axis++) {
        change[axis] = barostat_drag(&d->barostat, baths, axis);
        const double gain = baths->twice_kinetic[axis] * change[axis] * (2 + change[axis]);
        baths->twice_kinetic[axis] += gain;
        baths->drift[axis] *= 1 + change[axis];
        if (d->barostat.kind != MD_MTK)
            baths->reservoir -= gain / 2;
    }
    if (!d->shears)
        return;
    for (int k = 3; k < 6; k++)
        change[k] = -strain[k] / 2;
    shear_velocities(d, baths, change[3], 3, 0, 1, 4, 5);
    shear_velocities(d, baths, change[4], 4, 0, 2, 3, 5);
    shear_velocities(d, baths, change[5], 5, 1, 2, 3, 4);
}

/* Ends a step that has moved the box. */
MD_INLINE void close_deformation(const Deformation *d, const Thermostat *thermostat, MdBaths *baths, int64_t age,
                                 const double dipole[3], double drag[6])
{
    double strain[6];
    step_strain(d, baths, age - 1, strain);
    book_field_work(d, baths, strain, dipole);
    book_half_the_work(d, baths, strain);
    drag_velocities(d, baths, strain, drag);
    if (d->barostat.kind == MD_MTK) {
        const double kt = thermostat_target(thermostat, age);
        mtk_kick(&d->barostat, baths);
        mtk_thermalize(&d->barostat, baths, chain_mass(thermostat, kt, d->barostat.tau), kt);
    }
}

MD_INLINE void shear_by_half(const double strain[6], double edge[3][3])
{
    const double xy = strain[3] / 2, xz = strain[4] / 2, yz = strain[5] / 2;
    edge[1][0] += xy * edge[1][1];
    edge[2][0] += xy * edge[2][1] + (xz + xy * yz / 2) * edge[2][2];
    edge[2][1] += yz * edge[2][2];
}

MD_INLINE void strain_box(Control *control, bool shears, const double strain[6])
{
    double(*edge)[3] = control->baths.edge, halfway[3][3];
    if (shears)
        shear_by_half(strain, edge);
    for (int axis = 0; axis < 3; axis++) {
        const double half = 1 + growth(strain[axis] / 2);
        for (int k = 0; k < 3; k++) {
            halfway[k][axis] = edge[k][axis] * half;
            edge[k][axis] = halfway[k][axis] * half;
        }
    }
    if (shears)
        shear_by_half(strain, edge);
    control_follow_box(control, halfway);
}

/* Begins a step that moves the box. */
MD_INLINE void open_deformation(const Deformation *d, const Thermostat *thermostat, Control *control, uint64_t seed,
                                int64_t step, int64_t age)
{
    const double largest_strain = 0.1;
    MdBaths *baths = &control->baths;
    if (d->barostat.kind == MD_MTK)
        mtk_kick(&d->barostat, baths);
    else if (d->barostat.kind == MD_C_RESCALE)
        c_rescale_draw(&d->barostat, baths, thermostat_target(thermostat, age), seed, step_of_run(control, step));

    double drag[6] = {0, 0, 0, 0, 0, 0}, strain[6];
    step_strain(d, baths, age, strain);
    drag_velocities(d, baths, strain, drag);
    control->opening_change = narrowed(wide3(drag[0], drag[1], drag[2]), 1);
    control->opening_shear = narrowed(wide3(drag[3], drag[4], drag[5]), 1);
    book_half_the_work(d, baths, strain);
    bool is_small = true;
    MD_UNROLL
    for (int k = 0; k < 6; k++)
        is_small &= fabs(strain[k]) < largest_strain;
    if (is_small)
        strain_box(control, d->shears, strain);
    else
        raise_fault(control, FAULT_BOX, step);
}

#endif

/* NEP on the CPU. An atom's neighbours of one element fill a register's lanes. */
#include "md/cpu/simd/batch.h"
#include "md/forces/nep/nep.h"

/* One atom's work. Its row of the partials holds `capacity` each of x, y, z and the list entry. */
typedef struct {
    const Cpu *cpu;
    const Nep *nep;
    int slot, element, capacity, count;
    Tally tally;
    ForceSum force_sum;
    Vec3 torque;
    Floats radial[MD_NEP_MAX_FUNCTIONS], moments[MD_NEP_MAX_FUNCTIONS * MAX_MOMENTS];
    float summed_moments[MD_NEP_MAX_FUNCTIONS * MAX_MOMENTS], weights[MD_NEP_MAX_FUNCTIONS * MAX_MOMENTS];
} Atom;

/* Up to LANES neighbours of one element. */
typedef struct {
    int element, count;
    NepPair pair;
    Vectors d; /* From the atom. */
    Floats r2, counts;
    uint32_t entry[LANES];
} Neighbors;

typedef void Visit(Atom *atom, const Neighbors *near);

MD_INLINE void visit_element(Atom *atom, const Batch *batch, const int *elements, NepPair pair, float cutoff2,
                             Visit *visit)
{
    const Neighbors none = {pair.element, .pair = pair, .r2 = every_lane(cutoff2)};
    Neighbors near = none;
    for (int first = 0; first < batch->count; first += LANES) {
        const Ints wanted =
            (*(const Ints *)&elements[first] == pair.element) & (*(const Floats *)&batch->r2[first] < cutoff2);
        for (unsigned bits = lane_bits(wanted); bits; bits &= bits - 1) {
            const int k = first + __builtin_ctz(bits), lane = near.count++;
            near.d.x[lane] = -batch->x[k];
            near.d.y[lane] = -batch->y[k];
            near.d.z[lane] = -batch->z[k];
            near.r2[lane] = batch->r2[k];
            near.counts[lane] = 1;
            near.entry[lane] = batch->entry[k];
            if (near.count == LANES) {
                visit(atom, &near);
                near = none;
            }
        }
    }
    if (near.count > 0)
        visit(atom, &near);
}

/* Either visit may be NULL. */
static void visit_neighbors(Atom *atom, const Particles *p, Block block, Visit *radial, Visit *angular)
{
    Batch batch;
    for (batch_begin(&batch, block, atom->slot); batch_next(&batch, atom->cpu, p->position, atom->slot);) {
        int elements[BATCH], present = 0;
        const NepPair *pairs[BATCH];
        uint64_t seen[4] = {0};
        for (int k = 0; k < batch.count; k++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): batch_next has filled it. */
            const NepPair *pair = nep_pair(atom->nep, atom->element, batch.payload[k]);
            const int element = elements[k] = pair->radial2 > 0 ? pair->element : -1;
            if (element >= 0 && !(seen[element / 64] >> element % 64 & 1)) {
                seen[element / 64] |= UINT64_C(1) << element % 64;
                pairs[present++] = pair;
            }
        }
        for (int k = 0; k < present; k++) {
            if (radial)
                visit_element(atom, &batch, elements, *pairs[k], pairs[k]->radial2, radial);
            if (angular)
                visit_element(atom, &batch, elements, *pairs[k], pairs[k]->angular2, angular);
        }
    }
}

MD_INLINE Floats inverse_distances(const Neighbors *near)
{
    Floats inverse_r;
    for (int k = 0; k < LANES; k++)
        inverse_r[k] = inverse_root(near->r2[k]);
    return inverse_r;
}

MD_INLINE Vectors directions(const Neighbors *near, Floats inverse_r)
{
    return (Vectors){near->d.x * inverse_r, near->d.y * inverse_r, near->d.z * inverse_r};
}

MD_INLINE void radial_basis_of(const Nep *nep, const Neighbors *near, Floats inverse_r, Basis *basis)
{
    basis_at(nep->radial_basis, near->r2 * inverse_r, near->pair.inverse_radial, near->counts, basis);
}

/* `slopes` may be NULL. */
MD_INLINE void angular_functions(const Atom *atom, const Neighbors *near, Floats inverse_r, Floats *g, Floats *slopes)
{
    const Nep *nep = atom->nep;
    const int size = nep->angular_basis, group_size = nep->group_size;
    const float *groups = angular_coefficients(nep, atom->element, near->element);
    Basis basis;
    basis_at(size, near->r2 * inverse_r, groups[group_size * size], near->counts, &basis);
    for (int n = 0; n < nep->angular_count; groups += group_length(group_size, size))
        for (int k = 0; k < group_size && n < nep->angular_count; k++, n++) {
            g[n] = series_at(size, &groups[k * size], basis.value);
            if (slopes)
                slopes[n] = series_at(size, &groups[k * size], basis.slope);
        }
}

static float *partials_of(const Atom *atom, int slot)
{
    return (float *)atom->cpu->arrays.at[atom->nep->partials] + (int64_t)slot * 4 * atom->capacity;
}

static float *series_of(const Atom *atom, int slot, int element)
{
    const Nep *nep = atom->nep;
    return (float *)atom->cpu->arrays.at[nep->series] +
           ((int64_t)slot * nep->elements + element) * series_length(nep->radial_basis);
}

static void sum_radial(Atom *atom, const Neighbors *near)
{
    const Nep *nep = atom->nep;
    const float *c = radial_coefficients(nep, atom->element, near->element);
    Basis basis;
    radial_basis_of(nep, near, inverse_distances(near), &basis);
    for (int n = 0; n < nep->radial_count; n++, c += series_length(nep->radial_basis))
        atom->radial[n] += series_at(nep->radial_basis, c, basis.value);
}

static void sum_moments(Atom *atom, const Neighbors *near)
{
    const Nep *nep = atom->nep;
    const Floats inverse_r = inverse_distances(near);
    Floats g[MD_NEP_MAX_FUNCTIONS];
    angular_functions(atom, near, inverse_r, g, NULL);
    if (nep->l_max == USUAL_L)
        add_moments(nep->angular_count, USUAL_L, g, directions(near, inverse_r), atom->moments);
    else
        add_moments(nep->angular_count, nep->l_max, g, directions(near, inverse_r), atom->moments);
    atom->count += near->count;
}

static void store_partials(Atom *atom, const Neighbors *near)
{
    const Nep *nep = atom->nep;
    const Floats inverse_r = inverse_distances(near);
    const Vectors u = directions(near, inverse_r);
    Floats g[MD_NEP_MAX_FUNCTIONS], slopes[MD_NEP_MAX_FUNCTIONS];
    angular_functions(atom, near, inverse_r, g, slopes);
    const Vectors p =
        nep->l_max == USUAL_L
            ? moments_gradient(nep->angular_count, USUAL_L, atom->weights, g, slopes, u, inverse_r, every_lane(0))
            : moments_gradient(nep->angular_count, nep->l_max, atom->weights, g, slopes, u, inverse_r, every_lane(0));
    for (int k = 0; k < near->count; k++) {
        float *column = partials_of(atom, atom->slot) + atom->count++;
        const float parts[3] = {p.x[k], p.y[k], p.z[k]};
        for (int axis = 0; axis < 3; axis++, column += atom->capacity)
            *column = parts[axis];
        memcpy(column, &near->entry[k], sizeof *column);
        atom->force_sum.force = plus(atom->force_sum.force, vec3(parts[0], parts[1], parts[2]));
    }
}

/* From the sums over neighbours to the energy, the weights of the moments, and the radial series. */
static float run_network(Atom *atom)
{
    const Nep *nep = atom->nep;
    const int moments = moment_count(nep->l_max);
    float *s = atom->summed_moments;
    float q[NEP_MAX_WIDTH] = {0}, slopes[NEP_MAX_WIDTH] = {0}, energy = 0;
    for (int n = 0; n < nep->radial_count; n++)
        q[n] = sum_lanes(atom->radial[n]);
    for (int k = 0; k < nep->angular_count * moments; k++)
        s[k] = sum_lanes(atom->moments[k]);
    for (int n = 0; n < nep->angular_count; n++)
        describe(&nep->invariants, nep->l_max, true, &s[n * moments], (Descriptors){&q[n], 1});

    const float *row = &nep->network[(int64_t)atom->element * nep->neurons * (nep->width + NEURON_EXTRAS)];
    for (int h = 0; h < nep->neurons; h++, row += nep->width + NEURON_EXTRAS)
        energy += fire_neuron(nep->width, row, q, slopes);

    for (int n = 0; n < nep->angular_count; n++)
        weigh_moments(&nep->invariants, nep->l_max, true, &s[n * moments], (Descriptors){&slopes[n], 1},
                      &atom->weights[n * moments]);
    for (int other = 0; other < nep->elements; other++)
        for (int k = 0; k < nep->radial_basis; k += 4)
            *(Vec4 *)&series_of(atom, atom->slot, other)[k] =
                fold_radial(nep, atom->element, other, (Descriptors){slopes, 1}, k);
    return energy - nep->offset[atom->element];
}

/* False if the term does not see the atom. */
static bool begin_atom(Atom *atom, const Cpu *cpu, const Particles *p, const Force *force, int slot)
{
    atom->cpu = cpu;
    atom->nep = force->data;
    atom->slot = slot;
    atom->element = atom->nep->element_of[species_of(p->position[slot].type_charge)];
    atom->capacity = cpu->arrays.neighbor_capacity;
    atom->count = 0;
    atom->force_sum = zero_force_sum();
    return atom->element >= 0;
}

static void energies_block(Cpu *cpu, const Particles *p, const Force *force, const Pass *pass, Block block)
{
    const Nep *nep = force->data;
    Atom atom;
    for (int slot = block.first; slot < block.end; slot++) {
        if (!begin_atom(&atom, cpu, p, force, slot))
            continue;
        memset(atom.radial, 0, nep->radial_count * sizeof(Floats));
        memset(atom.moments, 0, (size_t)nep->angular_count * moment_count(nep->l_max) * sizeof(Floats));
        visit_neighbors(&atom, p, block, sum_radial, sum_moments);
        if (!neighbors_fit(atom.count, atom.capacity, &cpu->control, pass->step))
            return;
        const float energy = run_network(&atom);
        atom.count = 0;
        visit_neighbors(&atom, p, block, NULL, store_partials);
        ((Vec4 *)cpu->arrays.at[nep->own])[slot] = vec4(atom.force_sum.force, energy);
    }
}

static void add_radial_forces(Atom *atom, const Neighbors *near)
{
    const Nep *nep = atom->nep;
    const Floats inverse_r = inverse_distances(near);
    Basis basis;
    radial_basis_of(nep, near, inverse_r, &basis);
    const Floats own = series_at(nep->radial_basis, series_of(atom, atom->slot, near->element), basis.slope);
    for (int k = 0; k < near->count; k++) {
        const float *series = series_of(atom, (int)(near->entry[k] & atom->cpu->grid.images.slot_mask), atom->element);
        add_central_slopes(&atom->force_sum, atom->tally, vec3(-near->d.x[k], -near->d.y[k], -near->d.z[k]),
                           inverse_r[k], own[k], series_at(nep->radial_basis, series, basis.slope)[k]);
    }
}

/* It is there, since cutoffs and separations are exactly symmetric. Entries of earlier steps come only after it. */
static int place_among(const uint32_t *entries, int capacity, uint32_t wanted)
{
    for (int first = 0; first < capacity; first += LANES) {
        const unsigned matches = lane_bits(*(const Words *)&entries[first] == wanted);
        if (matches)
            return first + __builtin_ctz(matches);
    }
    return 0;
}

static void gather_partials(Atom *atom, const Neighbors *near)
{
    const Nep *nep = atom->nep;
    const Images *images = &atom->cpu->grid.images;
    const int64_t capacity = atom->capacity;
    for (int k = 0; k < near->count; k++) {
        const float *row = partials_of(atom, (int)(near->entry[k] & images->slot_mask));
        const float *column = row + place_among((const uint32_t *)&row[3 * capacity], atom->capacity,
                                                reverse_entry(images, atom->slot, near->entry[k]));
        const Vec3 d = vec3(-near->d.x[k], -near->d.y[k], -near->d.z[k]),
                   pull = vec3(-column[0], -column[capacity], -column[2 * capacity]);
        atom->force_sum.force = plus(atom->force_sum.force, pull);
        add_pull_virial(&atom->force_sum, atom->tally, d, pull);
        if (atom->tally == TALLY_ALL)
            atom->torque = plus(atom->torque, cross(d, pull));
        if (near->r2[k] < nep->zbl_reach2)
            add_nep_zbl(&nep->zbl[atom->element * nep->elements + near->element], atom->tally, d, near->r2[k],
                        &atom->force_sum);
    }
}

static void forces_block(Cpu *cpu, const Particles *p, const Force *force, const Pass *pass, Block block)
{
    const Vec4 *own = cpu->arrays.at[((const Nep *)force->data)->own];
    ForceSum force_sums[BLOCK];
    Atom atom;
    atom.tally = pass->tally;
    for (int slot = block.first; slot < block.end; slot++) {
        if (begin_atom(&atom, cpu, p, force, slot)) {
            atom.force_sum.force = own[slot].xyz;
            atom.force_sum.energy = own[slot].w;
            atom.torque = vec3(0, 0, 0);
            visit_neighbors(&atom, p, block, add_radial_forces, gather_partials);
            if (wants_heat_virial(&cpu->arrays, *pass))
                add_nep_heat_virial(p, slot, atom.torque);
        }
        force_sums[slot - block.first] = atom.force_sum;
    }
    finish_block(cpu, p, pass, block, force_sums);
}

void SIMD(cpu_nep_pass)(Cpu *cpu, const Force *force, Pass pass)
{
    if (pass.index == 0)
        cpu_run_blocks(cpu, energies_block, listed_count(&cpu->arrays, &cpu->grid), force, pass);
    else
        cpu_run_blocks(cpu, forces_block, cpu->arrays.count, force, pass);
}

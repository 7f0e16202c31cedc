#include "md/model/lattice.h"

#include <Random123/threefry.h>
#include <math.h>
#include <string.h>

#include "md/model/memory.h"
#include "md/model/molecule_copies.h"
#include "md/model/threads.h"

typedef struct {
    int site_count;
    double edge_squared[3]; /* In units of the constant. */
    double site[8][3];      /* Fractions of the edges. */
} UnitCell;

/* clang-format off */
#define FCC_SITES {0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}
static const UnitCell CELLS[] = {
    [MD_SC]       = {1, {1, 1, 1}, {{0, 0, 0}}},
    [MD_BCC]      = {2, {1, 1, 1}, {{0, 0, 0}, {0.5, 0.5, 0.5}}},
    [MD_FCC]      = {4, {1, 1, 1}, {FCC_SITES}},
    [MD_HCP]      = {4, {1, 3, 8.0 / 3}, {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 5.0 / 6, 0.5}, {0, 1.0 / 3, 0.5}}},
    [MD_DIAMOND]  = {8, {1, 1, 1}, {FCC_SITES, {0.25, 0.25, 0.25}, {0.25, 0.75, 0.75}, {0.75, 0.25, 0.75},
                                    {0.75, 0.75, 0.25}}},
    [MD_ROCKSALT] = {8, {1, 1, 1}, {FCC_SITES, {0.5, 0, 0}, {0, 0.5, 0}, {0, 0, 0.5}, {0.5, 0.5, 0.5}}},
};
/* clang-format on */

double md_lattice_constant(MdLatticeKind kind, double density)
{
    const UnitCell *cell = &CELLS[kind];
    const double volume = sqrt(cell->edge_squared[0] * cell->edge_squared[1] * cell->edge_squared[2]);
    return cbrt(cell->site_count / (density * volume));
}

static bool allocate_copies(MdSystem *system, MdComm *comm, int64_t each, const int64_t copies[3], int species_count,
                            MdError *err)
{
    const double count = (double)each * (double)copies[0] * (double)copies[1] * (double)copies[2];
    if (count <= MD_MAX_PARTICLES)
        return md_system_allocate_slice(system, comm, (int64_t)count, species_count, err);
    md_fail(err, MD_BAD_INPUT, "this makes %.0f particles, more than the limit of %d; use smaller numbers", count,
            MD_MAX_PARTICLES);
    return false;
}

/* Where block `index` lies in a grid of `counts` blocks, x running fastest. */
static void grid_place(int64_t index, const int64_t counts[3], double place[3])
{
    const int64_t row = index / counts[0], layer = row / counts[1];
    place[0] = (double)(index % counts[0]);
    place[1] = (double)(row % counts[1]);
    place[2] = (double)layer;
}

/* The blocks of `each` particles that reach into the system's slice. */
static MdSlice blocks_in_slice(const MdSystem *system, int64_t each)
{
    const int64_t first = system->first / each;
    return (MdSlice){first, (system->first + system->count + each - 1) / each - first};
}

/* Those of `count` particles from `first` on that are in the system's slice, counted from `first`. */
static MdSlice part_in_slice(const MdSystem *system, int64_t first, int64_t count)
{
    const int64_t start = system->first > first ? system->first - first : 0;
    const int64_t end = system->first + system->count - first;
    return (MdSlice){start, (end < count ? end : count) - start};
}

bool md_lattice_build(MdLattice lattice, int species_count, MdComm *comm, MdSystem *system, MdError *err)
{
    const UnitCell *cell = &CELLS[lattice.kind];
    if (!allocate_copies(system, comm, cell->site_count, lattice.cells, species_count, err))
        return false;
    double edge[3];
    system->box = (MdBox){0};
    for (int k = 0; k < 3; k++) {
        edge[k] = lattice.constant * sqrt(cell->edge_squared[k]);
        system->box.edge[k][k] = edge[k] * (double)lattice.cells[k];
    }

    const MdSlice cells = blocks_in_slice(system, cell->site_count);
#pragma omp parallel for schedule(static) if (system->count > MD_PARTICLES_WORTH_THREADS)
    for (int64_t index = cells.first; index < cells.first + cells.count; index++) {
        double corner[3];
        grid_place(index, lattice.cells, corner);
        const MdSlice sites = part_in_slice(system, index * cell->site_count, cell->site_count);
        for (int64_t site = sites.first; site < sites.first + sites.count; site++) {
            const int64_t i = index * cell->site_count + site - system->first;
            system->id[i] = system->first + i + 1;
            if (lattice.kind == MD_ROCKSALT && site >= 4)
                system->species_of[i] = 1;
            for (int k = 0; k < 3; k++)
                system->position[i][k] = (corner[k] + cell->site[site][k]) * edge[k];
        }
    }
    return true;
}

void md_assign_species(MdSystem *system, const double *fractions, uint64_t seed)
{
    const int64_t particles = md_system_total(system);
    double total = 0, so_far = 0;
    for (int s = 0; s < system->species_count; s++)
        total += fractions[s];
    /* Rounding the running sum makes the numbers add up exactly. */
    int64_t left[MD_MAX_SPECIES] = {0}, given = 0;
    for (int s = 0; s < system->species_count; s++) {
        so_far += fractions[s];
        left[s] = llround(so_far / total * (double)particles) - given;
        given += left[s];
    }

    /* Drawing from an urn without replacement walks memory in order, which a shuffle does not. The dynamics use Philox,
     * so Threefry with the same seed is independent of them. A rank repeats the draws before its slice. */
    const threefry2x64_key_t key = {{seed, 0}};
    for (int64_t i = 0; i < system->first + system->count; i++) {
        const threefry2x64_ctr_t counter = {{(uint64_t)i, 0}};
        int64_t ball = (int64_t)(threefry2x64(counter, key).v[0] % (uint64_t)(particles - i));
        int s = 0;
        while (ball >= left[s])
            ball -= left[s++];
        left[s]--;
        if (i >= system->first)
            system->species_of[i - system->first] = s;
    }
}

typedef struct {
    const MdSystem *small;
    const int64_t *copies;
    int64_t id_stride, molecule_stride, residue_stride; /* From one copy to the next. */
} Replication;

static bool choose_strides(Replication *plan, MdError *err)
{
    const MdSystem *small = plan->small;
    int64_t highest_molecule = 0, highest_residue = 0;
    for (int64_t k = 0; small->names && k < small->count; k++)
        highest_residue =
            small->names[k].residue_number > highest_residue ? small->names[k].residue_number : highest_residue;
    for (int64_t k = 0; small->molecule && k < small->count; k++)
        highest_molecule = small->molecule[k] > highest_molecule ? small->molecule[k] : highest_molecule;
    /* The least complement is that of the greatest. */
    int64_t least[4] = {small->count > 0 ? small->id[0] : INT64_MAX,
                        small->count > 0 ? ~small->id[small->count - 1] : INT64_MAX, ~highest_molecule,
                        ~highest_residue};
    if (!md_comm_least(small->comm, least, 4, err))
        return false;
    const int64_t first_id = least[0], last_id = ~least[1];
    const int64_t limit = INT64_MAX / (plan->copies[0] * plan->copies[1] * plan->copies[2]);
    if (first_id < 0 || last_id >= limit)
        return md_fail(err, MD_BAD_INPUT, "the copies' ids would not fit in 63 bits; number the particles from 1");
    plan->id_stride = last_id + (first_id == 0);
    plan->molecule_stride = ~least[2];
    plan->residue_stride = ~least[3];
    return plan->molecule_stride < limit ||
           md_fail(err, MD_BAD_INPUT, "the copies' molecule ids would not fit in 63 bits; number them from 1");
}

/* Fills in those copies of a piece of the small system that fall in the large one's slice. */
static void copy_piece(const Replication *plan, const MdSystem *piece, MdSystem *large)
{
    const MdBox *box = &plan->small->box;
    const int64_t each = md_system_total(plan->small);
    const MdSlice copies = blocks_in_slice(large, each);
#pragma omp parallel for schedule(static) if (copies.count * piece->count > MD_PARTICLES_WORTH_THREADS)
    for (int64_t copy = copies.first; copy < copies.first + copies.count; copy++) {
        double place[3], shift[3];
        grid_place(copy, plan->copies, place);
        for (int k = 0; k < 3; k++)
            shift[k] = place[0] * box->edge[0][k] + place[1] * box->edge[1][k] + place[2] * box->edge[2][k];
        const int64_t start = copy * each + piece->first;
        const MdSlice part = part_in_slice(large, start, piece->count);
        for (int64_t from = part.first; from < part.first + part.count; from++) {
            const int64_t to = start + from - large->first;
            large->id[to] = piece->id[from] + copy * plan->id_stride;
            large->species_of[to] = piece->species_of[from];
            large->mass[to] = piece->mass[from];
            large->charge[to] = piece->charge[from];
            for (int k = 0; k < 3; k++) {
                large->position[to][k] = piece->position[from][k] + shift[k];
                large->velocity[to][k] = piece->velocity[from][k];
            }
            /* As in LAMMPS, an id of 0 or less stands for no molecule. */
            if (piece->molecule)
                large->molecule[to] =
                    piece->molecule[from] + (piece->molecule[from] > 0 ? copy * plan->molecule_stride : 0);
            if (piece->names) {
                large->names[to] = piece->names[from];
                large->names[to].residue_number =
                    (int32_t)(piece->names[from].residue_number + copy * plan->residue_stride);
            }
        }
    }
}

static bool allocate_molecules(const MdSystem *small, MdSystem *system, MdError *err)
{
    return (!small->molecule ||
            (system->molecule = md_allocate(system->count, sizeof *system->molecule, "molecule ids", err))) &&
           (!small->names || (system->names = md_allocate(system->count, sizeof *system->names, "atom names", err)));
}

static bool broadcast_piece(MdComm *comm, int holder, const MdSystem *piece, MdError *err)
{
    const size_t count = piece->count;
    return md_comm_broadcast(comm, holder, piece->id, count * sizeof *piece->id, err) &&
           md_comm_broadcast(comm, holder, piece->species_of, count * sizeof *piece->species_of, err) &&
           md_comm_broadcast(comm, holder, piece->mass, count * sizeof *piece->mass, err) &&
           md_comm_broadcast(comm, holder, piece->charge, count * sizeof *piece->charge, err) &&
           md_comm_broadcast(comm, holder, piece->position, count * sizeof *piece->position, err) &&
           md_comm_broadcast(comm, holder, piece->velocity, count * sizeof *piece->velocity, err) &&
           (!piece->molecule ||
            md_comm_broadcast(comm, holder, piece->molecule, count * sizeof *piece->molecule, err)) &&
           (!piece->names || md_comm_broadcast(comm, holder, piece->names, count * sizeof *piece->names, err));
}

static bool copy_slice_of(const Replication *plan, int holder, MdSystem *large, MdError *err)
{
    const MdSystem *small = plan->small;
    const MdSlice slice = md_slice_of(md_system_total(small), holder, md_comm_size(small->comm));
    if (slice.count == 0)
        return true;
    MdSystem visitor = {0};
    const MdSystem *piece = holder == md_comm_rank(small->comm) ? small : &visitor;
    const bool arrived = (piece == small || (md_system_allocate(&visitor, slice.count, 0, err) &&
                                             allocate_molecules(small, &visitor, err))) &&
                         broadcast_piece(small->comm, holder, piece, err);
    visitor.first = slice.first;
    if (arrived)
        copy_piece(plan, piece, large);
    md_system_free(&visitor);
    return arrived;
}

bool md_replicate(MdSystem *system, const int64_t copies[3], MdError *err)
{
    const int64_t each = md_system_total(system);
    if (each == 0 || (copies[0] == 1 && copies[1] == 1 && copies[2] == 1))
        return true;
    MdSystem large = {.box = system->box};
    if (!allocate_copies(&large, system->comm, each, copies, system->species_count, err))
        return false;
    memcpy(large.species, system->species, (size_t)system->species_count * sizeof *large.species);
    for (int a = 0; a < 3; a++)
        for (int k = 0; k < 3; k++)
            large.box.edge[a][k] *= (double)copies[a];

    Replication plan = {.small = system, .copies = copies};
    bool copied = choose_strides(&plan, err) && allocate_molecules(system, &large, err);
    for (int holder = 0; copied && holder < md_comm_size(system->comm); holder++)
        copied = copy_slice_of(&plan, holder, &large, err);
    if (!copied || !md_copy_molecules(system, copies, &large, err)) {
        md_system_free(&large);
        return false;
    }
    md_system_free(system);
    *system = large;
    return true;
}

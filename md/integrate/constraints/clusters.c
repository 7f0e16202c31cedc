/* Turns constrained bonds and angles into distances, and groups those that share particles into clusters. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "md/forces/force_field.h"
#include "md/integrate/constraints/clusters.h"
#include "md/model/memory.h"

typedef struct {
    Constraint constraint;
    int root; /* The lowest particle of its cluster. */
    int kind;
} Entry;

void name_cluster(const MdSystem *system, const Constraint *constraints, int count, char *text, size_t capacity)
{
    size_t used = 0;
    text[0] = 0;
    for (int last = -1; used + 32 < capacity;) {
        int next = INT32_MAX;
        for (int k = 0; k < 2 * count; k++) {
            const int particle = k % 2 ? constraints[k / 2].second : constraints[k / 2].first;
            next = particle > last && particle < next ? particle : next;
        }
        if (next == INT32_MAX)
            return;
        used += (size_t)snprintf(text + used, capacity - used, "%s%" PRId64, used ? ", " : "", system->id[next]);
        last = next;
    }
    snprintf(text + used, capacity - used, ", ...");
}

static bool is_held(const MdModel *model, MdBondedKind kind, const MdBonded *item)
{
    const MdBondedCoeffs *coeffs = model->molecules.terms[kind].coeffs;
    return coeffs && coeffs[item->type].constrained;
}

/* A length in the engine's units, or an angle in radians. */
static float rest_of(const Setup *setup, MdBondedKind kind, const MdBonded *item)
{
    const MdBondedTerm *term = &setup->model->molecules.terms[kind];
    const double *parameters = term->coeffs[item->type].parameters;
    const double rest = parameters[md_style_of_type(term, item->type) == MD_BOND_MORSE ? 2 : 1];
    return (float)(kind == MD_BONDS ? rest / setup->scales.length : rest * (M_PI / 180));
}

static int by_cluster(const void *first, const void *second)
{
    const Entry *a = first, *b = second;
    if (a->root != b->root)
        return a->root - b->root;
    return a->constraint.first != b->constraint.first ? a->constraint.first - b->constraint.first
                                                      : a->constraint.second - b->constraint.second;
}

static Constraint between(int a, int b, float length)
{
    return (Constraint){a < b ? a : b, a < b ? b : a, length};
}

/* 0 if none of the bonds, which are in order, joins the two. */
static float held_length(const Entry *bonds, int64_t count, int a, int b)
{
    const Entry *bond =
        bsearch(&(Entry){.constraint = between(a, b, 0)}, bonds, (size_t)count, sizeof *bonds, by_cluster);
    return bond ? bond->constraint.length : 0;
}

/* An angle is held by the distance between its ends. */
static bool constraint_of(const Setup *setup, MdBondedKind kind, const MdBonded *item, const Entry *bonds,
                          int64_t bond_count, Constraint *c)
{
    const int32_t *p = item->particle;
    const int64_t *id = setup->model->system.id;
    MdError *err = setup->err;
    const float rest = rest_of(setup, kind, item);
    *c = between(p[0], p[md_bonded_size(kind) - 1], rest);
    if (kind == MD_BONDS)
        return rest > 0 || md_fail(err, MD_BAD_INPUT,
                                   "the bond %" PRId64 "-%" PRId64 " is constrained to a length of 0; give it an `r0`",
                                   id[p[0]], id[p[1]]);
    const double a = held_length(bonds, bond_count, p[1], p[0]), b = held_length(bonds, bond_count, p[1], p[2]);
    c->length = (float)sqrt(a * a + b * b - 2 * a * b * cos((double)rest));
    const char *problem = a == 0 || b == 0           ? "but not both of its bonds; constrain them too"
                          : sin((double)rest) < 0.01 ? "but straight, which distances cannot hold; leave it flexible"
                                                     : NULL;
    return !problem || md_fail(err, MD_BAD_INPUT, "the angle %" PRId64 "-%" PRId64 "-%" PRId64 " is constrained, %s",
                               id[p[0]], id[p[1]], id[p[2]], problem);
}

static int64_t count_held(const MdModel *model)
{
    int64_t count = 0;
    for (MdBondedKind kind = MD_BONDS; kind <= MD_ANGLES; kind++)
        for (int64_t k = 0; k < model->system.bonded[kind].count; k++)
            count += is_held(model, kind, &model->system.bonded[kind].items[k]);
    return count;
}

/* Two frozen particles need no constraint. */
static bool collect(const Setup *setup, Entry *entries, int64_t *count)
{
    const MdModel *model = setup->model;
    int64_t all = 0, bonds = 0;
    for (MdBondedKind kind = MD_BONDS; kind <= MD_ANGLES; kind++, bonds = all) {
        for (int64_t k = 0; k < model->system.bonded[kind].count; k++) {
            const MdBonded *item = &model->system.bonded[kind].items[k];
            if (!is_held(model, kind, item))
                continue;
            if (all == bonds) /* Only angles look bonds up. */
                qsort(entries, (size_t)bonds, sizeof *entries, by_cluster);
            if (!constraint_of(setup, kind, item, entries, bonds, &entries[all++].constraint))
                return false;
        }
    }
    *count = 0;
    for (const Entry *entry = entries; entry < entries + all; entry++)
        if (md_is_mobile(model, entry->constraint.first) || md_is_mobile(model, entry->constraint.second))
            entries[(*count)++] = *entry;
    return true;
}

static int root_of(int *parent, int particle)
{
    while (parent[particle] != particle)
        particle = parent[particle] = parent[parent[particle]];
    return particle;
}

static bool find_roots(int64_t particles, Entry *entries, int count, MdError *err)
{
    int *parent = md_allocate(particles, sizeof *parent, "constraints", err);
    if (!parent)
        return false;
    for (int k = 0; k < particles; k++)
        parent[k] = k;
    for (int k = 0; k < count; k++) {
        const int a = root_of(parent, entries[k].constraint.first), b = root_of(parent, entries[k].constraint.second);
        parent[a > b ? a : b] = a > b ? b : a;
    }
    for (int k = 0; k < count; k++)
        entries[k].root = root_of(parent, entries[k].constraint.first);
    free(parent);
    return true;
}

/* If three constraints form a triangle with two like corners, puts them in SETTLE's order. */
static bool arrange_as_water(const MdModel *model, Entry e[3])
{
    const int corner[3] = {e[0].constraint.first, e[0].constraint.second, e[1].constraint.second};
    if (e[1].constraint.first != corner[0] || e[2].constraint.first != corner[1] || e[2].constraint.second != corner[2])
        return false;
    const float opposite[3] = {e[2].constraint.length, e[1].constraint.length, e[0].constraint.length};
    for (int o = 0; o < 3; o++) {
        const int h1 = (o + 1) % 3, h2 = (o + 2) % 3;
        if (md_is_frozen(model, corner[o]) || md_is_frozen(model, corner[h1]) || md_is_frozen(model, corner[h2]) ||
            opposite[h1] != opposite[h2] || model->system.mass[corner[h1]] != model->system.mass[corner[h2]])
            continue;
        e[0].constraint = (Constraint){corner[h1], corner[o], opposite[h2]};
        e[1].constraint = (Constraint){corner[h2], corner[o], opposite[h1]};
        e[2].constraint = (Constraint){corner[h1], corner[h2], opposite[o]};
        return true;
    }
    return false;
}

/* If up to three constraints share one particle, makes that the second of each. */
static bool arrange_as_star(Entry *e, int size)
{
    const Constraint first = e[0].constraint, last = e[size - 1].constraint;
    const int centre = first.first == last.first || first.first == last.second ? first.first : first.second;
    for (int k = 0; k < size; k++)
        if (size > STAR_ARMS || (e[k].constraint.first != centre && e[k].constraint.second != centre))
            return false;
    for (int k = 0; k < size; k++)
        e[k].constraint = (Constraint){e[k].constraint.first == centre ? e[k].constraint.second : e[k].constraint.first,
                                       centre, e[k].constraint.length};
    return true;
}

static int cluster_size(const Entry *entries, int first, int count)
{
    int end = first;
    while (end < count && entries[end].root == entries[first].root)
        end++;
    return end - first;
}

static bool refuse_cluster(const MdModel *model, const Entry *entries, int size, MdError *err)
{
    Constraint some[MAX_COUPLED + 1];
    for (int k = 0; k <= MAX_COUPLED; k++)
        some[k] = entries[k].constraint;
    char names[512];
    name_cluster(&model->system, some, MAX_COUPLED + 1, names, sizeof names);
    return md_fail(
        err, MD_BAD_INPUT,
        "%d constraints are coupled to each other, among them those of particles %s; the limit is %d. Constrain "
        "fewer types, such as only the bonds to hydrogen",
        size, names, MAX_COUPLED);
}

/* A rigid body of n particles has 3n - 6 distances to fix. Any more make the equations singular. */
static bool are_independent(const MdModel *model, const Entry *entries, int size, MdError *err)
{
    Constraint cluster[MAX_COUPLED];
    int particles = 0;
    for (int k = 0; k < size; k++) {
        cluster[k] = entries[k].constraint;
        bool first_is_new = true, second_is_new = true;
        for (int earlier = 0; earlier < k; earlier++) {
            first_is_new &= cluster[earlier].first != cluster[k].first && cluster[earlier].second != cluster[k].first;
            second_is_new &=
                cluster[earlier].first != cluster[k].second && cluster[earlier].second != cluster[k].second;
        }
        particles += first_is_new + second_is_new;
    }
    if (size == 1 || size <= 3 * particles - 6)
        return true;
    char names[512];
    name_cluster(&model->system, cluster, size, names, sizeof names);
    return md_fail(
        err, MD_BAD_INPUT,
        "particles %s have %d constraints among them, and %d already make them rigid. Constrain fewer angles", names,
        size, 3 * particles - 6);
}

/* Counting by root first leaves only each cluster's few to compare. */
static bool sort_by_cluster(int64_t particles, Entry *entries, int count, MdError *err)
{
    int *next = md_allocate(particles + 1, sizeof *next, "constraints", err);
    Entry *copy = next ? md_allocate(count, sizeof *copy, "constraints", err) : NULL;
    for (int k = 0; copy && k < count; k++) {
        copy[k] = entries[k];
        next[entries[k].root + 1]++;
    }
    for (int64_t k = 0; copy && k < particles; k++)
        next[k + 1] += next[k];
    for (int k = 0; copy && k < count; k++)
        entries[next[copy[k].root]++] = copy[k];
    for (int k = 0, size; copy && k < count; k += size)
        qsort(&entries[k], (size_t)(size = cluster_size(entries, k, count)), sizeof *entries, by_cluster);
    const bool is_sorted = copy != NULL;
    free(copy);
    free(next);
    return is_sorted;
}

static bool arrange(const MdModel *model, Entry *entries, int count, Setup *setup, MdError *err)
{
    Clusters *clusters = &setup->clusters;
    if (!sort_by_cluster(model->system.count, entries, count, err))
        return false;
    int distinct = 0;
    for (int k = 0; k < count; k++)
        if (k == 0 || by_cluster(&entries[k], &entries[distinct - 1]) != 0)
            entries[distinct++] = entries[k];
    for (int k = 0, size; k < distinct; k += size) {
        if ((size = cluster_size(entries, k, distinct)) > MAX_COUPLED)
            return refuse_cluster(model, &entries[k], size, err);
        if (!are_independent(model, &entries[k], size, err))
            return false;
        entries[k].kind = size == 3 && arrange_as_water(model, &entries[k]) ? WATER_CLUSTERS
                          : arrange_as_star(&entries[k], size)              ? STAR_CLUSTERS
                          : size <= FEW_COUPLED                             ? SMALL_CLUSTERS
                                                                            : LARGE_CLUSTERS;
    }

    int *first = DECLARE_TABLE(setup, clusters->first, distinct + 1L), cluster = 0;
    Constraint *constraints = DECLARE_TABLE(setup, clusters->constraints, distinct);
    for (int kind = 0; first && constraints && kind < CLUSTER_KINDS; kind++) {
        for (int k = 0, size; k < distinct; k += size) {
            size = cluster_size(entries, k, distinct);
            if (entries[k].kind != kind)
                continue;
            for (int constraint = 0; constraint < size; constraint++)
                constraints[first[cluster] + constraint] = entries[k + constraint].constraint;
            first[cluster + 1] = first[cluster] + size;
            cluster++;
        }
        clusters->first_of_kind[kind + 1] = cluster;
    }
    return first && constraints;
}

static bool has_no_walls(const MdModel *model, MdError *err)
{
    const MdBoundary *boundary = model->system.box.boundary;
    if (boundary[0] == MD_REFLECT || boundary[1] == MD_REFLECT || boundary[2] == MD_REFLECT)
        return md_fail(
            err, MD_BAD_INPUT,
            "a `reflect` boundary would tear constrained molecules; make the wall of frozen particles instead");
    return true;
}

bool constraints_build(Setup *setup)
{
    const MdModel *model = setup->model;
    MdError *err = setup->err;
    int64_t count = count_held(model);
    if (count == 0)
        return true;
    if (count > INT32_MAX)
        return md_fail(err, MD_BAD_INPUT, "there are too many constraints: %" PRId64, count);
    const double finest = 3e-7; /* What single precision can tell. */
    setup->clusters.tolerance = (float)fmax(model->molecules.constraint_tolerance, finest);
    Entry *entries = md_allocate(count, sizeof *entries, "constraints", err);
    const bool built =
        entries && collect(setup, entries, &count) &&
        (count == 0 || (has_no_walls(model, err) && find_roots(model->system.count, entries, (int)count, err) &&
                        arrange(model, entries, (int)count, setup, err)));
    free(entries);
    return built;
}

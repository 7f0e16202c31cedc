#include <math.h>
#include <stdlib.h>

#include "md/analysis/rdf.h"
#include "md/analysis/subspace.h"
#include "tests/support/check.h"

enum { BINS = 20 };

/* A gas of two species, which reaches beyond the box on every side. */
static MdSystem gas(MdBox box, int count)
{
    MdError err = {0};
    MdSystem system = {.box = box};
    CHECK_OK(md_system_allocate(&system, count, 2, &err), &err);
    unsigned short seed[3] = {1, 2, 3};
    for (int k = 0; k < count; k++) {
        double fraction[3];
        for (int edge = 0; edge < 3; edge++)
            fraction[edge] = 1.4 * erand48(seed) - 0.2;
        md_box_position(&box, fraction, system.position[k]);
        system.species_of[k] = k % 3 == 0;
    }
    return system;
}

/* Over every pair and every image up to `most` boxes away: the 1s within `range` of a 0. */
static double count_directly(const MdSystem *system, double range, int most)
{
    const MdBox *box = &system->box;
    const int side = 2 * most + 1;
    double pairs = 0, centres = 0;
    for (int i = 0; i < system->count; i++)
        centres += system->species_of[i] == 0;
    for (int image = 0; image < side * side * side; image++) {
        const int n[3] = {image % side - most, image / side % side - most, image / side / side - most};
        bool exists = true;
        double shift[3] = {0};
        for (int k = 0; k < 9; k++) {
            const int edge = k / 3, axis = k % 3;
            exists &= n[edge] == 0 || box->boundary[edge] == MD_PERIODIC;
            shift[axis] += n[edge] * box->edge[edge][axis];
        }
        for (int i = 0; exists && i < system->count; i++)
            for (int j = 0; system->species_of[i] == 0 && j < system->count; j++) {
                double squared = 0;
                for (int axis = 0; axis < 3; axis++)
                    squared += pow(system->position[j][axis] + shift[axis] - system->position[i][axis], 2);
                pairs += system->species_of[j] == 1 && squared < range * range;
            }
    }
    return pairs / centres;
}

static void check_against_direct_count(MdBox box, int count, double range, int most)
{
    MdError err = {0};
    MdSystem system = gas(box, count);
    MdRdf rdf;
    CHECK_OK(md_rdf_start(&rdf, &system, MD_ALL_EDGES, range, BINS, &err) && md_rdf_add(&rdf, &system, 0, &err), &err);
    double coordination[BINS], errors[BINS];
    md_rdf_coordination(&rdf, 0, 1, coordination, errors);
    const double two_pairs = 3.0 / count; /* Single precision may move a pair across an edge. */
    CHECK_NEAR(coordination[BINS - 1], count_directly(&system, range, most), two_pairs);
    CHECK_NEAR(coordination[BINS / 2 - 1], count_directly(&system, range / 2, most), two_pairs);
    md_rdf_free(&rdf);
    md_system_free(&system);
}

TEST(a_turned_and_tilted_box_misses_no_pair)
{
    check_against_direct_count((MdBox){.edge = {{0, 6, 7}, {6, 0, 8}, {7, 5, 0}}, .origin = {100, -3, 5}}, 400, 2.5, 2);
}

TEST(a_range_beyond_the_box_counts_every_image)
{
    check_against_direct_count((MdBox){.edge = {{2, 0, 0}, {1, 3, 0}, {0, -1, 4}}}, 30, 5, 5);
}

TEST(particles_beyond_open_faces_count_and_have_no_images)
{
    const MdBox slab = {.edge = {{8, 0, 0}, {0, 8, 0}, {0, 0, 8}}, .boundary = {MD_OPEN, MD_PERIODIC, MD_REFLECT}};
    check_against_direct_count(slab, 400, 3, 2);
}

TEST(a_crowded_cell_misses_no_pair)
{
    const MdBox cluster = {.edge = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .boundary = {MD_OPEN, MD_OPEN, MD_OPEN}};
    check_against_direct_count(cluster, 1300, 2.1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_turned_and_tilted_box_misses_no_pair),
        cmocka_unit_test(a_range_beyond_the_box_counts_every_image),
        cmocka_unit_test(particles_beyond_open_faces_count_and_have_no_images),
        cmocka_unit_test(a_crowded_cell_misses_no_pair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The static structure factor on every wave vector of a periodic box, averaged in shells of |q|.
 *
 * S = |rho(q)|^2 / N, and S_ab = Re rho_a(q) rho_b(-q) / sqrt(N_a N_b). */
#ifndef MD_ANALYSIS_STRUCTURE_FACTOR_H
#define MD_ANALYSIS_STRUCTURE_FACTOR_H

#include "md/model/system.h"

/* A shell's sums: of its wave vectors, of their lengths, of S, and then of S_ab in the order of md_species_pair. */
enum { MD_SHELL_VECTORS, MD_SHELL_Q, MD_SHELL_TOTAL, MD_SHELL_PARTIALS };

typedef struct {
    int bins, width; /* `width` sums for each bin. */
    double range;
    double *sums;

    /* Private. */
    int highest[3], size[3]; /* Wave numbers, and the mesh. */
    int64_t stride;
    double *mesh, *population;
    struct fftw_plan_s *plan;
} MdStructureFactor;

/* Every frame must have the particles of `system`, and a box that is reduced to `edges`. Needs md_structure_factor_free
 * either way. */
bool md_structure_factor_start(MdStructureFactor *factor, const MdSystem *system, unsigned edges, double range,
                               int bins, MdError *err);
void md_structure_factor_add(MdStructureFactor *factor, const MdSystem *system);
void md_structure_factor_free(MdStructureFactor *factor);

#endif

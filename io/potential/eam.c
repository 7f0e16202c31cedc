/* Turns embedded-atom files into the tables of a term. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/potential/eam_file.h"
#include "io/potential/unmarked.h"
#include "md/forces/eam/parameters.h"
#include "md/model/elements.h"
#include "md/model/memory.h"

/* Hartree times Bohr in eV Å, with just the digits that funcfl potentials were fitted with. */
static const double HARTREE_BOHR = 27.2 * 0.529;

/* Gives the term zeroed tables on the grids of `shape`. */
static MdEam *allocate_tables(MdTerm *term, MdEam shape, MdError *err)
{
    const int64_t elements = term->element_count, pair_points = elements * elements * shape.r_count;
    const double grid[] = {shape.rho_step, shape.r_step, shape.cutoff};
    term->cutoff = shape.cutoff;
    const int64_t count = 3 + elements * shape.rho_count + 2 * pair_points;
    if (!(term->numbers = md_allocate(count, sizeof(double), "EAM tables", err)) ||
        !(term->parameters = md_allocate(1, sizeof shape, "EAM tables", err)))
        return NULL;
    term->number_count = count;
    shape.embedding = mempcpy(term->numbers, grid, sizeof grid);
    shape.density = shape.embedding + elements * shape.rho_count;
    shape.r_phi = shape.density + pair_points;
    return memcpy(term->parameters, &shape, sizeof shape);
}

static void copy_scaled(double *to, const double *from, int count, double scale)
{
    for (int k = 0; k < count; k++)
        to[k] = scale * from[k];
}

/* Finds each element in use among the file's. */
static bool match_elements(const char *path, const EamFile *file, PotentialUse use, const ElementList *elements,
                           int *in_file, MdError *err)
{
    char known[NAME_LIST_CAPACITY] = "";
    for (int k = 0; k < file->element_count; k++)
        name_list_add(known, file->names[k]);
    for (int element = 0; element < elements->count; element++) {
        int k = 0;
        while (k < file->element_count && strcmp(file->names[k], elements->names[element]) != 0)
            k++;
        if (k == file->element_count)
            return element_missing(&(TextReader){.path = path, .err = err}, file->names_line,
                                   &use.species[elements->first_species[element]], known);
        in_file[element] = k;
    }
    return true;
}

static bool fill_from_alloy(const char *path, const EamFile *file, PotentialUse use, MdTerm *term, double *mass,
                            MdError *err)
{
    MdEam *eam;
    const MdEam shape = {.rho_count = file->rho_count,
                         .r_count = file->r_count,
                         .rho_step = file->rho_step,
                         .r_step = file->r_step,
                         .cutoff = file->cutoff,
                         .rho_max = (file->rho_count - 1) * file->rho_step};
    ElementList elements;
    int in_file[MAX_ELEMENTS] = {0};
    if (!elements_list(use, NULL, &elements, term, err) || !match_elements(path, file, use, &elements, in_file, err) ||
        !(eam = allocate_tables(term, shape, err)))
        return false;

    for (int64_t a = 0; a < elements.count; a++) {
        copy_scaled(eam->embedding + a * eam->rho_count, eam_file_embedding(file, in_file[a]), eam->rho_count,
                    file->energy_scale);
        for (int64_t b = 0; b < elements.count; b++) {
            const int64_t start = (a * elements.count + b) * eam->r_count;
            copy_scaled(eam->density + start, eam_file_density(file, in_file[a], in_file[b]), eam->r_count, 1);
            copy_scaled(eam->r_phi + start, eam_file_r_phi(file, in_file[a], in_file[b]), eam->r_count,
                        file->energy_scale);
        }
    }
    for (int species = 0; species < use.species_count; species++)
        mass[species] = file->mass[in_file[term->element_of[species]]];
    return true;
}

/* The cubic through the four nearest points, at `place` steps from the first. Past the end, the last value holds. */
static double interpolate(const double *table, int count, double place)
{
    const int k = (int)fmax(1, fmin(place, count - 3));
    const double p = fmin(place - k, 2);
    return -p * (p - 1) * (p - 2) / 6 * table[k - 1] + (p * p - 1) * (p - 2) / 2 * table[k] -
           p * (p + 1) * (p - 2) / 2 * table[k + 1] + p * (p * p - 1) / 6 * table[k + 2];
}

/* LAMMPS's grid for funcfl files, even for one alone: the coarsest step and the longest range, less the last point. */
static MdEam common_grid(const EamFile *files, int count)
{
    MdEam eam = {0};
    double r_max = 0;
    for (const EamFile *file = files; file < files + count; file++) {
        eam.rho_step = fmax(eam.rho_step, file->rho_step);
        eam.r_step = fmax(eam.r_step, file->r_step);
        eam.cutoff = fmax(eam.cutoff, file->cutoff);
        eam.rho_max = fmax(eam.rho_max, (file->rho_count - 1) * file->rho_step);
        r_max = fmax(r_max, (file->r_count - 1) * file->r_step);
    }
    eam.rho_count = (int)lround(eam.rho_max / eam.rho_step);
    eam.r_count = (int)lround(r_max / eam.r_step);
    return eam;
}

static double charge_at(const EamFile *file, double r)
{
    return sqrt(file->energy_scale) * interpolate(eam_file_charge(file), file->r_count, r / file->r_step);
}

/* One file for each element of the term. */
static bool fill_from_funcfl(const EamFile *files, PotentialUse use, MdTerm *term, double *mass, MdError *err)
{
    MdEam *eam = allocate_tables(term, common_grid(files, term->element_count), err);
    if (!eam)
        return false;
    for (int64_t a = 0; a < term->element_count; a++) {
        const EamFile *file = &files[a];
        for (int k = 0; k < eam->rho_count; k++)
            eam->embedding[a * eam->rho_count + k] =
                file->energy_scale *
                interpolate(eam_file_embedding(file, 0), file->rho_count, k * eam->rho_step / file->rho_step);
        for (int64_t b = 0; b < term->element_count; b++) {
            const int64_t start = (a * term->element_count + b) * eam->r_count;
            for (int k = 0; k < eam->r_count; k++) {
                const double r = k * eam->r_step;
                eam->density[start + k] = interpolate(eam_file_density(file, 0, 0), file->r_count, r / file->r_step);
                eam->r_phi[start + k] = HARTREE_BOHR * (charge_at(file, r) * charge_at(&files[b], r));
            }
        }
    }
    for (int species = 0; species < use.species_count; species++)
        mass[species] = files[term->element_of[species]].mass[0];
    return true;
}

/* NULL if the file does not say. Some programs write an atomic number of 0 or 1 for any element, so then the mass
 * decides. */
static const char *funcfl_element(const EamFile *file)
{
    return file->atomic_number > 1 ? md_element_symbol(file->atomic_number) : md_element_by_mass(file->mass[0], 0.05);
}

static bool suits_species(const char *path, const EamFile *file, MdUnitSystem units, const MdSpecies *species,
                          MdError *err)
{
    const char *element = funcfl_element(file);
    if (!element || units == MD_UNITS_LJ || !md_is_element(species->element) || strcmp(element, species->element) == 0)
        return true;
    return md_fail(err, MD_BAD_INPUT,
                   "%s:2: the file is for %s (atomic number %lld, mass %g), but species '%s' is %s; give a file for "
                   "%s, or set that species' `element` to \"%s\"",
                   path, element, (long long)file->atomic_number, file->mass[0], species->name, species->element,
                   species->element, element);
}

/* A funcfl file does not name its element, but it cannot be two. */
static bool share_one_element(const char *path, const EamFile *file, PotentialUse use, MdTerm *term, MdError *err)
{
    int earlier = -1;
    for (int species = 0; species < use.species_count; species++) {
        const char *element = use.species[species].element;
        if (!md_is_element(element))
            continue;
        if (earlier >= 0 && strcmp(use.species[earlier].element, element) != 0)
            return md_fail(err, MD_BAD_INPUT,
                           "%s:2: a funcfl file describes one element, not both %s and %s; give "
                           "`files`, one for each species, or an alloy file",
                           path, use.species[earlier].element, element);
        if (!suits_species(path, file, use.units, &use.species[species], err))
            return false;
        earlier = species;
    }
    term->element_count = 1;
    term->element_of = md_allocate(use.species_count, sizeof(int), "elements", err);
    return term->element_of != NULL;
}

static bool read_one_file(const char *path, PotentialUse use, MdTerm *term, double *mass, MdError *err)
{
    EamFile file;
    if (!eam_file_read(path, use.units, &file, err))
        return false;
    bool done = file.format == EAM_FUNCFL
                    ? share_one_element(path, &file, use, term, err) && fill_from_funcfl(&file, use, term, mass, err)
                    : fill_from_alloy(path, &file, use, term, mass, err);
    done = done && (file.is_marked || unmarked_check(path, use.units, term, err));
    eam_file_free(&file);
    return done;
}

static bool read_funcfl_files(const char *const *paths, PotentialUse use, MdTerm *term, double *mass, MdError *err)
{
    ElementList distinct;
    if (!elements_list(use, paths, &distinct, term, err))
        return false;
    EamFile *files = md_allocate(distinct.count, sizeof *files, "EAM files", err);
    if (!files)
        return false;
    bool done = true;
    for (int k = 0; done && k < distinct.count; k++) {
        done = eam_file_read(distinct.names[k], use.units, &files[k], err);
        if (done && files[k].format != EAM_FUNCFL)
            done = md_fail(err, MD_BAD_INPUT,
                           "%s:%d: `files` takes only funcfl files; give an alloy file alone, as "
                           "`file`",
                           distinct.names[k], (int)files[k].names_line);
    }
    for (int species = 0; done && species < use.species_count; species++)
        done = suits_species(paths[species], &files[term->element_of[species]], use.units, &use.species[species], err);
    done = done && fill_from_funcfl(files, use, term, mass, err);
    for (int k = 0; done && k < distinct.count; k++)
        done = files[k].is_marked || unmarked_check(distinct.names[k], use.units, term, err);
    for (int k = 0; k < distinct.count; k++)
        eam_file_free(&files[k]);
    free(files);
    return done;
}

bool eam_read(const char *const *paths, int path_count, PotentialUse use, MdTerm *term, double *mass, MdError *err)
{
    term->style = MD_STYLE_EAM;
    if (path_count == 1)
        return read_one_file(paths[0], use, term, mass, err);
    if (path_count != use.species_count)
        return md_fail(err, MD_BAD_INPUT, "there are %d EAM files for %d species; give one funcfl file for each",
                       path_count, use.species_count);
    return read_funcfl_files(paths, use, term, mass, err);
}

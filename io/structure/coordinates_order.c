/* Programs name the same atom differently (H and HN, O and OW, HB3 and 2HB), but nearly all start with its element. */
#include <string.h>

#include "io/structure/coordinates.h"
#include "io/text/words.h"

/* In lower case, or 0. CHARMM has names of its own for two ions. */
static int element_letter(const char *name)
{
    if (text_same_letters(name, "SOD") || text_same_letters(name, "POT"))
        name = text_same_letters(name, "SOD") ? "Na" : "K";
    char letter[2] = {name[strspn(name, "0123456789")]};
    text_to_lower_case(letter);
    return letter[0] >= 'a' && letter[0] <= 'z' ? letter[0] : 0;
}

/* Whether the file gives atom k the name that the topology has elsewhere in that residue. */
static bool has_moved(const MdAtomName *given, const MdSystem *system, int64_t k)
{
    enum { REACH = 64 }; /* A whole polymer may be one residue. */
    const MdAtomName *own = system->names;
    for (int64_t j = k > REACH ? k - REACH : 0; j < system->count && j <= k + REACH; j++)
        if (own[j].residue_number == own[k].residue_number && strcmp(own[j].atom, given[k].atom) == 0 &&
            strcmp(given[j].atom, given[k].atom) != 0)
            return true;
    return false;
}

static bool disagrees(const MdAtomName *given, const MdSystem *system, int64_t k)
{
    if (system->mass[k] == 0 || strcmp(given[k].atom, system->names[k].atom) == 0)
        return false;
    const int letter = element_letter(given[k].atom), own = element_letter(system->names[k].atom);
    /* The hydrogens of one atom are numbered from 1 by some programs, and from 2 by others. */
    return letter && own && (letter != own || (letter != 'h' && has_moved(given, system, k)));
}

bool coordinates_check_order(const char *path, const Coordinates *coordinates, const MdSystem *system, MdError *err)
{
    const MdAtomName *given = coordinates->names, *own = system->names;
    for (int64_t k = 0; given && own && k < system->count; k++)
        if (disagrees(given, system, k))
            return md_fail(err, MD_BAD_INPUT,
                           "%s:%lld: atom %lld is %s of %s here, but %s of %s %d in the topology; list the atoms in "
                           "the topology's order, as the program that built it writes them",
                           path, (long long)coordinates->line[k], (long long)k + 1, given[k].atom, given[k].residue,
                           own[k].atom, own[k].residue, own[k].residue_number);
    return true;
}

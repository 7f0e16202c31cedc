/* AMBER topologies. What is accepted must be a sound model. */
#include <math.h>

#include "io/amber/prmtop.h"
#include "tests/fuzz/fuzz_file.h"

static void require_sound(const MdModel *model, MdBondedKind kind)
{
    const MdBondedList *list = &model->system.bonded[kind];
    for (int64_t k = 0; k < list->count; k++) {
        const MdBonded *item = &list->items[k];
        require(item->type >= 0 && item->type < list->type_count);
        for (int place = 0; place < md_bonded_size(kind); place++) {
            require(item->particle[place] >= 0 && item->particle[place] < model->system.count);
            for (int earlier = 0; earlier < place; earlier++)
                require(item->particle[earlier] != item->particle[place]);
        }
        for (int p = 0; p < 3 * MD_MAX_FOURIER_TERMS; p++)
            require(isfinite(model->molecules.terms[kind].coeffs[item->type].parameters[p]));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    MdError err = {0};
    MdModel model = {.units = size % 2 ? MD_UNITS_REAL : MD_UNITS_METAL};
    if (succeeded(prmtop_read(fuzz_file(data, size), &model, &err), &err)) {
        const MdSystem *system = &model.system;
        int64_t massless = 0;
        for (int64_t k = 0; k < system->count; k++) {
            require(system->species_of[k] >= 0 && system->species_of[k] < system->species_count);
            massless += system->mass[k] == 0;
        }
        require(massless == system->bonded[MD_SITES].count);
        for (MdBondedKind kind = 0; kind < MD_TOPOLOGY_KINDS; kind++)
            require_sound(&model, kind);
    }
    md_model_free(&model);
    return 0;
}

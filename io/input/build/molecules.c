/* How the keys for molecules fit the topology and the other terms, and the key `special_bonds`. */
#include <string.h>

#include "io/input/build/builder.h"
#include "md/model/bonded_styles.h"
#include "md/model/memory.h"

static bool build_kind(Builder *builder, MdBondedKind kind)
{
    const MdBondedList *bonded = builder->model->system.bonded;
    const MdBondedNames names = md_bonded_names(kind);
    const Setting *setting = setting_member(builder->root, names.several);
    const Setting *file = setting_member(setting_member(builder->root, "system"), "file");
    if (setting ? setting->broken : !is_sound(builder, names.several))
        return false;
    if (bonded[kind].count == 0) {
        if (setting && strcmp(setting_text(setting, "style"), "none") != 0 &&
            !md_system_has_bonded(&builder->model->system))
            return setting_report(setting, builder->err,
                                  "the system has no %s; give a data file or a checkpoint with them as `system.file`, "
                                  "or remove this",
                                  names.several);
        if (setting)
            setting_report(setting, builder->warnings, "the system has no %s, so this is not used", names.several);
        return true;
    }
    if (!setting)
        return refuse_missing_style(builder, kind);
    if (!build_bonded_term(builder, kind, setting))
        return false;
    if (builder->structure.types.coeffs[kind].count > 0 && !builder->uses_file_coeffs[kind] &&
        setting_member(setting, "coeffs"))
        setting_report(file, builder->warnings, "the file's %s Coeffs are not used, since `%s` has `coeffs`",
                       names.title, names.several);
    return true;
}

static void build_special(Builder *builder, const Setting *setting)
{
    MdMolecules *molecules = &builder->model->molecules;
    setting_vector(setting, "pair", molecules->special_pair);
    setting_vector(setting, "coulomb", molecules->special_coulomb);
    if (builder->model->system.bonded[MD_BONDS].count == 0)
        setting_report(setting, builder->warnings, "the system has no bonds, so this is not used");
}

bool build_molecules(Builder *builder)
{
    const Setting *special = setting_member(builder->root, "special_bonds");
    const Setting *constraints = setting_member(builder->root, "constraints");
    check_three_site_water(builder);
    bool built = true;
    for (MdBondedKind kind = 0; kind < MD_BONDED_KINDS && !has_topology(builder); kind++)
        built &= build_kind(builder, kind);
    if (special && !special->broken)
        build_special(builder, special);
    built = built && build_weighted_pairs(builder);
    if (built && constraints && !constraints->broken)
        build_constraints(builder, constraints);
    return built;
}

/* The keys that ask for something that runs on one rank only. */
#include <string.h>

#include "io/input/build/builder.h"
#include "md/model/bonded_styles.h"

static bool lacks(Builder *builder, const char *key, const char *feature)
{
    const Setting *setting = setting_member(builder->root, key);
    return !setting || setting_report(setting, builder->err, "%s " ONE_RANK_ONLY, feature);
}

bool suits_ranks(Builder *builder)
{
    if (!builder->comm)
        return true;
    bool suits = true;
    const Setting *method = setting_member(setting_member(builder->root, "coulomb"), "method");
    if (method && !method->broken && MD_PME + method->integer != MD_DSF && strcmp(method->text, "none") != 0)
        suits = setting_report(method, builder->err, "\"%s\" " ONE_RANK_ONLY ", or use \"dsf\"", method->text);
    for (MdBondedKind kind = 0; kind < MD_BONDED_KINDS; kind++)
        suits &= lacks(builder, md_bonded_names(kind).several, "molecules");
    if (has_topology(builder))
        suits = setting_report(setting_member(setting_member(builder->root, "system"), "topology"), builder->err,
                               "molecules " ONE_RANK_ONLY);
    suits &= lacks(builder, "constraints", "molecules");
    suits &= lacks(builder, "electrons", "electrons");
    return (!has_emitters(builder) || lacks(builder, "emitters", "emitters")) && suits;
}

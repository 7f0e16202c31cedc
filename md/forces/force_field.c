/* Calls each feature's builder in turn. */
#include "md/forces/force_field.h"

#include "md/observe/columns.h"

static bool build_term(Setup *setup, const MdTerm *term)
{
#define AS_BUILDER(id, name, prefix, help) [MD_STYLE_##id] = prefix##_build,
    static bool (*const MANY_BODY[MD_STYLE_COUNT])(Setup *, const MdTerm *) = {MD_MANY_BODY_STYLES(AS_BUILDER)};
#undef AS_BUILDER
    if (!(md_style_is_many_body(term->style) ? MANY_BODY[term->style] : pair_build)(setup, term))
        return false;
    declare_energy_column(setup, md_style_info(term->style)->name, setup->force_count - 1);
    return true;
}

bool terms_build(Setup *setup)
{
    const MdModel *model = setup->model;
    for (int k = 0; k < model->term_count; k++)
        if (!build_term(setup, &model->terms[k]))
            return md_fail_within(setup->err, "pair term %d (`%s`)", k + 1, md_style_info(model->terms[k].style)->name);
    const MdBondedTerm *exceptions = &model->molecules.terms[MD_EXCEPTIONS];
    for (int type = 0; exceptions->coeffs && type < model->system.bonded[MD_EXCEPTIONS].type_count; type++)
        if (!has_pair_term(setup) &&
            (exceptions->coeffs[type].parameters[0] != 0 || exceptions->coeffs[type].parameters[1] != 0))
            return md_fail(setup->err, MD_BAD_INPUT, "1-4 pairs need a pair term; add `pair`");
    if (setup->tails)
        declare_column(setup, "tail", MD_ENERGY, (Column){.read = read_tail, .counts = COUNTS_AS_POTENTIAL});
    return true;
}

bool setup_build(const MdModel *model, Scales scales, Setup *setup, MdError *err)
{
    const int earlier_problems = err->count;
    setup->model = model;
    setup->scales = scales;
    setup->err = err;
    setup->arrays = array_table();
#define AS_ENTRY(prefix) prefix##_build,
    static bool (*const BUILDERS[])(Setup *) = {FEATURES(AS_ENTRY)};
#undef AS_ENTRY
    bool built = true;
    for (size_t k = 0; built && k < sizeof BUILDERS / sizeof *BUILDERS; k++) {
        built = BUILDERS[k](setup) && err->count == earlier_problems;
        if (built && model->system.comm && setup->needs.one_rank_only)
            built = md_fail(err, MD_BAD_INPUT, "%s cannot be divided between ranks; run on one",
                            setup->needs.one_rank_only);
    }
    setup->err = NULL;
    return built;
}

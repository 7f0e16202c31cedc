#include "io/input/input.h"

#include <stdlib.h>

#include "io/input/build/builder.h"
#include "io/input/schema.h"
#include "io/input/syntax/parse.h"

static void build_model(Builder *builder, OutputSettings *output)
{
    MdModel *model = builder->model;
    const Setting *units = setting_member(builder->root, "units");
    const Setting *skin = setting_member(setting_member(builder->root, "neighbors"), "skin");
    model->seed = (uint64_t)setting_integer(builder->root, "seed");
    model->may_follow_a_run = setting_member(setting_member(builder->root, "system"), "file") != NULL;
    model->has_skin = skin != NULL;
    model->skin = skin ? skin->real : 0;

    if (units && !units->broken) {
        model->units = (MdUnitSystem)units->integer;
        builder->has_particles = suits_ranks(builder) && build_particles(builder);
    }
    if (builder->has_particles)
        check_turned_boundary(builder);
    build_electric(builder);
    build_electrons(builder);
    if (builder->has_particles) {
        const bool knows_sites = prepare_water_sites(builder), knows_emitters = build_emitters(builder);
        /* A term that failed might have given the masses. */
        builder->has_terms = build_terms(builder);
        if (builder->has_terms && knows_sites && knows_emitters) {
            if (!has_topology(builder))
                build_masses_and_charges(builder);
            review_charges(builder);
            check_uncovered_pairs(builder);
        }
        const bool has_molecules = build_molecules(builder);
        build_hydrogen_mass(builder);
        check_many_body_weights(builder);
        builder->has_groups = knows_sites && knows_emitters && build_copies(builder) &&
                              add_water_sites(builder, has_molecules) && add_emitted_particles(builder) &&
                              build_groups(builder);
    }
    build_stages(builder);
    check_starting_speeds(builder);
    build_output(builder, output);
}

bool input_load(InputRequest request, Input *input, MdError *warnings, MdError *err)
{
    *input = (Input){0};
    const int earlier_problems = err->count;
    Builder builder = {.model = &input->model, .comm = request.comm, .warnings = warnings, .err = err};
    if (!request.text)
        builder.root = parse_file(request.path, &builder.files, err);
    else if (files_note(&builder.files, request.path, err))
        builder.root = parse_text(request.text, request.path, err);
    if (builder.root) {
        for (int k = 0; k < request.override_count; k++)
            apply_override(builder.root, request.overrides[k], err);
        validate_group(builder.root, schema_root()->members, NULL, err);
        validate_pair_coeffs(builder.root, err);
        validate_bonded_coeffs(builder.root, err);
        validate_externals(builder.root, err);
        build_model(&builder, &input->output);
        input->types = take_used_types(&builder);
        input->is_fixed = builder.is_fixed;
        if (err->count == earlier_problems)
            join_molecules(&input->model, &input->given, err);
        if (md_comm_agree(request.comm, err) && err->count == earlier_problems)
            input->filled_text = print_settings(builder.root, err);
    }
    input->file_count = builder.files.count;
    input->files = builder.files.paths;
    structure_free(&builder.structure);
    free(builder.is_left_out);
    setting_free(builder.root);
    return input->filled_text != NULL;
}

void input_free(Input *input)
{
    md_model_free(&input->model);
    type_tables_free(&input->types);
    given_images_free(&input->given);
    free(input->output.final);
    free(input->filled_text);
    for (int k = 0; k < input->file_count; k++)
        free(input->files[k]);
    free(input->files);
    *input = (Input){0};
}

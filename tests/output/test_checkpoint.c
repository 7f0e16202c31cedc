/* The checkpoint file by itself, on a state made up for the purpose. tests/cli restarts real runs. */
#include <stdlib.h>
#include <string.h>

#include "io/store/any_structure.h"
#include "io/store/checkpoint.h"
#include "tests/support/check.h"
#include "tests/support/scratch.h"

enum { COUNT = 5 };

/* HDF5 leaks a few hundred bytes each time it rejects a damaged header. */
const char *__lsan_default_suppressions(void) // NOLINT(bugprone-reserved-identifier)
{
    return "leak:H5FL_";
}

static const double CUTS[2][2] = {{0, 0.4}, {2, 0.7}};

static size_t field_bytes(const MdStateField *field)
{
    const size_t size = field->type == MD_DOUBLE || field->type == MD_INT64 ? 8 : 4;
    return size * field->width * (field->per_particle ? COUNT : 1);
}

/* Every real number differs from every other, so that no mix-up goes unseen. */
static void make_state(MdState *state)
{
    MdError err = {0};
    CHECK_OK(md_state_allocate(state, COUNT, 0, &err), &err);
    double next = 1;
    for (const MdStateField *field = md_state_fields(); field->name; field++) {
        void *data = md_state_field_data(state, field);
        for (size_t k = 0; field->type == MD_DOUBLE && k < field_bytes(field) / sizeof(double); k++)
            ((double *)data)[k] = next += 0.1;
        for (size_t k = 0; field->type == MD_FLOAT && k < field_bytes(field) / sizeof(float); k++)
            ((float *)data)[k] = (float)(next += 0.1);
    }
    for (int slot = 0; slot < COUNT; slot++)
        state->particle[slot] = (slot + 2) % COUNT;
    state->progress.step = 5000000000;
}

static const char *write_sample(Checkpoint *checkpoint)
{
    MdError err = {0};
    MdModel model = {.units = MD_UNITS_METAL};
    CHECK_OK(md_system_allocate(&model.system, COUNT, 1, &err), &err);
    model.system.species[0] = (MdSpecies){"wall", "Cu"};
    for (int k = 0; k < COUNT; k++) {
        model.system.id[k] = 10 * k + 3;
        model.system.mass[k] = 63.5;
    }
    *checkpoint = (Checkpoint){.input_text = strdup("units = \"metal\";\n"), .records = calloc(1, sizeof(StageRecord))};
    assert_non_null(checkpoint->records);
    CHECK_OK(fingerprint_of(&model, &checkpoint->fingerprint, &err), &err);
    *checkpoint->records = (StageRecord){.steps = 5000000000, .loop_seconds = 12.5};
    make_state(&checkpoint->state);
    void *cuts = md_state_put_array(&checkpoint->state, (MdArray){"cut", MD_DOUBLE, 2, .rows = 2}, &err);
    assert_non_null(cuts);
    memcpy(cuts, CUTS, sizeof CUTS);
    const char *path = scratch_path("checkpoint.h5");
    CHECK_OK(checkpoint_write(path, checkpoint, &model, &err), &err);
    md_system_free(&model.system);
    return path;
}

static void check_same(const Checkpoint *read, const Checkpoint *written)
{
    assert_int_equal(read->state.count, COUNT);
    for (const MdStateField *field = md_state_fields(); field->name; field++)
        assert_memory_equal(md_state_field_data(&read->state, field), md_state_field_data(&written->state, field),
                            field_bytes(field));
    const MdArray *cuts = md_state_array(&read->state, "cut");
    assert_int_equal(cuts->rows, 2);
    assert_memory_equal(cuts->data, CUTS, sizeof CUTS);
    assert_string_equal(read->input_text, written->input_text);
    assert_memory_equal(&read->fingerprint, &written->fingerprint, sizeof(Fingerprint));
    assert_memory_equal(read->records, written->records, sizeof(StageRecord));
}

TEST(every_field_comes_back_bit_for_bit)
{
    Checkpoint written, read;
    MdError err = {0};
    bool damaged = true;
    CHECK_OK(checkpoint_read(write_sample(&written), MD_UNITS_METAL, NULL, &read, &damaged, &err), &err);
    assert_false(damaged);
    check_same(&read, &written);
    checkpoint_free(&read);
    checkpoint_free(&written);
}

TEST(a_flipped_bit_is_caught_or_harmless)
{
    Checkpoint written, read;
    size_t size = 0;
    const char *sound = scratch_read(write_sample(&written), &size);
    char *bytes = test_malloc(size);
    int caught = 0;
    for (size_t at = 0; at < size; at += 97) {
        memcpy(bytes, sound, size);
        bytes[at] = (char)(bytes[at] ^ 1 << at % 8);
        MdError err = {0};
        bool damaged = false;
        if (checkpoint_read(scratch_write_bytes("flipped.h5", bytes, size), MD_UNITS_METAL, NULL, &read, &damaged,
                            &err))
            check_same(&read, &written);
        else
            assert_true(damaged);
        caught += damaged;
        checkpoint_free(&read);
    }
    assert_true(caught > 0);
    test_free(bytes);
    checkpoint_free(&written);
}

TEST(a_checkpoint_serves_as_a_structure_in_its_own_units)
{
    Checkpoint written;
    const char *path = write_sample(&written);
    Structure structure;
    MdError warnings = {0}, err = {0};
    CHECK_OK(structure_read(path, (StructureOptions){.units = MD_UNITS_METAL}, &structure, &warnings, &err), &err);
    double position[COUNT][3];
    md_state_positions(&written.state, position);
    assert_memory_equal(structure.system.position, position, sizeof position);
    assert_true(structure.system.id[4] == 43 && structure.system.mass[4] == 63.5);
    assert_string_equal(structure.system.species[0].element, "Cu");
    md_system_free(&structure.system);

    assert_false(structure_read(path, (StructureOptions){.units = MD_UNITS_REAL}, &structure, &warnings, &err));
    CHECK_MENTIONS(err.text, "\"metal\" units");
    checkpoint_free(&written);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_comes_back_bit_for_bit),
        cmocka_unit_test(a_flipped_bit_is_caught_or_harmless),
        cmocka_unit_test(a_checkpoint_serves_as_a_structure_in_its_own_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

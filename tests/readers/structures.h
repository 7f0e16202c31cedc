/* Structures from text, for the tests of each format. */
#ifndef TESTS_READERS_STRUCTURES_H
#define TESTS_READERS_STRUCTURES_H

#include "io/store/any_structure.h"
#include "tests/support/check.h"
#include "tests/support/scratch.h"

/* Of the latest reading. */
static Structure structure;
static MdError warnings;

static inline const MdSystem *read_path(const char *path, StructureOptions options)
{
    MdError err = {0};
    warnings = (MdError){0};
    structure_free(&structure);
    CHECK_OK(structure_read(path, options, &structure, &warnings, &err), &err);
    return &structure.system;
}

static inline const MdSystem *read_text(const char *text)
{
    return read_path(scratch_write("start", text), (StructureOptions){.units = MD_UNITS_METAL});
}

/* `words` starts with the line number, as in "7: the mass". */
static inline void check_refused(const char *text, const char *words)
{
    MdError err = {0};
    Structure refused;
    assert_false(structure_read(scratch_write("start", text), (StructureOptions){0}, &refused, &warnings, &err));
    assert_int_equal(err.kind, MD_BAD_INPUT);
    assert_int_equal(err.count, 1);
    CHECK_MENTIONS(err.text, "start:");
    CHECK_MENTIONS(err.text, words);
    assert_null(refused.system.position);
}

/* For a few roundings of numbers below 1000. */
#define CHECK_VECTOR(v, x, y, z)                                                                                       \
    (CHECK_NEAR((v)[0], x, 1e-12), CHECK_NEAR((v)[1], y, 1e-12), CHECK_NEAR((v)[2], z, 1e-12))

#endif

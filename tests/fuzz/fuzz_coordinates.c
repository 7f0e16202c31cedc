/* The readers of inpcrd, rst7, NetCDF, PDB and GRO files. */
#include <math.h>

#include "io/structure/coordinates.h"
#include "tests/fuzz/fuzz_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { MOST_ATOMS = 5 };
    MdAtomName names[MOST_ATOMS] = {
        {"O", "WAT", 1}, {"H1", "WAT", 1}, {"H2", "WAT", 1}, {"EPW", "WAT", 1}, {"Na+", "Na+", 2}};
    double mass[MOST_ATOMS] = {16, 1, 1, 0, 23};
    const char *path = fuzz_file(data, size);
    for (int64_t count = 1; count <= MOST_ATOMS; count++) {
        Coordinates read;
        MdError err = {0};
        if (!succeeded(coordinates_read(path, count, &read, &err), &err))
            continue;
        for (int64_t k = 0; k < 3 * count; k++)
            require(isfinite(read.position[k / 3][k % 3]) && (!read.velocity || isfinite(read.velocity[k / 3][k % 3])));
        const MdSystem system = {.count = count, .names = names, .mass = mass};
        succeeded(coordinates_check_order(path, &read, &system, &err), &err);
        coordinates_free(&read);
    }
    return 0;
}

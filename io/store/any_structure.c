#include "io/store/any_structure.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "io/store/stored_structure.h"

static bool is_hdf5(const char *path)
{
    static const char SIGNATURE[] = "\x89HDF\r\n\x1a\n";
    char start[sizeof SIGNATURE] = "";
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    const bool is_long_enough = fread(start, sizeof SIGNATURE - 1, 1, file) == 1;
    fclose(file);
    return is_long_enough && strcmp(start, SIGNATURE) == 0;
}

bool structure_read(const char *path, StructureOptions options, Structure *structure, MdError *warnings, MdError *err)
{
    *structure = (Structure){0};
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return md_fail(err, MD_BAD_INPUT, "%s is a pipe, which cannot be read twice; save it to a file", path);
    const bool done = is_hdf5(path) ? stored_structure_read(path, options, structure, warnings, err)
                                    : structure_read_text(path, options, structure, warnings, err);
    if (!done)
        structure_free(structure);
    return done;
}

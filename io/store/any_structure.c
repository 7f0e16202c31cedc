#include "io/store/any_structure.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "io/store/checkpoint.h"
#include "io/store/identity.h"
#include "io/store/trajectory_reader.h"
#include "io/structure/other_formats.h"
#include "io/text/reader.h"

enum { START_BYTES = 16 };

/* What the file lacks stays 0. */
static void read_start(const char *path, char start[START_BYTES])
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return;
    if (fread(start, 1, START_BYTES, file) == 0)
        start[0] = '\0';
    fclose(file);
}

bool structure_is_stored(const char *path)
{
    static const char HDF5[] = "\x89HDF\r\n\x1a\n";
    char start[START_BYTES] = "";
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        read_start(path, start);
    return memcmp(start, HDF5, sizeof HDF5 - 1) == 0;
}

static bool read_last_frame(const char *path, StructureOptions options, Structure *structure, MdError *warnings,
                            MdError *err)
{
    TrajectoryReader reader;
    const bool read = trajectory_reader_open(&reader, path, options.units, options.comm, err) &&
                      trajectory_reader_read(&reader, reader.frame_count - 1, err);
    if (read) {
        structure->format = STRUCTURE_TRAJECTORY;
        structure->has_velocities = reader.has_velocities;
        structure->system = reader.system;
        reader.system = (MdSystem){0};
    }
    if (read && !reader.has_velocities)
        md_fail(warnings, MD_BAD_INPUT, "%s holds no velocities; the checkpoint of its run does", path);
    trajectory_reader_close(&reader);
    return read;
}

static bool read_stored(const char *path, StructureOptions options, Structure *structure, MdError *warnings,
                        MdError *err)
{
    *structure =
        (Structure){.format = STRUCTURE_CHECKPOINT, .has_box = true, .has_boundary = true, .has_velocities = true};
    Store store = store_open(path, STORE_READ);
    const bool is_checkpoint = identity_is(&store, STORE_CHECKPOINT);
    const bool read = is_checkpoint && identity_check_format(&store, path, STORE_CHECKPOINT, options.units, err) &&
                      checkpoint_get_structure(&store, path, options.comm, structure, err);
    store_close(&store);
    return is_checkpoint ? read : read_last_frame(path, options, structure, warnings, err);
}

bool structure_read(const char *path, StructureOptions options, Structure *structure, MdError *warnings, MdError *err)
{
    *structure = (Structure){0};
    if (!text_refuse_pipe(path, err))
        return false;
    char start[START_BYTES] = "";
    read_start(path, start);
    const bool done = structure_is_stored(path) ? read_stored(path, options, structure, warnings, err)
                                                : check_not_other_binary(path, start, sizeof start, err) &&
                                                      structure_read_text(path, options, structure, warnings, err);
    if (!done)
        structure_free(structure);
    return done;
}

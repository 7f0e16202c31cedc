/* AMBER's NetCDF restart files, in the classic format: a big-endian header that says where each variable's data lie. */
#include <math.h>
#include <string.h>
#include <zlib.h>

#include "io/structure/coordinate_formats.h"

enum { MOST_ENTRIES = 1024, MOST_VALUES = 1 << 20, NAME_CAPACITY = 32 };
enum { NC_CHAR = 2, NC_FLOAT = 5, NC_DOUBLE = 6 };
enum { COORDINATES, VELOCITIES, CELL_LENGTHS, CELL_ANGLES, VARIABLE_COUNT };
static const char *const VARIABLE_NAMES[] = {"coordinates", "velocities", "cell_lengths", "cell_angles"};

typedef struct {
    uint64_t type; /* 0 if the file lacks it. */
    uint64_t offset;
    double size, scale;
} Variable;

typedef struct {
    gzFile file;
    bool is_damaged; /* Once set, every number reads as 0. */
    int offset_bytes;
    uint64_t dimensions[MOST_ENTRIES];
    char conventions[NAME_CAPACITY];
    Variable variables[VARIABLE_COUNT];
} NetcdfFile;

static uint64_t next_integer(NetcdfFile *file, int bytes)
{
    unsigned char digits[8];
    file->is_damaged = file->is_damaged || gzread(file->file, digits, (unsigned)bytes) != bytes;
    uint64_t value = 0;
    for (int k = 0; k < bytes && !file->is_damaged; k++)
        value = value << 8 | digits[k];
    return value;
}

static uint64_t next_count(NetcdfFile *file, uint64_t most)
{
    const uint64_t count = next_integer(file, 4);
    file->is_damaged |= count > most;
    return file->is_damaged ? 0 : count;
}

static double next_real(NetcdfFile *file, uint64_t type)
{
    const union {
        uint64_t bits;
        double value;
    } wide = {next_integer(file, type == NC_DOUBLE ? 8 : 4)};
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)wide.bits};
    return type == NC_DOUBLE ? wide.value : narrow.value;
}

/* Bytes that are padded to a multiple of four. `text` keeps their start. */
static void next_bytes(NetcdfFile *file, uint64_t count, char text[NAME_CAPACITY])
{
    memset(text, 0, NAME_CAPACITY);
    for (uint64_t k = 0; k < (count + 3) / 4 * 4 && !file->is_damaged; k++) {
        const char byte = (char)next_integer(file, 1);
        if (k < count && k + 1 < NAME_CAPACITY)
            text[k] = byte;
    }
}

static void next_name(NetcdfFile *file, char name[NAME_CAPACITY])
{
    next_bytes(file, next_count(file, MOST_VALUES), name);
}

/* A list starts with a tag, which its place implies, and its length. */
static uint64_t next_list(NetcdfFile *file)
{
    next_integer(file, 4);
    return next_count(file, MOST_ENTRIES);
}

/* Returns the `scale_factor`. */
static double read_attributes(NetcdfFile *file)
{
    static const uint64_t TYPE_BYTES[] = {0, 1, 1, 2, 4, 4, 8};
    double scale = 1;
    for (uint64_t left = next_list(file); left > 0; left--) {
        char name[NAME_CAPACITY], skipped[NAME_CAPACITY];
        next_name(file, name);
        const uint64_t type = next_count(file, NC_DOUBLE), count = next_count(file, MOST_VALUES);
        if (strcmp(name, "scale_factor") == 0 && type >= NC_FLOAT && count == 1)
            scale = next_real(file, type);
        else
            next_bytes(file, count * TYPE_BYTES[type],
                       type == NC_CHAR && strcmp(name, "Conventions") == 0 ? file->conventions : skipped);
    }
    return scale;
}

static void read_variable(NetcdfFile *file)
{
    char name[NAME_CAPACITY];
    next_name(file, name);
    Variable variable = {.size = 1};
    for (uint64_t left = next_count(file, MOST_ENTRIES); left > 0; left--)
        variable.size *= (double)file->dimensions[next_count(file, MOST_ENTRIES - 1)];
    variable.scale = read_attributes(file);
    variable.type = next_count(file, NC_DOUBLE);
    next_integer(file, 4); /* Its bytes. */
    variable.offset = next_integer(file, file->offset_bytes);
    for (int k = 0; k < VARIABLE_COUNT; k++)
        if (strcmp(name, VARIABLE_NAMES[k]) == 0)
            file->variables[k] = variable;
}

static void read_header(NetcdfFile *file)
{
    next_integer(file, 4); /* The number of records. */
    const uint64_t dimension_count = next_list(file);
    for (uint64_t k = 0; k < dimension_count; k++) {
        char name[NAME_CAPACITY];
        next_name(file, name);
        file->dimensions[k] = next_integer(file, 4);
    }
    read_attributes(file);
    for (uint64_t left = next_list(file); left > 0; left--)
        read_variable(file);
}

static void read_values(NetcdfFile *file, int which, int64_t count, double *values)
{
    const Variable *variable = &file->variables[which];
    file->is_damaged = file->is_damaged || variable->type < NC_FLOAT || variable->size != (double)count ||
                       variable->offset > INT64_MAX / 2 || gzseek(file->file, (z_off_t)variable->offset, SEEK_SET) < 0;
    for (int64_t k = 0; k < count && !file->is_damaged; k++) {
        values[k] = next_real(file, variable->type) * variable->scale;
        /* What was never written holds 9.97e36. */
        file->is_damaged |= !(fabs(values[k]) < 1e30);
    }
}

static bool check_sound(const NetcdfFile *file, const char *path, const char *part, MdError *err)
{
    return !file->is_damaged ||
           md_fail(err, MD_BAD_INPUT, "%s is damaged or cut short in its %s; copy or write it again", path, part);
}

static bool read_box(NetcdfFile *file, const char *path, Coordinates *out, MdError *err)
{
    double cell[6] = {0};
    read_values(file, CELL_LENGTHS, 3, cell);
    read_values(file, CELL_ANGLES, 3, cell + 3);
    return check_sound(file, path, "box", err) &&
           ((cell[0] == 0 && cell[1] == 0 && cell[2] == 0) || coordinates_set_cell(cell, out) ||
            md_fail(err, MD_BAD_INPUT, "%s: " NO_CELL, path));
}

static bool read_restart(NetcdfFile *file, const char *path, Coordinates *out, MdError *err)
{
    const uint64_t version = next_integer(file, 4) & 0xFF;
    file->offset_bytes = version == 1 ? 4 : 8;
    if (version == 1 || version == 2)
        read_header(file);
    if (!check_sound(file, path, "header", err))
        return false;
    if (!strstr(file->conventions, "AMBERRESTART"))
        return md_fail(err, MD_BAD_INPUT,
                       "%s is a NetCDF file, but no AMBER restart in the classic format; for a trajectory's last "
                       "frame: cpptraj -p TOPOLOGY -y '%s' -ya lastframe -x start.rst7",
                       path, path);
    const double atoms = file->variables[COORDINATES].size / 3;
    if (atoms != (double)out->count && atoms <= MD_MAX_PARTICLES)
        return md_fail(err, MD_BAD_INPUT, "%s " OTHER_COUNT, path, (long long)atoms, (long long)out->count);
    read_values(file, COORDINATES, 3 * out->count, (double *)out->position);
    if (!check_sound(file, path, "coordinates", err))
        return false;
    if (file->variables[VELOCITIES].type) {
        if (!coordinates_allocate_velocities(out, err))
            return false;
        read_values(file, VELOCITIES, 3 * out->count, (double *)out->velocity);
    }
    return check_sound(file, path, "velocities", err) &&
           (!file->variables[CELL_LENGTHS].type || read_box(file, path, out, err));
}

bool netcdf_restart_read(const char *path, Coordinates *out, MdError *err)
{
    NetcdfFile file = {.file = gzopen(path, "rb")};
    if (!file.file)
        return md_fail(err, MD_BAD_INPUT, "cannot open %s", path);
    const bool done = read_restart(&file, path, out, err);
    gzclose(file.file);
    return done;
}

bool netcdf_is_file(const char *path)
{
    gzFile file = gzopen(path, "rb");
    unsigned char start[4];
    const bool is_netcdf = file && gzread(file, start, 4) == 4 && memcmp(start, "CDF", 3) == 0 && start[3] <= 5;
    if (file)
        gzclose(file);
    return is_netcdf;
}

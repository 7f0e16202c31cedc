/* Shaded spheres in parallel projection, drawn with a depth buffer. */
#include "io/report/picture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "io/report/html.h"
#include "io/report/looks.h"
#include "io/structure/atom_roles.h"
#include "md/analysis/subspace.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"

enum { SIDE = 800, ROW_BYTES = 1 + 3 * SIDE, PNG_OVERHEAD = 128 }; /* A PNG row starts with its filter. */

static const unsigned WATER_COLOUR = 0x8FC1E3;

/* The rows point right, down and at the viewer, who sees z upright from 25° round and 20° above. */
static const double VIEW[3][3] = {
    {0.906308, 0.422618, 0}, {0.144544, -0.309976, -0.939693}, {0.397131, -0.851651, 0.342020}};

typedef struct {
    double centre[3], scale;
    float depth[SIDE][SIDE];
    unsigned char rows[SIDE][ROW_BYTES];
} Canvas;

static void find_corner(const MdBox *box, int corner, double position[3])
{
    md_box_position(box, (const double[3]){corner & 1, corner >> 1 & 1, corner >> 2}, position);
}

/* Fits the box and every particle, and gives a size to the species that have none. */
static void aim(Canvas *canvas, const MdSystem *system, Look *looks)
{
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int64_t k = -8; k < system->count; k++) {
        double corner[3], seen[3];
        if (k < 0)
            find_corner(&system->box, (int)k + 8, corner);
        rotate(VIEW, k < 0 ? corner : system->position[k], 1, seen);
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = fmin(low[axis], seen[axis]);
            high[axis] = fmax(high[axis], seen[axis]);
        }
    }
    const double extent = fmax(high[0] - low[0], high[1] - low[1]);
    double radius = 0;
    for (Look *look = looks; look < looks + system->species_count; look++) {
        look->radius = look->radius > 0
                           ? look->radius
                           : fmin(0.42 * md_spacing_within(&system->box, MD_ALL_EDGES, system->count), extent / 24);
        radius = fmax(radius, look->radius);
    }
    for (int axis = 0; axis < 3; axis++)
        canvas->centre[axis] = (low[axis] + high[axis]) / 2;
    canvas->scale = 0.98 * SIDE / (extent + 2 * radius);
}

static void draw_sphere(Canvas *canvas, const double position[3], double radius, unsigned colour)
{
    double at[3];
    rotate(VIEW, position, 1, at);
    for (int axis = 0; axis < 3; axis++)
        at[axis] = (at[axis] - canvas->centre[axis]) * canvas->scale + SIDE / 2.0;
    const int left = (int)fmax(0, at[0] - radius), right = (int)fmin(SIDE - 1, at[0] + radius);
    const int top = (int)fmax(0, at[1] - radius), bottom = (int)fmin(SIDE - 1, at[1] + radius);
    for (int y = top; y <= bottom; y++)
        for (int x = left; x <= right; x++) {
            const double dx = (x - at[0]) / radius, dy = (y - at[1]) / radius, rest = 1 - dx * dx - dy * dy;
            if (rest < 0 || at[2] + radius * sqrt(rest) <= canvas->depth[y][x])
                continue;
            canvas->depth[y][x] = at[2] + radius * sqrt(rest);
            const double light = fmax(0, -0.36 * dx - 0.48 * dy + 0.8 * sqrt(rest)), shine = 130 * pow(light, 24);
            for (int channel = 0; channel < 3; channel++)
                canvas->rows[y][1 + 3 * x + channel] =
                    (unsigned char)fmin(255, (colour >> (16 - 8 * channel) & 255) * (0.4 + 0.75 * light) + shine);
        }
}

static void draw_box(Canvas *canvas, const MdBox *box)
{
    for (int corner = 0; corner < 8; corner++)
        for (int edge = 0; edge < 3; edge++)
            for (int k = 0; k <= SIDE && !(corner >> edge & 1); k++) {
                double position[3];
                find_corner(box, corner, position);
                for (int axis = 0; axis < 3; axis++)
                    position[axis] += box->edge[edge][axis] * k / SIDE;
                draw_sphere(canvas, position, 1.3, 0x303030);
            }
}

static void store_big_endian(unsigned char *at, uint32_t number)
{
    for (int k = 0; k < 4; k++)
        at[k] = number >> (24 - 8 * k);
}

/* Puts length and type before the data, which is 8 bytes on, and the checksum after. Returns the chunk's end. */
static unsigned char *close_chunk(unsigned char *chunk, const char type[4], uint32_t length)
{
    store_big_endian(chunk, length);
    memcpy(chunk + 4, type, 4);
    store_big_endian(chunk + 8 + length, crc32(0, chunk + 4, 4 + length));
    return chunk + 12 + length;
}

/* Returns the size, or 0 if zlib fails. */
static size_t encode_png(const Canvas *canvas, unsigned char *png)
{
    static const unsigned char SIGNATURE[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
    static const unsigned char HEADER[] = {0, 0, SIDE / 256, SIDE % 256, 0, 0, SIDE / 256, SIDE % 256, 8, 2, 0, 0, 0};
    memcpy(png, SIGNATURE, sizeof SIGNATURE);
    unsigned char *chunk = png + sizeof SIGNATURE;
    memcpy(chunk + 8, HEADER, sizeof HEADER);
    chunk = close_chunk(chunk, "IHDR", sizeof HEADER);
    uLongf size = compressBound(sizeof canvas->rows);
    if (compress(chunk + 8, &size, (const Bytef *)canvas->rows, sizeof canvas->rows) != Z_OK)
        return 0;
    return close_chunk(close_chunk(chunk, "IDAT", size), "IEND", 0) - png;
}

/* Reads up to two bytes past `size`, which must be zero. */
static void put_base64(FILE *out, const unsigned char *bytes, size_t size)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        const unsigned group = bytes[at] << 16 | bytes[at + 1] << 8 | bytes[at + 2];
        for (size_t k = 0; k < 4; k++)
            fputc(at + k <= size ? DIGITS[group >> (18 - 6 * k) & 63] : '=', out);
    }
}

static bool is_water(AtomRole role)
{
    return role == ROLE_WATER_OXYGEN || role == ROLE_WATER_HYDROGEN;
}

/* Water would hide what is in it. */
static bool has_solute(const AtomRole *roles, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        if (!is_water(roles[k]) && roles[k] != ROLE_SITE)
            return true;
    return false;
}

/* `is_drawn` is by species, and then for water. */
static void draw_particles(Canvas *canvas, const MdSystem *system, const AtomRole *roles, const Look *looks,
                           bool *is_drawn)
{
    static const double WATER_SIZE = 0.3;
    const bool thins_water = has_solute(roles, system->count), has_sites = system->bonded[MD_SITES].count > 0;
    for (int64_t k = 0; k < system->count; k++) {
        const Look *look = &looks[system->species_of[k]];
        const bool is_dot = thins_water && is_water(roles[k]);
        if ((has_sites && roles[k] == ROLE_SITE) || (is_dot && roles[k] == ROLE_WATER_HYDROGEN))
            continue;
        draw_sphere(canvas, system->position[k], fmax((is_dot ? WATER_SIZE : 1) * look->radius * canvas->scale, 1),
                    is_dot ? WATER_COLOUR : look->colour);
        is_drawn[is_dot ? system->species_count : system->species_of[k]] = true;
    }
}

static void put_legend(FILE *out, const Look *looks, const bool *is_drawn, int count)
{
    for (int k = 0; k < count; k++) {
        bool is_new = is_drawn[k];
        for (int earlier = 0; earlier < k; earlier++)
            is_new &= !is_drawn[earlier] || strcmp(looks[earlier].label, looks[k].label) != 0;
        if (!is_new)
            continue;
        fprintf(out, "<i style=\"background:#%06x\"></i>", looks[k].colour);
        html_put_element(out, "", looks[k].label, "\n");
    }
}

bool picture_write(FILE *out, const MdSystem *system, MdUnitSystem units, MdError *err)
{
    Canvas *canvas = md_allocate(1, sizeof *canvas, "a picture", err);
    unsigned char *png = md_allocate((int64_t)compressBound(sizeof canvas->rows) + PNG_OVERHEAD, 1, "a picture", err);
    AtomRole *roles = atom_roles(system, units, err);
    size_t size = 0;
    if (canvas && png && roles) {
        for (int y = 0; y < SIDE; y++) {
            memset(canvas->rows[y] + 1, 255, ROW_BYTES - 1);
            for (int x = 0; x < SIDE; x++)
                canvas->depth[y][x] = -INFINITY;
        }
        Look looks[MD_MAX_SPECIES + 1];
        bool is_drawn[MD_MAX_SPECIES + 1] = {false};
        looks_find(system, units, looks);
        looks[system->species_count] = (Look){.label = "water", .colour = WATER_COLOUR};
        aim(canvas, system, looks);
        draw_box(canvas, &system->box);
        draw_particles(canvas, system, roles, looks, is_drawn);
        size = encode_png(canvas, png);
        fputs("<img alt=\"The particles in their box\" src=\"data:image/png;base64,", out);
        put_base64(out, png, size);
        fputs("\">\n", out);
        put_legend(out, looks, is_drawn, system->species_count + 1);
    }
    free(canvas);
    free(png);
    free(roles);
    return size > 0 || md_fail(err, MD_FAILURE, "out of memory for the picture");
}

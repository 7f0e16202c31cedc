/* The reference page, written from the schema. */
#include <string.h>

#include "io/input/input.h"
#include "io/input/schema.h"
#include "io/input/syntax/clean.h"
#include "md/model/bonded_styles.h"

static const char INTRODUCTION[] =
    "# Input reference\n\n"
    "An input is one text file in libconfig syntax. `mdrun --reference` prints this page.\n\n"
    "```\n"
    "units = \"lj\";\n"
    "system = { lattice = { kind = \"fcc\"; cells = [10, 10, 10]; density = 0.8442; }; temperature = 1.44; };\n"
    "species = ( { name = \"Ar\"; mass = 1; } );\n"
    "pair = ( { style = \"lj\"; cutoff = 2.5; coeffs = ( { between = [\"Ar\", \"Ar\"]; epsilon = 1; sigma = 1; } ); } "
    ");\n"
    "run = { steps = 10000; dt = 0.005; };\n"
    "output = { thermo = { every = 100; }; trajectory = { every = 1000; }; };\n"
    "```\n\n"
    "## Syntax\n\n"
    "- A group is `{ key = value; }`, and a list is `[a, b]` or `(a, b)`. A lone value serves as a list of one.\n"
    "- An integer serves for a real, and a whole real for an integer: `dt = 1`, `steps = 1e6`. `1d-3` is `1e-3`.\n"
    "- Choices such as `\"fcc\"` ignore letter case; keys and names do not. An unknown key is an error.\n"
    "- Comments are `#`, `//` and `/* */`. `@include \"file\"` inserts a file, found from the one that names it.\n"
    "- Paths count from the input's folder. Potential files and tables are also looked for in `$MD_POTENTIALS`,\n"
    "  `$LAMMPS_POTENTIALS` and `/usr/share/lammps/potentials`. Any text file may be gzipped.\n\n"
    "## Overrides\n\n"
    "`--set PATH=VALUE` replaces or adds one setting. Text needs no quotes. Lists count from 0, and the index after "
    "the\n"
    "last adds an entry. A path that is not found from the input's folder is tried from the current one.\n\n"
    "```\n"
    "mdrun melt.cfg --set run.steps=500 --set 'system.replicate=[2,2,2]' --set output.final=final.xyz\n"
    "mdrun melt.cfg --set 'run.[1]={ steps = 500; dt = 0.002; }'\n"
    "```\n\n"
    "With `--restart`, these may differ from the run's first input: `output`, paths, the length of the stage in which\n"
    "the run stands, and later stages. Any other difference is refused by name.\n\n"
    "## Top level\n\n";

static const char TURNED_BOXES[] =
    "\n## Turned boxes\n\n"
    "A box is upright if its first edge lies along x and its second in the xy plane. It may be turned any other way.\n"
    "`mdtool convert FILE upright.data` turns a structure upright.\n\n"
    "| setting | in a turned box |\n| --- | --- |\n"
    "| `region`, `field`, `emitters`, and the pressure tensor in the output | Go by the file's x, y and z. |\n"
    "| `replicate`, each `grid`, `flux.csv`, and the file's `pbc` | Go by the edges, in order. |\n"
    "| `strain_rate`, `barostat`, `minimize` | Refused if they tell apart two axes that the turn mixes. A box that is "
    "turned about z may be strained along z, but not along x. |\n"
    "| `boundary` | Likewise, unless the file tells those two edges apart too. It then goes by the edges. |\n"
    "| `coupling = \"anisotropic\"` with one pressure | Keeps the directions that would be x, y and z in the upright "
    "box at right angles, and brings the pressure along each to the target. |\n";

static void write_row(const Key *key, const char *path, FILE *out)
{
    char value[DESCRIPTION_CAPACITY];
    schema_describe(key, value);
    if (key->members) {
        fprintf(out, "| [`%s`](#", key->name);
        for (const char *c = path; *c; c++)
            if (*c != '.')
                fputc(*c, out);
        fprintf(out, "%s) | %s", key->name, value);
    } else {
        fprintf(out, "| `%s` | %s", key->name, value);
    }
    if (key->most_items)
        fprintf(out, ", at most %d", key->most_items);
    if (key->fallback && !key->members)
        fprintf(out, " | `%s` | ", key->fallback);
    else
        fprintf(out, " | %s| ", key->required ? "required " : "");
    if (key->only) {
        fputs("For `", out);
        for (const char *c = key->only; *c; c++)
            *c == ' ' ? fputs("`, `", out) : fputc(*c, out);
        fputs("`. ", out);
    }
    fprintf(out, "%s |\n", key->help);
}

/* `path` is empty or ends in a dot. */
static void write_keys(const Key *keys, const char *path, FILE *out)
{
    fputs("| key | value | default | meaning |\n| --- | --- | --- | --- |\n", out);
    for (const Key *key = keys; key->name; key++)
        write_row(key, path, out);
    for (const Key *key = keys; key->name; key++) {
        if (!key->members)
            continue;
        char inner[SETTING_PATH_CAPACITY];
        snprintf(inner, sizeof inner, "%s%s.", path, key->name);
        fprintf(out, "\n%s `%s%s`\n\n", path[0] ? "###" : "##", path, key->name);
        write_keys(key->members, inner, out);
    }
}

static void write_styles(FILE *out)
{
    fputs("\n## Pair styles\n\nForms and conventions are those of LAMMPS. [Potential "
          "files](input-files.md#potential-files) says how\na file's units are told.\n\n| style | energy | parameters "
          "|\n| --- | --- | --- |\n",
          out);
    for (int style = 0; style < MD_STYLE_COUNT; style++) {
        const MdStyleInfo *info = md_style_info((MdStyle)style);
        fprintf(out, "| `%s` | %s |", info->name, info->formula);
        for (int k = 0; k < info->parameter_count; k++)
            fprintf(out, "%s `%s`", k ? "," : "", info->parameters[k].name);
        fputs(style == MD_STYLE_EXPRESSION ? " the names that it uses |\n" : " |\n", out);
    }
}

static void write_bonded_styles(FILE *out)
{
    fputs(
        "\n## Bonded styles\n\nForms and conventions are those of LAMMPS. Angles are given in degrees, while K is per "
        "radian squared.\nφ is 180° for trans, and has IUPAC's sign. `d` is 1 or −1.\n\n"
        "| key | style | energy | parameters |\n| --- | --- | --- | --- |\n",
        out);
    for (MdBondedStyle style = MD_NO_BONDED_STYLE + 1; style < MD_CMAP_BICUBIC; style++) {
        const MdBondedStyleInfo *info = md_bonded_style_info(style);
        fprintf(out, "| `%s` | `%s` | %s |", md_bonded_names(info->kind).several, info->name, info->formula);
        for (int k = 0; k < info->parameter_count; k++)
            fprintf(out, "%s `%s`", k ? "," : "", info->parameters[k].name);
        fputs(" |\n", out);
    }
}

static void write_units(FILE *out)
{
    fputs(
        "\n## Units\n\n`lj` units are reduced, with Boltzmann's constant 1. Masses are in g/mol in `real` and `metal`, "
        "and in kg in `si`.\n\n| units | length | time | energy | temperature | pressure | density |\n"
        "| --- | --- | --- | --- | --- | --- | --- |\n",
        out);
    for (int system = MD_UNITS_REAL; system < MD_UNITS_COUNT; system++) {
        const MdUnits *units = md_units((MdUnitSystem)system);
        fprintf(out, "| `%s` | %s | %s | %s | %s | %s | %s |\n", units->name, units->length, units->time, units->energy,
                units->temperature, units->pressure, units->density);
    }
}

void input_write_reference(FILE *out)
{
    fputs(INTRODUCTION, out);
    write_keys(schema_root()->members, "", out);
    write_styles(out);
    write_bonded_styles(out);
    fputs(TURNED_BOXES, out);
    write_units(out);
    fprintf(out,
            "\n## Limits\n\n| what | at most |\n| --- | --- |\n| an input with what it includes | %d MB |\n"
            "| included files | %d, nested %d deep |\n| brackets | %d deep |\n| a name | %d bytes |\n"
            "| parameters of an expression | %d |\n| steps of a stage | %g |\n| particles | %d, and what fits in "
            "memory |\n",
            MAX_INPUT_MEGABYTES, MAX_INCLUDES, MAX_INCLUDE_DEPTH, MAX_NESTING, MD_NAME_CAPACITY - 1, MD_MAX_PARAMETERS,
            schema_find(schema_find(schema_root()->members, "run")->members, "steps")->maximum, MD_MAX_PARTICLES);
}

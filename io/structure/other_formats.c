#include "io/structure/other_formats.h"

#include <string.h>

#include "io/structure/coordinate_formats.h"
#include "io/structure/formats.h"
#include "io/text/numbers.h"
#include "io/text/words.h"

/* The command is `before`, the file's path and `after`. */
typedef struct {
    const char *name, *before, *after;
} Format;

/* clang-format off */
#define BY_ASE(name, format) {name, "python3 -m ase convert -n -1 -i " format " ", " start.xyz"}
#define BY_OPEN_BABEL(name, format) {name, "obabel -i" format " ", " -O start.xyz"}
#define BY_INTERMOL(name, option, rest) {name, "intermol-convert --lammps " option " ", rest}
#define BY_MDTRAJ(name) {name, "mdconvert -i -1 -t TOPOLOGY.pdb -o last.pdb ", \
                         " && python3 -m ase convert last.pdb start.xyz"}

static const Format PDB = BY_ASE("a PDB file", "proteindatabank"), CIF = BY_ASE("a CIF file", "cif"),
    POSCAR = BY_ASE("a VASP POSCAR file", "vasp"), GRO = BY_ASE("a GROMACS GRO file", "gromacs"),
    DUMP = {"a LAMMPS dump", "python3 -m ase convert -n -1 -i lammps-dump-text ",
            " start.xyz (without an `element` column, types 1, 2, ... become H, He, ...; then use read_dump and "
            "write_data in LAMMPS instead)"},
    XSF = BY_ASE("an XSF file", "xsf"), CFG = BY_ASE("an AtomEye CFG file", "cfg"),
    ESPRESSO = BY_ASE("a Quantum ESPRESSO input", "espresso-in"), AIMS = BY_ASE("an FHI-aims geometry", "aims"),
    CASTEP = BY_ASE("a CASTEP cell file", "castep-cell"), OUTCAR = BY_ASE("a VASP OUTCAR file", "vasp-out"),
    MOL2 = BY_OPEN_BABEL("a MOL2 file", "mol2"), SDF = BY_OPEN_BABEL("an SDF or MOL file", "sdf"),
    PRMTOP = {0}, RST7 = {0},
    TOP = BY_INTERMOL("a GROMACS topology", "--gro_in", " COORDINATES.gro"),
    TRAJ = BY_ASE("an ASE trajectory", "traj"), DCD = BY_MDTRAJ("a DCD trajectory"),
    XTC = BY_MDTRAJ("a GROMACS XTC trajectory"), TRR = BY_MDTRAJ("a GROMACS TRR trajectory"),
    NETCDF = BY_MDTRAJ("a NetCDF file"), RESTART = {"a LAMMPS restart file", "lmp -restart2data ", " start.data"};

/* How a line starts, after its indentation. */
static const struct {
    const char *start;
    const Format *format;
} KEYWORDS[] = {
    {"ITEM: ", &DUMP}, {"CRYST1", &PDB}, {"ATOM  ", &PDB}, {"HETATM", &PDB}, {"HEADER    ", &PDB},
    {"REMARK  ", &PDB}, {"_cell_length_a", &CIF}, {"loop_", &CIF}, {"_entry.id", &CIF}, {"@<TRIPOS>", &MOL2},
    {"PRIMVEC", &XSF}, {"PRIMCOORD", &XSF}, {"Number of particles =", &CFG}, {"&CONTROL", &ESPRESSO},
    {"&control", &ESPRESSO}, {"lattice_vector ", &AIMS}, {"%BLOCK ", &CASTEP}, {"%block ", &CASTEP},
    {"POTCAR:", &OUTCAR}, {"%FLAG ", &PRMTOP}, {"[ moleculetype ]", &TOP}, {"[ defaults ]", &TOP},
};

#define BYTES(text) text, sizeof(text) - 1
static const struct {
    const char *bytes;
    size_t length;
    const Format *format;
} MAGIC[] = {
    {BYTES("- of Ulm"), &TRAJ}, {BYTES("T\0\0\0CORD"), &DCD}, {BYTES("\0\0\x07\xCB"), &XTC},
    {BYTES("\0\0\x07\xC9"), &TRR}, {BYTES("CDF\x01"), &NETCDF}, {BYTES("CDF\x02"), &NETCDF},
    {BYTES("LammpS RestartT"), &RESTART},
};
/* clang-format on */

#define NEEDS_TOPOLOGY "which is not read without a topology; name its prmtop in `system.topology`"

static bool refuse(const char *path, const Format *format, MdError *err)
{
    if (format == &PRMTOP)
        return md_fail(err, MD_BAD_INPUT,
                       "%s is an AMBER prmtop, which holds no positions; give it as `system.topology`, "
                       "and its coordinates as `system.file`",
                       path);
    if (format == &RST7)
        return md_fail(err, MD_BAD_INPUT, "%s is an AMBER inpcrd or rst7 file, " NEEDS_TOPOLOGY, path);
    if (format == &PDB || format == &GRO || format == &NETCDF)
        return md_fail(err, MD_BAD_INPUT, "%s is %s, " NEEDS_TOPOLOGY ", or convert it with: %s'%s'%s", path,
                       format->name, format->before, path, format->after);
    return md_fail(err, MD_BAD_INPUT, "%s is %s, which is not read; convert it with: %s'%s'%s", path, format->name,
                   format->before, path, format->after);
}

bool check_not_other_binary(const char *path, const char *start, size_t length, MdError *err)
{
    for (size_t k = 0; k < sizeof MAGIC / sizeof *MAGIC; k++)
        if (MAGIC[k].length <= length && memcmp(start, MAGIC[k].bytes, MAGIC[k].length) == 0)
            return refuse(path, MAGIC[k].format, err);
    return true;
}

static const Format *format_by_keyword(const char *line, int64_t number)
{
    if (number == 4 && (strstr(line, "V2000") || strstr(line, "V3000")))
        return &SDF;
    const char *start = text_skip_spaces(line);
    for (size_t k = 0; k < sizeof KEYWORDS / sizeof *KEYWORDS; k++)
        if (strncmp(start, KEYWORDS[k].start, strlen(KEYWORDS[k].start)) == 0)
            return KEYWORDS[k].format;
    return NULL;
}

static int leading_numbers(const TextRow *row)
{
    int count = 0;
    double number;
    while (count < row->count && count < TEXT_ROW_CAPACITY && text_to_real(row->words[count], &number))
        count++;
    return count;
}

/* Of line 3, after a line that starts with `numbers` numbers. */
static const Format *format_by_columns(const char *line, int numbers)
{
    if ((numbers == 1 || numbers == 2) && rst7_is_row(line) && strlen(line) >= (size_t)RST7_PER_LINE * RST7_WIDTH)
        return &RST7;
    return numbers == 1 && gro_is_row(line) ? &GRO : NULL;
}

bool check_not_other_text(const char *path, MdError *err)
{
    enum { LINES_TO_SEE = 500, SHAPED_LINES = 5 };
    MdError unheard = {0};
    TextReader reader;
    text_open(&reader, path, &unheard);
    const Format *format = NULL;
    int numbers[SHAPED_LINES + 1] = {0}; /* [line]: how many it starts with. */
    bool is_data = false;
    for (char *line; !is_data && reader.line < LINES_TO_SEE && (line = text_next_line(&reader));) {
        if (!format && reader.line == 3)
            format = format_by_columns(line, numbers[2]);
        if (!format)
            format = format_by_keyword(line, reader.line);
        TextRow row;
        is_data = text_split_row(line, &row) && data_is_header_row(&row);
        if (reader.line <= SHAPED_LINES)
            numbers[reader.line] = leading_numbers(&row);
    }
    text_close(&reader);
    /* A title, a scale and three edges. */
    if (!format && (numbers[2] == 1 || numbers[2] == 3) && numbers[3] == 3 && numbers[4] == 3 && numbers[5] == 3)
        format = &POSCAR;
    return is_data || !format || refuse(path, format, err);
}

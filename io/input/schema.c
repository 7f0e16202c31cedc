#include "io/input/schema.h"

#include <stdio.h>
#include <string.h>

#include "md/model/model.h"
#include "md/model/state.h"

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define AS_CHOICE(id, name, prefix, help) , name
#define AS_WORD(id, name, prefix, help) " " name
#define MANY_BODY_STYLES &MD_MANY_BODY_STYLES(AS_WORD)[1]
#define PAIR_STYLES "lj mie morse buckingham born yukawa table expression"

/* With at most MAX_STAGES stages of MAX_STEPS, a run's steps add up within 63 bits. */
#define MAX_STEPS 1e15
enum { MAX_STAGES = 9000 };

/* clang-format off */
static const Key LATTICE[] = {
    {"kind", KEY_CHOICE, .required = true, .selects = true,
     .choices = CHOICES("sc", "bcc", "fcc", "hcp", "diamond", "rocksalt"),
     .help = "Cells are cubic, except that of `hcp`: four particles in a × √3 a × √(8/3) a. `rocksalt` takes the first "
             "two species, the others the first."},
    {"cells", KEY_INTEGER, THREE, MD_POSITIVE, .required = true, .help = "Cells along x, y and z."},
    {"constant", KEY_REAL, ONE, MD_POSITIVE, .help = "The lattice constant a. Give this or `density`."},
    {"density", KEY_REAL, ONE, MD_POSITIVE, .help = "Particles per volume."},
    {"fractions", KEY_REAL, LIST, MD_NOT_NEGATIVE, .only = "sc bcc fcc hcp diamond",
     .help = "Each species' share, adding up to 1. Sites are assigned at random, by `seed`, in exact numbers."},
    {0},
};

static const Key SYSTEM[] = {
    {"file", KEY_PATH,
     .help = "LAMMPS data, extended XYZ, a checkpoint, or the last frame of an H5MD trajectory; told apart by content. "
             "Give this or `lattice`; with `emitters`, neither is needed. With `topology`: an inpcrd, rst7, PDB or GRO "
             "file, or a checkpoint."},
    {"topology", KEY_PATH,
     .help = "An AMBER or CHAMBER prmtop file, which gives the atoms and their [force field](proteins.md). `pair` and "
             "`coulomb` give the cutoffs and the method."},
    {"hydrogen_mass", KEY_REAL, ONE, MD_POSITIVE,
     .help = "The mass of each hydrogen outside water. The difference comes from the atom that it is bonded to."},
    {"atom_style", KEY_CHOICE, .choices = CHOICES("atomic", "charge", "bond", "angle", "molecular", "full"),
     .help = "For a data file that does not say, where its columns are ambiguous."},
    {"lattice", KEY_GROUP, .members = LATTICE, .help = "A perfect crystal."},
    {"replicate", KEY_INTEGER, THREE, MD_POSITIVE, .fallback = "[1, 1, 1]",
     .help = "Copies along each edge. Ids run through one whole copy after another."},
    {"boundary", KEY_CHOICE, ONE_OR_THREE, .choices = MD_BOUNDARY_NAMES,
     .help = "By default what the file says, else periodic; open for a file with no box. An open axis is unbounded and "
             "loses no particle; volume and pressure use the starting box. See [Turned boxes](#turned-boxes)."},
    {"temperature", KEY_REAL, ONE, MD_NOT_NEGATIVE,
     .help = "Draws velocities at exactly this temperature, with no net momentum. Otherwise they are the "
             "file's, or zero."},
    {0},
};

static const Key SPECIES[] = {
    {"name", KEY_NAME, .required = true, .help = "What other keys and the output call it."},
    {"mass", KEY_REAL, ONE, MD_POSITIVE,
     .help = "By default from the structure file, else from an EAM file, else the element's (not in `lj` units)."},
    {"charge", KEY_REAL, .help = "By default from the structure file, else 0."},
    {"element", KEY_NAME,
     .help = "What potential files call it. By default the name, unless the structure file gives that name an "
             "element."},
    {0},
};

static const Key REGION[] = {
    {"lo", KEY_REAL, THREE, .help = "The lowest x, y and z of a block. Give `lo` and `hi`, or `centre` and `radius`."},
    {"hi", KEY_REAL, THREE, .help = "Its highest x, y and z."},
    {"centre", KEY_REAL, THREE, .help = "The centre of a ball. It ends at the faces of a periodic box."},
    {"radius", KEY_REAL, ONE, MD_POSITIVE, .help = "Its radius."},
    {"axis", KEY_CHOICE, .choices = CHOICES("x", "y", "z"), .help = "Makes it a cylinder along this axis."},
    {0},
};

static const Key GROUP[] = {
    {"name", KEY_NAME, .required = true, .help = "What other keys and its columns call it."},
    {"species", KEY_NAME, LIST, .help = "Selects these species."},
    {"ids", KEY_INTEGER, TWO, MD_NOT_NEGATIVE, .help = "Selects from the first id to the last, both included."},
    {"molecules", KEY_INTEGER, TWO, .help = "Selects from the first molecule id to the last, both included."},
    {"residues", KEY_TEXT, LIST, .help = "Selects by the residue names of a `topology`."},
    {"atoms", KEY_TEXT, LIST, .help = "Selects by the atom names of a `topology`."},
    {"region", KEY_GROUP, .members = REGION,
     .help = "Selects by starting position, wrapped into a periodic box. The faces are included."},
    {"invert", KEY_BOOLEAN, .fallback = "false", .help = "Takes the particles that the conditions leave out."},
    {"frozen", KEY_BOOLEAN_OR_TEXT, .fallback = "false",
     .help = "Holds the group still in the box: under a barostat or a strain, its fractional coordinates stay. "
             "Letters, as in `\"xy\"`, hold it along those axes alone."},
    {0},
};

static const Key PAIR_COEFFS[] = {
    {"between", KEY_NAME, TWO, .required = true, .help = "The two species, in either order."},
    {"none", KEY_BOOLEAN,
     .help = "In place of the parameters: the term leaves this pair out, on purpose. An unlike pair that no term covers "
             "needs this if each of the two has a term with itself, or if they are unbonded ions of opposite charge."},
    {"cutoff", KEY_REAL, ONE, MD_POSITIVE, .help = "Replaces the term's for this pair."},
    {"file", KEY_PATH, .required = true, .only = "table", .help = "A LAMMPS pair table file."},
    {"section", KEY_TEXT, .required = true, .only = "table", .help = "The keyword of a table in it."},
    {0},
};

static const Key SWITCH[] = {
    {"kind", KEY_CHOICE, .required = true, .choices = CHOICES("potential", "force", "charmm"),
     .help = "OpenMM's and OpenFF's switch of the energy, CHARMM's of the force, or CHARMM's of the energy. See "
             "[Switches](molecules.md#switches)."},
    {"from", KEY_REAL, ONE, MD_POSITIVE, .required = true, .help = "The distance at which it starts, below the cutoff."},
    {0},
};

static const Key PAIR[] = {
    {"style", KEY_CHOICE, .required = true, .selects = true,
     .choices = CHOICES("lj", "mie", "morse", "buckingham", "born", "yukawa", "zbl", "table", "expression" MD_MANY_BODY_STYLES(AS_CHOICE)),
     .help = "See [Pair styles](#pair-styles)."},
    {"cutoff", KEY_REAL, ONE, MD_POSITIVE, .required = true, .only = PAIR_STYLES " zbl",
     .help = "The distance at which the interaction ends."},
    {"inner", KEY_REAL, ONE, MD_POSITIVE, .required = true, .only = "zbl",
     .help = "The distance from which the force is switched off, below `cutoff`."},
    {"shift", KEY_CHOICE, .fallback = "\"none\"", .choices = CHOICES("none", "energy", "force"), .only = PAIR_STYLES,
     .help = "Makes the energy, or both energy and force, reach zero at the cutoff."},
    {"switch", KEY_GROUP, .members = SWITCH, .only = "lj",
     .help = "Takes the energy and the force smoothly to zero at the cutoff, in place of `shift`."},
    {"tail", KEY_BOOLEAN, .fallback = "false", .only = "lj mie morse buckingham born yukawa expression",
     .help = "Adds the energy and pressure of a uniform fluid beyond the cutoff."},
    {"mix", KEY_CHOICE, .choices = CHOICES("arithmetic", "geometric"), .only = "lj",
     .help = "Fills in unlike pairs that are not listed: ε is the geometric mean, σ and the cutoff are this mean. "
             "An input that needs it must give it."},
    {"energy", KEY_TEXT, .required = true, .only = "expression",
     .help = "A formula in `r` and named parameters, with `+ - * / ^`, `exp`, `log`, `sqrt`, `sin`, `cos`, `tanh` and "
             "`erfc`. Forces are its exact derivative."},
    {"coeffs", KEY_GROUP, LIST, .members = PAIR_COEFFS, .has_parameters = true, .only = PAIR_STYLES,
     .help = "One entry for each pair of species that interacts, with the style's parameters. By default the data "
             "file's Pair Coeffs or PairIJ Coeffs, where one more column is the pair's cutoff. Those also "
             "serve a lone term whose entries all say `none`."},
    {"file", KEY_PATH, .only = MANY_BODY_STYLES,
     .help = "The potential file, which also sets the cutoff. Its elements are matched to each species' `element`."},
    {"files", KEY_PATH, LIST, .only = "eam", .help = "In place of `file`: one funcfl file for each species that the term sees, in their order."},
    {"species", KEY_NAME, LIST, .only = MANY_BODY_STYLES,
     .help = "The term sees these species alone, as a sub-style of LAMMPS's `hybrid` does. By default it sees all."},
    {0},
};

static const Key COULOMB[] = {
    {"method", KEY_CHOICE, .required = true, .selects = true,
     .choices = CHOICES("pme", "ewald", "dsf", "direct", "lienard-wiechert", "none"),
     .help = "Smooth particle-mesh Ewald; the Ewald sum, for small systems; damped shifted force; every pair; or "
             "every pair with the [fields of moving charges](beams.md). The first two need three periodic axes, and "
             "neutralise a net charge with a uniform background. `direct` needs a box with no periodic axis, and "
             "`lienard-wiechert` an open one. With `none`, charges do not act on each other."},
    {"cutoff", KEY_REAL, ONE, MD_POSITIVE, .required = true, .only = "pme ewald dsf",
     .help = "Where the sum over pairs ends."},
    {"accuracy", KEY_REAL, ONE, MD_POSITIVE, .maximum = 0.1, .fallback = "1e-4", .only = "pme ewald",
     .help = "The RMS error of a force, relative to the force between two unit charges 1 Å apart (1 length unit in "
             "`lj` units); it is [tightened](charges.md#accuracy) where charges are weak or far apart. It picks those "
             "of the next four that are not given."},
    {"alpha", KEY_REAL, ONE, MD_NOT_NEGATIVE, .only = "pme ewald dsf",
     .help = "The α of erfc(αr)/r, an inverse length. `dsf` needs it."},
    {"grid", KEY_INTEGER, THREE, MD_POSITIVE, .maximum = 4096, .only = "pme", .help = "Mesh points along each edge."},
    {"order", KEY_INTEGER, ONE, MD_POSITIVE, .maximum = MD_HIGHEST_PME_ORDER, .only = "pme",
     .help = "Of the splines, from 4 to 8."},
    {"kmax", KEY_INTEGER, ONE, MD_POSITIVE, .maximum = 500, .only = "ewald",
     .help = "The sum takes the wave vectors whose indices have n² ≤ kmax²."},
    {"slab", KEY_CHOICE, .choices = CHOICES("x", "y", "z"), .only = "pme ewald",
     .help = "Takes away the dipole interaction between a [slab's](charges.md#slabs) images along this edge."},
    {"softening", KEY_REAL, ONE, MD_NOT_NEGATIVE, .fallback = "0", .only = "direct lienard-wiechert",
     .help = "A length s, which turns 1/r into 1/√(r² + s²)."},
    {"dielectric", KEY_REAL, ONE, MD_POSITIVE, .fallback = "1", .only = "pme ewald dsf direct lienard-wiechert",
     .help = "Divides the forces between charges, but not that of `field`."},
    {0},
};

static const Key FIELD[] = {
    {"electric", KEY_REAL, THREE, .fallback = "[0, 0, 0]",
     .help = "In V/Å, or V/m in `si` units. Its energy, −Σ q E·r over unwrapped positions, is the column `field`; it "
             "counts in `conserved`, but not in `potential` or the pressure."},
    {"magnetic", KEY_REAL, THREE, .fallback = "[0, 0, 0]", .help = "In tesla. In `lj` units the force is q v × B."},
    {0},
};

static const Key EMITTER[] = {
    {"species", KEY_NAME, .required = true, .help = "What it emits."},
    {"per_step", KEY_INTEGER, ONE, MD_POSITIVE, .maximum = MD_MAX_PARTICLES, .fallback = "1",
     .help = "Particles added at the end of each step."},
    {"position", KEY_REAL, THREE, .required = true, .help = "The centre of the ball in which they appear."},
    {"radius", KEY_REAL, ONE, MD_NOT_NEGATIVE, .fallback = "0", .help = "That ball's radius."},
    {"velocity", KEY_REAL, THREE, .fallback = "[0, 0, 0]", .help = "Their mean velocity, below the speed of light."},
    {"temperature", KEY_REAL, ONE, MD_NOT_NEGATIVE, .fallback = "0",
     .help = "Their thermal spread, in the frame that moves with them."},
    {"until", KEY_INTEGER, ONE, MD_POSITIVE, .maximum = MAX_STEPS,
     .help = "The last step that emits. By default the run's last."},
    {0},
};

static const Key ELECTRONS[] = {
    {"grid", KEY_INTEGER, THREE, MD_POSITIVE, .maximum = 4096, .required = true, .help = "Cells along each edge."},
    {"temperature", KEY_REAL, ONE, MD_NOT_NEGATIVE, .help = "That of every cell at the start. Give this or `file`."},
    {"file", KEY_PATH, .help = "A row `ix iy iz temperature` for each cell, counted from 0 or from 1."},
    {"specific_heat", KEY_REAL, ONE, MD_POSITIVE, .required = true, .help = "Energy per electron and degree."},
    {"density", KEY_REAL, ONE, MD_POSITIVE, .required = true, .help = "Electrons per volume."},
    {"conductivity", KEY_REAL, ONE, MD_NOT_NEGATIVE, .required = true, .help = "Energy per time, length and degree."},
    {"gamma_p", KEY_REAL, ONE, MD_NOT_NEGATIVE, .required = true,
     .help = "The friction that couples atoms to electrons, as mass per time."},
    {"gamma_s", KEY_REAL, ONE, MD_NOT_NEGATIVE, .fallback = "0",
     .help = "Electronic stopping: more friction, on atoms that are faster than `v0`."},
    {"v0", KEY_REAL, ONE, MD_NOT_NEGATIVE, .fallback = "0", .help = "That speed."},
    {0},
};

static const Key BONDED_COEFFS[] = {
    {"type", KEY_NAME, .required = true, .help = "The type's number or label in the structure file."},
    {"style", KEY_NAME, .required = true, .only = "hybrid", .help = "This type's style, or `none`."},
    {0},
};

#define BONDED_KEYS(title, styles, ...) {                                                                                \
    {"style", KEY_CHOICE, .required = true, .selects = true, .choices = CHOICES(__VA_ARGS__, "hybrid", "none"),        \
     .help = "See [Bonded styles](#bonded-styles). With `hybrid` each type has its own; with `none` they exert no force."},\
    {"coeffs", KEY_GROUP, LIST, .members = BONDED_COEFFS, .has_parameters = true, .only = styles " hybrid",             \
     .help = "One entry for each type in use, with the style's parameters. By default the file's " title " Coeffs."},  \
    {0},                                                                                                               \
}

static const Key BONDS[] = BONDED_KEYS("Bond", "harmonic fene morse", "harmonic", "fene", "morse");
static const Key ANGLES[] = BONDED_KEYS("Angle", "harmonic cosine charmm", "harmonic", "cosine", "charmm");
static const Key DIHEDRALS[] = BONDED_KEYS("Dihedral", "opls harmonic fourier charmm", "opls", "harmonic", "fourier", "charmm");
static const Key IMPROPERS[] = BONDED_KEYS("Improper", "harmonic cvff charmm periodic", "harmonic", "cvff", "charmm", "periodic");

static const Key TIP4P[] = {
    {"oxygen", KEY_NAME, .required = true, .help = "The species of water's oxygen, which holds the site's charge in the file."},
    {"distance", KEY_REAL, ONE, MD_POSITIVE, .required = true,
     .help = "From the oxygen to the site, at the bonds' `r0` and the angle's `theta0`."},
    {0},
};

static const Key SPECIAL_BONDS[] = {
    {"pair", KEY_REAL, THREE, MD_NOT_NEGATIVE, .maximum = 1, .fallback = "[0, 0, 0]",
     .help = "Weights, up to 1, in the `pair` terms. With `eam`, `stillinger-weber` or `tersoff`, a system "
             "that has bonds must give them, as [0 or 1](molecules.md#special-pairs)."},
    {"coulomb", KEY_REAL, THREE, MD_NOT_NEGATIVE, .maximum = 1, .fallback = "[0, 0, 0]",
     .help = "Weights, up to 1, in `coulomb`."},
    {0},
};

static const Key CONSTRAINTS[] = {
    {"bonds", KEY_NAME, LIST, 
     .help = "`\"hydrogen\"` for every bond to hydrogen, or the numbers or labels of the bond types to hold at `r0`. "
             "Not for `fene`."},
    {"water", KEY_BOOLEAN, .help = "Holds each water molecule rigid. By default true with `\"hydrogen\"`."},
    {"angles", KEY_NAME, LIST,
     .help = "Those of the `harmonic` angle types to hold at `theta0`. Both bonds of such an angle must be held too."},
    {"tolerance", KEY_REAL, ONE, MD_POSITIVE, .maximum = 0.01, .fallback = "1e-6",
     .help = "The error allowed in a length, relative to it."},
    {0},
};

static const Key NEIGHBORS[] = {
    {"skin", KEY_REAL, ONE, MD_NOT_NEGATIVE,
     .help = "How far lists reach beyond the cutoff. By default a rule picks it."},
    {0},
};

static const Key THERMOSTAT[] = {
    {"kind", KEY_CHOICE, .required = true, .selects = true,
     .choices = &MD_THERMOSTAT_NAMES[MD_RESCALE],
     .help = "The last three sample the canonical ensemble."},
    {"temperature", KEY_REAL, ONE_OR_TWO, MD_NOT_NEGATIVE, .required = true,
     .help = "The target; `[from, to]` ramps over the stage."},
    {"tau", KEY_REAL, ONE, MD_POSITIVE, .required = true, .only = "berendsen nose-hoover bussi langevin",
     .help = "A time. Berendsen and Bussi relax as e^(−t/τ), Nosé-Hoover has the frequency 1/τ, and Langevin friction "
             "is m/τ."},
    {"every", KEY_INTEGER, ONE, MD_POSITIVE, .maximum = MAX_STEPS, .fallback = "1", .only = "rescale",
     .help = "Steps between rescalings."},
    {"every", KEY_INTEGER, ONE, MD_POSITIVE, .maximum = MAX_STEPS, .only = "berendsen nose-hoover bussi",
     .help = "Steps between its turns. By default [a rule](thermostats.md#how-often-they-act) picks up to 10."},
    {"group", KEY_NAME,
     .help = "Acts on this group alone, and adds the columns `GROUP_temperature` and `GROUP_heat`."},
    {"axes", KEY_TEXT, .help = "Sees and changes only these components of the velocities, as in `\"yz\"`."},
    {0},
};

#define COUPLINGS CHOICES("isotropic", "semi-isotropic", "anisotropic", "triclinic")

static const Key BAROSTAT[] = {
    {"kind", KEY_CHOICE, .required = true, .selects = true, .choices = CHOICES("mtk", "c-rescale"),
     .help = "Martyna-Tobias-Klein, or stochastic cell rescaling."},
    {"pressure", KEY_REAL, ONE_THREE_OR_SIX, .required = true,
     .help = "The target, or one for each axis, or xx, yy, zz, xy, xz and yz."},
    {"tau", KEY_REAL, ONE, MD_POSITIVE, .required = true,
     .help = "A time. `mtk` has the frequency 1/τ, and `c-rescale` relaxes as e^(−t/τ)."},
    {"compressibility", KEY_REAL, ONE, MD_POSITIVE, .required = true, .only = "c-rescale",
     .help = "An estimate, per unit of pressure."},
    {"every", KEY_INTEGER, ONE, MD_POSITIVE, .maximum = MAX_STEPS,
     .help = "Steps between its turns. By default [a rule](thermostats.md#how-often-they-act) picks up to 20."},
    {"coupling", KEY_CHOICE, .fallback = "\"isotropic\"", .choices = COUPLINGS,
     .help = "Which free axes stretch together: all, x with y, or none. `\"triclinic\"` also frees the tilts between "
             "them."},
    {"axes", KEY_TEXT,
     .help = "The free axes, as in `\"xy\"`, which must be periodic. By default all that `strain_rate` leaves alone."},
    {0},
};

static const Key MINIMIZE[] = {
    {"force_tolerance", KEY_REAL, ONE, MD_NOT_NEGATIVE, .required = true,
     .help = "It has converged when no particle feels a larger force."},
    {"max_steps", KEY_INTEGER, ONE, MD_NOT_NEGATIVE, .maximum = MAX_STEPS, .fallback = "10000",
     .freedom = FREE_IN_LATEST_STAGE,
     .help = "The most iterations."},
    {"pressure", KEY_REAL, ONE_THREE_OR_SIX, .help = "Relaxes the box to this pressure too."},
    {"pressure_tolerance", KEY_REAL, ONE, MD_POSITIVE,
     .help = "With `pressure`: the largest excess that counts as converged. By default 10 bar (0.001 in `lj` units), or "
             "less if its force on one particle's cross-section would pass `force_tolerance`."},
    {"coupling", KEY_CHOICE, .choices = COUPLINGS, .freedom = FREE,
     .help = "With `pressure`, as for a barostat. By default triclinic in a tilted box or with a shear stress, and "
             "otherwise anisotropic."},
    {"axes", KEY_TEXT, .help = "With `pressure`, as for a barostat; by default all."},
    {0},
};

static const Key EXTERNAL[] = {
    {"name", KEY_NAME, .required = true, .help = "The column of its energy. `NAME_fx` and so on hold its total force."},
    {"group", KEY_NAME, .help = "Acts on this group alone."},
    {"energy", KEY_TEXT, .required = true,
     .help = "A [formula](experiments.md#external-energies) for each member's energy. Its parameters are further keys."},
    {0},
};

static const Key SPRING[] = {
    {"name", KEY_NAME, .required = true, .help = "The column of its energy. `NAME_r` holds its length."},
    {"between", KEY_NAME, TWO, .required = true, .help = "The two groups."},
    {"k", KEY_REAL, ONE, MD_NOT_NEGATIVE, .required = true, .help = "The energy is k (r − r0)²."},
    {"r0", KEY_REAL, ONE_OR_TWO, MD_NOT_NEGATIVE, .required = true,
     .help = "The length at rest; `[from, to]` ramps over the stage."},
    {"axes", KEY_TEXT, .fallback = "\"xyz\"", .help = "The components of the distance that count."},
    {0},
};

static const Key GROUP_VELOCITY[] = {
    {"group", KEY_NAME, .required = true, .help = "The group."},
    {"velocity", KEY_REAL, THREE, .required = true, .help = "The velocity."},
    {0},
};

static const Key STAGE[] = {
    {"steps", KEY_INTEGER, ONE, MD_NOT_NEGATIVE, .maximum = MAX_STEPS, .freedom = FREE_IN_LATEST_STAGE,
     .help = "Steps of velocity Verlet; 0 evaluates the starting state. Give this or `minimize`."},
    {"dt", KEY_REAL, ONE, MD_POSITIVE, .help = "The time step. A later stage inherits it."},
    {"temperature", KEY_REAL, ONE, MD_NOT_NEGATIVE, .help = "Draws new velocities as the stage starts."},
    {"thermostat", KEY_GROUP, LIST, .most_items = MD_MAX_THERMOSTATS, .members = THERMOSTAT,
     .help = "Holds the temperature. Several need groups that do not overlap."},
    {"barostat", KEY_GROUP, .members = BAROSTAT,
     .help = "Holds the pressure. It needs a thermostat, and shares the first one's temperature."},
    {"strain_rate", KEY_REAL, THREE_OR_SIX,
     .help = "Stretches periodic axes at these constant engineering rates. Three more [shear](experiments.md#shear) "
             "the box in xy, xz and yz."},
    {"external", KEY_GROUP, LIST, .most_items = MD_MAX_EXTERNALS, .members = EXTERNAL, .has_parameters = true,
     .help = "Walls, indenters, restraints and applied forces."},
    {"springs", KEY_GROUP, LIST, .most_items = MD_MAX_SPRINGS, .members = SPRING,
     .help = "Springs between groups' centres of mass."},
    {"moves", KEY_GROUP, LIST, .most_items = MD_MAX_MOVES, .members = GROUP_VELOCITY,
     .help = "Groups that move rigidly, or are held by a velocity of zero. `GROUP_fx` and so on hold the force on each."},
    {"kick", KEY_GROUP, .members = GROUP_VELOCITY, .help = "Adds a velocity to each member's as the stage starts."},
    {"max_move", KEY_REAL, ONE, MD_POSITIVE,
     .help = "Shortens each step so that no particle moves further than this. `dt` is then the longest."},
    {"relativistic", KEY_BOOLEAN, .fallback = "false",
     .help = "Integrates the momentum γmv; see [Beams](beams.md). Files still hold v."},
    {"minimize", KEY_GROUP, .members = MINIMIZE,
     .help = "Finds the nearest minimum of the energy. Iterations count as steps that take no time."},
    {0},
};

static const Key THERMO[] = {
    {"every", KEY_INTEGER, ONE, MD_POSITIVE, .maximum = MAX_STEPS, .fallback = "100", .help = "Steps between rows."},
    {0},
};

static const Key FLUX[] = {
    {"every", KEY_INTEGER, ONE, MD_NOT_NEGATIVE, .maximum = MAX_STEPS, .required = true,
     .help = "Steps between rows; 0 for no table."},
    {0},
};

static const Key PROFILE[] = {
    {"every", KEY_INTEGER, ONE, MD_NOT_NEGATIVE, .maximum = MAX_STEPS, .required = true,
     .help = "Steps between sets of rows; 0 for no table."},
    {"sample", KEY_INTEGER, ONE, MD_POSITIVE, .maximum = MAX_STEPS,
     .help = "Steps between the samples that a row averages. It must divide `every`; by default the most up to 10 that do."},
    {"axis", KEY_CHOICE, .required = true, .choices = CHOICES("x", "y", "z"), .help = "The edge that is divided."},
    {"bins", KEY_INTEGER, ONE, MD_POSITIVE, .maximum = MD_MAX_PROFILE_BINS, .required = true, .help = "Into how many."},
    {0},
};

static const Key TRAJECTORY[] = {
    {"every", KEY_INTEGER, ONE, MD_NOT_NEGATIVE, .maximum = MAX_STEPS, .required = true,
     .help = "Steps between frames; 0 for no trajectory. The first and last step are frames too."},
    {"fields", KEY_CHOICE, LIST, .fallback = "[\"position\"]",
     .choices = CHOICES("position", "image", "velocity", "force", "energy", "stress"),
     .help = "What to store for each particle. Positions always are, with their images unless they are unwrapped."},
    {"group", KEY_NAME, .help = "Stores this group alone."},
    {"unwrap", KEY_BOOLEAN, .fallback = "false", .help = "Stores positions that run on across periodic faces."},
    {"spacing", KEY_CHOICE, .fallback = "\"linear\"", .choices = CHOICES("linear", "log"),
     .help = "`\"log\"` adds frames 1, 2, 4, ... steps after each regular one."},
    {0},
};

static const Key CHECKPOINT[] = {
    {"every", KEY_INTEGER, ONE, MD_NOT_NEGATIVE, .maximum = MAX_STEPS, .fallback = "0",
     .help = "Steps between checkpoints; 0 goes by the clock alone."},
    {0},
};

static const Key OUTPUT[] = {
    {"thermo", KEY_GROUP, .members = THERMO, .fallback = "{}", .help = "The table `thermo.csv`."},
    {"flux", KEY_GROUP, .members = FLUX,
     .help = "The table `flux.csv`: net crossings of each periodic face since step 0, by species and of charge."},
    {"heat_flux", KEY_GROUP, .members = FLUX, .help = "The table `heat_flux.csv`: the heat flux times the volume."},
    {"profile", KEY_GROUP, .members = PROFILE,
     .help = "The table `profile.csv`: density, temperature and flow across the box."},
    {"trajectory", KEY_GROUP, .members = TRAJECTORY, .help = "`trajectory.h5md`, with `topology.psf` beside it."},
    {"checkpoint", KEY_GROUP, .members = CHECKPOINT, .fallback = "{}",
     .help = "`checkpoint.h5`, which is always written at the start, every 15 minutes, on a signal and at the end."},
    {"final", KEY_TEXT, .help = "A file name ending in `.xyz`, `.data`, `.pdb`, `.gro` or `.rst7`, for the last structure."},
    {0},
};

static const Key TOP[] = {
    {"units", KEY_CHOICE, .required = true, .choices = CHOICES("lj", "real", "metal", "si"),
     .help = "See [Units](#units)."},
    {"seed", KEY_INTEGER, .fallback = "1", .help = "Decides every random number."},
    {"system", KEY_GROUP, .members = SYSTEM, .fallback = "{}", .help = "The particles and their box."},
    {"species", KEY_GROUP, LIST, .most_items = MD_MAX_SPECIES, .members = SPECIES,
     .help = "The kinds of particle. For a data file, entry k is atom type k; without `species`, types are named by "
             "their labels, else \"1\", \"2\", and so on. For other files, entries match by name."},
    {"groups", KEY_GROUP, LIST, .most_items = MD_MAX_GROUPS, .members = GROUP,
     .help = "Named sets of particles. A member meets every condition that its group gives."},
    {"pair", KEY_GROUP, LIST, .most_items = MD_MAX_TERMS, .members = PAIR, .help = "Short-range terms, which add up."},
    {"coulomb", KEY_GROUP, .members = COULOMB,
     .help = "How charges act on each other. Charges need this or `field`."},
    {"field", KEY_GROUP, .members = FIELD, .help = "Uniform applied fields."},
    {"emitters", KEY_GROUP, LIST, .most_items = MD_MAX_EMITTERS, .members = EMITTER,
     .help = "Sources that add particles during the run; see [Beams](beams.md)."},
    {"electrons", KEY_GROUP, .members = ELECTRONS,
     .help = "A grid of electron temperatures, coupled to the atoms; see [Hot electrons](electrons.md)."},
    {"bonds", KEY_GROUP, .members = BONDS,
     .help = "The energy of the structure file's bonds. A file that has any needs this, and so for the next three."},
    {"angles", KEY_GROUP, .members = ANGLES, .help = "That of its angles."},
    {"dihedrals", KEY_GROUP, .members = DIHEDRALS, .help = "That of its dihedrals."},
    {"impropers", KEY_GROUP, .members = IMPROPERS, .help = "That of its impropers."},
    {"tip4p", KEY_GROUP, .members = TIP4P,
     .help = "Adds a massless site to each water of a data file. See [Four-site water](molecules.md#four-site-water)."},
    {"special_bonds", KEY_GROUP, .members = SPECIAL_BONDS,
     .help = "Scales the pairs that are 1, 2 and 3 bonds apart by the shortest path. By default they do not interact."},
    {"constraints", KEY_GROUP, .members = CONSTRAINTS,
     .help = "Holds bonds and angles rigid; they then add no energy. While minimising, they stay springs."},
    {"neighbors", KEY_GROUP, .members = NEIGHBORS, .help = "Tunes the neighbour lists. No setting can miss a pair."},
    {"run", KEY_GROUP, LIST, .most_items = MAX_STAGES, .required = true, .members = STAGE,
     .help = "Stages, run in order."},
    {"output", KEY_GROUP, .members = OUTPUT, .fallback = "{}", .freedom = FREE,
     .help = "What is written to the output folder."},
    {0},
};
/* clang-format on */

const Key *schema_root(void)
{
    static const Key ROOT = {"", KEY_GROUP, .members = TOP};
    return &ROOT;
}

const Key *schema_find(const Key *keys, const char *name)
{
    for (; keys && keys->name; keys++)
        if (strcmp(keys->name, name) == 0)
            return keys;
    return NULL;
}

void schema_describe(const Key *key, char text[DESCRIPTION_CAPACITY])
{
    static const char *const SHAPES[] = {
        "", "two", "three", "one or two", "one or three", "a list of", "three or six", "one, three or six"};
    static const char *const LONE[] = {"a number", "an integer", "true or false",      "a name", "text", "a path",
                                       "one of",   "a group",    "true, false or text"};
    static const char *const SEVERAL[] = {"numbers", "integers", "booleans", "names", "texts", "paths", "of", "groups"};
    static const char *const RANGES[] = {
        [MD_ANY_VALUE] = "", [MD_NOT_NEGATIVE] = " from 0", [MD_POSITIVE] = " above 0"};
    int used = key->shape == ONE                    ? sprintf(text, "%s", LONE[key->type])
               : key->shape == LIST && key->choices ? sprintf(text, "any of")
                                                    : sprintf(text, "%s %s", SHAPES[key->shape], SEVERAL[key->type]);
    used += sprintf(text + used, "%s", RANGES[key->range]);
    for (int k = 0; key->choices && key->choices[k] && used < DESCRIPTION_CAPACITY; k++)
        used +=
            snprintf(text + used, (size_t)(DESCRIPTION_CAPACITY - used), "%s \"%s\"", k ? "," : "", key->choices[k]);
}

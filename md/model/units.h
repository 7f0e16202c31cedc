/* The four unit systems. The constants are LAMMPS's, digit for digit, so that its files mean the same here. */
#ifndef MD_MODEL_UNITS_H
#define MD_MODEL_UNITS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { MD_UNITS_LJ, MD_UNITS_REAL, MD_UNITS_METAL, MD_UNITS_SI, MD_UNITS_COUNT } MdUnitSystem;

/* The elementary charge in coulombs, and so also the electronvolt in joules. */
#define MD_ELEMENTARY_CHARGE 1.602176634e-19

typedef struct {
    const char *name;
    double boltzmann;         /* Energy per degree. */
    double energy_per_mv2;    /* Mass times velocity squared, as an energy. */
    double pressure_per_work; /* Energy per volume, as a pressure. */
    double density_per_mass;  /* Mass per volume, as a density. */
    double mass_per_dalton;   /* 0 in `lj` units, where elements have no mass. */
    double energy_per_ev;     /* 0 where files in `metal` units cannot be converted. */
    double coulomb;           /* Two unit charges a unit length apart, as an energy. */
    double force_per_field;   /* A unit charge in a unit electric field, as a force. */
    double light_speed;       /* 0 in `lj` units, which have none. */
    double force_per_tesla;   /* A unit charge at unit speed across a unit magnetic field, as a force. */
    const char *length, *time, *energy, *temperature, *pressure, *density; /* Labels; empty in `lj` units. */
} MdUnits;

const MdUnits *md_units(MdUnitSystem system);

#ifdef __cplusplus
}
#endif
#endif

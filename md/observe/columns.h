/* Readers for the usual kinds of column. */
#ifndef MD_OBSERVE_COLUMNS_H
#define MD_OBSERVE_COLUMNS_H

#include "md/setup.h"

/* For the energy of the force with this index; one of -1 has none. */
void declare_energy_column(Setup *setup, const char *name, int force);

double read_bonded_energy(const MdSimulation *sim, const Column *column);
double read_tail(const MdSimulation *sim, const Column *column);
double read_coulomb(const MdSimulation *sim, const Column *column);
double read_field_energy(const MdSimulation *sim, const Column *column);

/* The declared sum `index`, times `factor`. */
double read_declared_sum(const MdSimulation *sim, const Column *column);

#endif

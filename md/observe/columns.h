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

/* Their `subject` is a group's members. The sums of a stage's k-th thermostat begin 3 k after `index`. */
double read_group_temperature(const MdSimulation *sim, const Column *column);
double read_group_heat(const MdSimulation *sim, const Column *column);

double read_box(const MdSimulation *sim, const Column *column); /* `index` is as a tensor's. */

/* The declared sum `index`, times `factor`. */
double read_declared_sum(const MdSimulation *sim, const Column *column);

#endif

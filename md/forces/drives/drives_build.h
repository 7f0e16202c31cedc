/* The k-th external energy or spring of every stage is one force, which each stage sets anew. */
#ifndef MD_FORCES_DRIVES_DRIVES_BUILD_H
#define MD_FORCES_DRIVES_DRIVES_BUILD_H

#include "md/forces/drives/external.h"
#include "md/forces/drives/spring.h"
#include "md/setup.h"

/* An external force's data. Kernels get only the first part. */
typedef struct {
    External external;
    char fault[3 * MD_NAME_CAPACITY + 64];
} ExternalForce;

bool configure_external(void *data, const MdSimulation *sim);
bool configure_spring(void *data, const MdSimulation *sim);

/* For those of a stage's external energies and springs that no earlier stage has. */
void declare_drive_columns(Setup *setup, const MdDrives *drives);
extern const char *const FORCE_ENDINGS[3];

/* Their `subject` is a name, and `index` says which of its numbers it is. */
enum { SPRING_ENERGY, SPRING_LENGTH };
double read_external(const MdSimulation *sim, const Column *column);
double read_spring(const MdSimulation *sim, const Column *column);

/* Its `subject` is a group's members, and `index` is the axis plus 3 times the first of the moves' sums. */
double read_moved_force(const MdSimulation *sim, const Column *column);

#endif

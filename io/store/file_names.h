/* What a run's folder calls the files that are also read back. */
#ifndef IO_STORE_FILE_NAMES_H
#define IO_STORE_FILE_NAMES_H

#define INPUT_FILE_NAME "input.cfg"
#define SUMMARY_FILE_NAME "summary.json"
#define THERMO_FILE_NAME "thermo.csv"
#define FLUX_FILE_NAME "flux.csv"
#define HEAT_FLUX_FILE_NAME "heat_flux.csv"
#define PROFILE_FILE_NAME "profile.csv"
#define TRAJECTORY_FILE_NAME "trajectory.h5md"
#define JOURNAL_ENDING ".journal"
#define CHECKPOINT_FILE_NAME "checkpoint.h5"
#define SWEEP_FILE_NAME "sweep.csv"

enum { LONGEST_INPUT = 1 << 30 }; /* Bytes. */

#endif

/* What a stage of the input does to its sample, beyond holding its temperature and pressure. */
#ifndef IO_REPORT_DRIVES_H
#define IO_REPORT_DRIVES_H

#include "io/input/syntax/setting.h"

/* xx, yy, zz, xy, xz, yz. */
void stage_strain_rates(const Setting *stage, double rates[6]);

bool stage_shears(const Setting *stage);

bool thermostat_is_langevin(const Setting *bath);

/* Whether it holds two groups at different temperatures. */
bool stage_conducts_heat(const Setting *stage);

/* The key by which it keeps the sample from being a free one at rest, or NULL. */
const char *stage_drive(const Setting *stage);

#endif

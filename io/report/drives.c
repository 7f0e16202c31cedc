#include "io/report/drives.h"

#include <stddef.h>
#include <strings.h>

void stage_strain_rates(const Setting *stage, double rates[6])
{
    const Setting *given = setting_member(stage, "strain_rate");
    for (int k = 0; k < 6; k++)
        rates[k] = k < setting_count(given) ? setting_item(given, k)->real : 0;
}

static bool strains_from(const Setting *stage, int first)
{
    double rates[6];
    stage_strain_rates(stage, rates);
    for (int k = first; k < 6; k++)
        if (rates[k] != 0)
            return true;
    return false;
}

bool stage_shears(const Setting *stage)
{
    return strains_from(stage, 3);
}

bool thermostat_is_langevin(const Setting *bath)
{
    const char *kind = setting_text(bath, "kind");
    return kind && strcasecmp(kind, "langevin") == 0;
}

static double final_temperature(const Setting *bath)
{
    const Setting *ramp = setting_member(bath, "temperature");
    return setting_count(ramp) > 0 ? setting_item(ramp, setting_count(ramp) - 1)->real : 0;
}

bool stage_conducts_heat(const Setting *stage)
{
    const Setting *baths = setting_member(stage, "thermostat");
    for (int k = 1; k < setting_count(baths); k++)
        if (final_temperature(setting_item(baths, k)) != final_temperature(setting_item(baths, 0)))
            return true;
    return false;
}

const char *stage_drive(const Setting *stage)
{
    static const char *const KEYS[] = {"moves", "external", NULL};
    if (strains_from(stage, 0))
        return "strain_rate";
    if (stage_conducts_heat(stage))
        return "thermostat";
    for (const char *const *key = KEYS; *key; key++)
        if (setting_count(setting_member(stage, *key)) > 0)
            return *key;
    return NULL;
}

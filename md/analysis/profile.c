#include "md/analysis/profile.h"

#include <math.h>

#include "md/analysis/geometry.h"

void md_profile_add(MdProfile *profile, const MdSystem *system)
{
    const MdBox *box = &system->box;
    const double per_volume = profile->bins / md_box_volume(box), height = md_face_distance(box, profile->edge);
    double fraction[3];
    for (int64_t k = 0; k < system->count; k++) {
        md_wrapped_fraction(box, system->position[k], fraction);
        const double across = fraction[profile->edge];
        if (box->boundary[profile->edge] == MD_OPEN && !(across >= 0 && across <= 1)) {
            profile->outside++;
            continue;
        }
        const int bin = (int)fmin(fmax(across * profile->bins, 0), profile->bins - 1);
        profile->mass[bin] += system->mass[k] * per_volume;
        profile->number[(int64_t)system->species_of[k] * profile->bins + bin] += per_volume;
    }
    md_box_fraction(box, (const double[3]){0}, fraction);
    profile->start -= fraction[profile->edge] * height;
    profile->height += height;
    profile->frames++;
}

double md_unevenness(const MdSystem *system, int edge)
{
    enum { WAVES = 2 };
    struct {
        double count, cosine[WAVES], sine[WAVES];
    } sums[MD_MAX_SPECIES] = {0};
    for (int64_t k = 0; k < system->count; k++) {
        double fraction[3];
        md_box_fraction(&system->box, system->position[k], fraction);
        sums[system->species_of[k]].count++;
        for (int wave = 0; wave < WAVES; wave++) {
            sums[system->species_of[k]].cosine[wave] += cos(2 * M_PI * (wave + 1) * fraction[edge]);
            sums[system->species_of[k]].sine[wave] += sin(2 * M_PI * (wave + 1) * fraction[edge]);
        }
    }
    double most = 0;
    for (int species = 0; species < system->species_count; species++)
        for (int wave = 0; wave < WAVES && sums[species].count > 0; wave++)
            most =
                fmax(most, pow(hypot(sums[species].cosine[wave], sums[species].sine[wave]), 2) / sums[species].count);
    return most;
}

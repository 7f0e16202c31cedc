#include "md/driver/skin.h"

#include "md/backend.h"

double choose_skin(const MdModel *model, const Scales *scales, const ForceField *field, double clumping, bool on_gpu)
{
    const double spacing = mean_spacing(model) / cbrt(clumping) / scales->length;
    if (model->has_skin && model->skin > 0)
        return model->skin / scales->length;
    if (field->cutoff == 0)
        return spacing; /* No lists: it only bounds how far sites stray. */
    if (model->has_skin)
        return 0;
    /* A small system prefers fewer builds to shorter lists. With many neighbours, sorting counts for less. */
    const double on_device = (double)md_particles_at(model, 1) / md_team_size(model->system.team);
    const bool is_small = on_gpu && on_device < FEW_PARTICLES;
    const bool prefers_short_lists = !on_gpu || on_device > MANY_PARTICLES;
    const double usual = 0.45 * fmin(1, pow(2.4 * spacing / field->cutoff, 1.5));
    const double spacings = is_small ? 0.6 : prefers_short_lists ? fmin(usual, 0.39) : usual;
    const double skin = fmin(fmax(spacings * spacing, 0.1 * field->cutoff), 0.35 * field->cutoff);
    /* A star has only a few rays, so sifting a list of more than about 18 would take most of its time. */
    return field->has_three_body && !is_small ? fmin(skin, fmax(1.62 * spacing - field->cutoff, 0.22 * spacing)) : skin;
}

#include "space/space.h"

#include "space/factor.h"

extern const tvbo_domain tvbo_domain_cube;

const tvbo_key tvbo_key_domain = {
    .name = "domain", .fallback = "cube", .options = TVBO_OPTIONS(&tvbo_domain_cube.option)};

tvbo_status tvbo_space_create(tvbo_arena *arena, const tvbo_settings *settings, tvbo_space *space,
                              tvbo_error *err)
{
    const tvbo_domain *domain =
        (const tvbo_domain *)tvbo_settings_option(settings, &tvbo_key_domain);
    *space = (tvbo_space){0};
    TVBO_TRY(domain->build(arena, settings, space, err));
    return tvbo_space_factor(arena, space, err);
}

size_t tvbo_space_features_for(const tvbo_space *space, double tolerance)
{
    size_t m = 1;
    while (m < space->rank && space->residuals[m] > tolerance)
        m++;
    return m;
}

void tvbo_features_of(const tvbo_space *space, size_t m, size_t candidate, double *features)
{
    for (size_t a = 0; a < m; a++)
        features[a] = space->features[a * space->count + candidate];
}

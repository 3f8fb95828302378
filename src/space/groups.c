/* The rotations SO(n) and the special unitary matrices SU(n). */
#include "geometry/group.h"
#include "space/manifold.h"

extern const tvbo_domain tvbo_domain_su;

static tvbo_status build(tvbo_arena *arena, const tvbo_settings *settings, tvbo_space *space,
                         tvbo_error *err)
{
    const size_t n = tvbo_settings_size(settings, &tvbo_key_matrix_size);
    const tvbo_manifold group =
        tvbo_group_manifold((tvbo_quotient){tvbo_domain_of(settings) == &tvbo_domain_su, n, n});
    return tvbo_build_on_manifold(arena, settings, &group, NULL, space, err);
}

static const tvbo_key *const keys[] = {&tvbo_key_matrix_size, TVBO_SERIES_KEYS, NULL};

const tvbo_domain tvbo_domain_so = {
    .option = {.name = "so", .keys = keys, .complete = tvbo_complete_manifold}, .build = build};

const tvbo_domain tvbo_domain_su = {
    .option = {.name = "su", .keys = keys, .complete = tvbo_complete_manifold}, .build = build};

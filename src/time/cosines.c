/* k(t) = Σ w cos(2πωt), with the weights scaled to sum to 1. */
#include "numerics/turns.h"
#include "time/kernel.h"

static const tvbo_key frequencies_key = {
    .name = "frequencies", .type = TVBO_KEY_NUMBER, .least = 0, .most = TVBO_LARGEST, .list = true};
static const tvbo_key weights_key = {.name = "weights",
                                     .type = TVBO_KEY_NUMBER,
                                     .least = 0,
                                     .most = TVBO_LARGEST,
                                     .list = true,
                                     .optional = true};

static double total_of(const tvbo_value *weights)
{
    double total = 0;
    for (size_t l = 0; l < weights->count; l++)
        total += weights->list[l];
    return total;
}

static tvbo_status complete(tvbo_arena *arena, tvbo_settings *settings, tvbo_error *err)
{
    const size_t count = tvbo_settings_find(settings, &frequencies_key)->count;
    const tvbo_value *weights = tvbo_settings_find(settings, &weights_key);
    if (!weights) {
        double *equal = tvbo_doubles(arena, count);
        TVBO_TRY(tvbo_arena_check(arena, err));
        for (size_t l = 0; l < count; l++)
            equal[l] = 1 / (double)count;
        tvbo_settings_add(settings,
                          (tvbo_value){.key = &weights_key, .list = equal, .count = count});
    } else if (weights->count != count) {
        return tvbo_refuse(err, weights_key.name,
                           "expected %zu values, one for each frequency, not %zu", count,
                           weights->count);
    } else if (total_of(weights) == 0) {
        return tvbo_refuse(err, weights_key.name, "expected at least one value above 0");
    }
    return TVBO_OK;
}

static void correlate(const tvbo_settings *settings, double delta, size_t count, double *lags)
{
    const double *frequencies = tvbo_settings_find(settings, &frequencies_key)->list;
    const tvbo_value *weights = tvbo_settings_find(settings, &weights_key);
    const double total = total_of(weights);
    for (size_t j = 0; j < count; j++) {
        double sum = 0;
        for (size_t l = 0; l < weights->count; l++)
            sum += weights->list[l] * cos(2 * M_PI * tvbo_turns(j, frequencies[l] * delta));
        lags[j] = sum / total;
    }
}

static tvbo_status list_lines(tvbo_arena *arena, const tvbo_settings *settings, double delta,
                              tvbo_lines *lines, tvbo_error *err)
{
    const double *frequencies = tvbo_settings_find(settings, &frequencies_key)->list;
    const tvbo_value *weights = tvbo_settings_find(settings, &weights_key);
    TVBO_TRY(tvbo_lines_reserve(arena, weights->count, lines, err));
    for (size_t l = 0; l < weights->count; l++)
        tvbo_lines_add(lines, 1, frequencies[l] * delta, weights->list[l]);
    return TVBO_OK;
}

const tvbo_time_kernel tvbo_time_cosines = {
    .option = {.name = "cosines",
               .keys = TVBO_KEYS(&frequencies_key, &weights_key),
               .complete = complete},
    .spectrum = TVBO_LOW_RANK,
    .correlate = correlate,
    .list_lines = list_lines};

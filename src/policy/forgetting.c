#include "policy/forgetting.h"

#include "policy/beta.h"

#include <math.h>

static const tvbo_key memory_key = {
    .name = "memory", .type = TVBO_KEY_INTEGER, .least = 1, .most = 1e7};
static const tvbo_option never = {.name = "never"};
static const tvbo_option window = {.name = "window", .keys = TVBO_KEYS(&memory_key)};
static const tvbo_option reset = {.name = "reset", .keys = TVBO_KEYS(&memory_key)};
static const tvbo_option trigger = {.name = "trigger",
                                    .keys = TVBO_KEYS(&tvbo_key_failure_probability)};

const tvbo_key tvbo_key_forget = {.name = "forget",
                                  .options = TVBO_OPTIONS(&never, &window, &reset, &trigger),
                                  .fallback = "never"};

tvbo_forgetting tvbo_forgetting_of(const tvbo_settings *policy, size_t n)
{
    const tvbo_option *rule = tvbo_settings_option(policy, &tvbo_key_forget);
    if (rule == &trigger)
        return (tvbo_forgetting){.failure_probability =
                                     tvbo_settings_number(policy, &tvbo_key_failure_probability)};
    const size_t memory = rule == &never ? n : tvbo_settings_size(policy, &memory_key);
    return (tvbo_forgetting){.window = rule == &window && memory + 1 < n ? memory : 0,
                             .period = rule == &reset && memory < n ? memory : 0};
}

/* |y − μ| > √(2L) (σ + σ₀), with L = ln(π²s²/3δ). */
bool tvbo_is_triggered(tvbo_forgetting forgetting, size_t steps, double error, double variance,
                       double noise)
{
    if (forgetting.failure_probability == 0)
        return false;
    const double level = log(pow(M_PI * (double)steps, 2) / (3 * forgetting.failure_probability));
    return fabs(error) > sqrt(2 * level) * (sqrt(fmax(variance, 0)) + sqrt(noise));
}

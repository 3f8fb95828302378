/* When a policy drops its observations. */
#pragma once

#include "base/settings.h"

typedef struct tvbo_forgetting {
    size_t window;              /* keeps the last so many; 0 for all */
    size_t period;              /* drops all after every so many steps; 0 for never */
    double failure_probability; /* of the trigger; 0 for none */
} tvbo_forgetting;

extern const tvbo_key tvbo_key_forget;

/* A memory that covers all n steps is no forgetting. */
tvbo_forgetting tvbo_forgetting_of(const tvbo_settings *policy, size_t n);

/* Whether an observation is too far from its prediction. `steps` are those since the last reset,
 * this one included. */
bool tvbo_is_triggered(tvbo_forgetting forgetting, size_t steps, double error, double variance,
                       double noise);

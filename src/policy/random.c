/* Every candidate is equally likely. */
#include "policy/policy.h"

static size_t choose(tvbo_decision *decision)
{
    return tvbo_stream_index(&decision->own, decision->space->count);
}

const tvbo_acquisition tvbo_acquisition_random = {
    .option = {.name = "random"}, .blind = true, .choose = choose};

#include "numerics/innovations.h"

bool tvbo_innovations_hold(tvbo_innovations *innovations, size_t horizon, double least)
{
    for (size_t first = 0; first < horizon; first += TVBO_BLOCK) {
        double pivots[TVBO_BLOCK];
        if (!innovations->next(innovations, pivots, NULL))
            return false;
        for (size_t j = 0; j < TVBO_BLOCK; j++)
            if (pivots[j] < least)
                return false;
    }
    return true;
}

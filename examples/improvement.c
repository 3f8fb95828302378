/* An acquisition function of your own: the probability of beating the best mean by a margin, which
 * is the job's one parameter.
 *
 *     cc -O2 -shared -fPIC -Iinclude examples/improvement.c -lm -o examples/improvement.so
 *     ./tvbo_mc examples/improvement.cfg */
#include <math.h>
#include <tvbo.h>

static bool start(tvbo_view *view)
{
    return view->parameter_count == 1;
}

/* The probability is Φ(z), so z ranks the candidates alike. */
static void score(tvbo_view *view, double *scores)
{
    double best = -INFINITY;
    for (size_t x = 0; x < view->candidates; x++)
        best = fmax(best, view->mean[x]);
    for (size_t x = 0; x < view->candidates; x++) {
        const double gap = view->mean[x] - best - view->parameters[0];
        scores[x] = gap / sqrt(fmax(view->variance[x], 1e-12));
    }
}

const tvbo_plugin tvbo_acquisition_plugin = {
    .version = TVBO_PLUGIN_VERSION,
    .start = start,
    .score = score,
};

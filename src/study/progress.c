#include "study/progress.h"

#include "base/clock.h"

#include <math.h>

static const double SHORTEST_INTERVAL = 2, LONGEST_INTERVAL = 300;
static const double LEAST_SAMPLE = 0.02; /* of the planned work */

tvbo_progress tvbo_progress_start(FILE *log, const char *noun, size_t ranks, size_t total,
                                  double planned_seconds)
{
    const double now = tvbo_clock();
    return (tvbo_progress){.log = log,
                           .ranks = ranks,
                           .noun = noun,
                           .total = total,
                           .started = now,
                           .next_report = now + SHORTEST_INTERVAL,
                           .planned = planned_seconds};
}

void tvbo_progress_begin(tvbo_progress *progress, double now)
{
    progress->running++;
    progress->start_sum += now - progress->started;
}

void tvbo_progress_end(tvbo_progress *progress, double since)
{
    progress->running--;
    progress->start_sum -= since - progress->started;
}

void tvbo_progress_count(tvbo_progress *progress, size_t finished, double planned, double spent)
{
    progress->finished += finished;
    progress->planned_finished += planned;
    progress->spent += spent;
}

double tvbo_progress_seconds_left(const tvbo_progress *progress, double now)
{
    /* A sliver of the work says little of the pace, so the plan stands in for the rest of a sample.
     */
    const double sample = fmax(progress->planned_finished, LEAST_SAMPLE * progress->planned);
    const double pace =
        sample > 0 ? 1 + (progress->spent - progress->planned_finished) / sample : 1;
    const double under_way = progress->running * (now - progress->started) - progress->start_sum;
    const double left = pace * (progress->planned - progress->planned_finished) - under_way;
    return left /
           fmax(1, fmin((double)progress->ranks, (double)(progress->total - progress->finished)));
}

tvbo_duration tvbo_duration_of(double seconds)
{
    tvbo_duration duration;
    const long long whole = llround(seconds);
    if (whole < 60)
        snprintf(duration.text, sizeof duration.text, "%.*f s", seconds < 10, seconds);
    else if (whole < 3600)
        snprintf(duration.text, sizeof duration.text, "%lld min %02lld s", whole / 60, whole % 60);
    else
        snprintf(duration.text, sizeof duration.text, "%lld h %02lld min", whole / 3600,
                 whole / 60 % 60);
    return duration;
}

void tvbo_progress_report(tvbo_progress *progress)
{
    const double now = tvbo_clock(), elapsed = now - progress->started;
    if (!progress->log || now < progress->next_report)
        return;
    progress->next_report = now + fmin(LONGEST_INTERVAL, fmax(SHORTEST_INTERVAL, elapsed / 4));
    const double left = tvbo_progress_seconds_left(progress, now);
    fprintf(progress->log, "%3.0f%% of the work, %zu of %zu %s, %s so far%s%s%s\n",
            floor(100 * progress->planned_finished / progress->planned), progress->finished,
            progress->total, progress->noun, tvbo_duration_of(elapsed).text,
            left >= 1 ? ", about " : "", left >= 1 ? tvbo_duration_of(left).text : "",
            left >= 1 ? " left" : "");
}

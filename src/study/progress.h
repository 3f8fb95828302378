/* Progress as whole lines at growing intervals. Under a launcher nothing tells a terminal from a
 * log, and lines read well in both. */
#pragma once

#include <stddef.h>
#include <stdio.h>

typedef struct tvbo_progress {
    FILE *log;        /* NULL for silence */
    const char *noun; /* what is counted, in the plural */
    size_t ranks, total, finished;
    double started, next_report;
    double planned, planned_finished; /* seconds by the cost formula */
    double spent;                     /* seconds that the finished tasks really took */
    double running, start_sum; /* the number of tasks under way, and the sum of their starts */
} tvbo_progress;

tvbo_progress tvbo_progress_start(FILE *log, const char *noun, size_t ranks, size_t total,
                                  double planned_seconds);

/* A rank has taken a task, or has handed in the one that it took at `since`. */
void tvbo_progress_begin(tvbo_progress *progress, double now);
void tvbo_progress_end(tvbo_progress *progress, double since);

void tvbo_progress_count(tvbo_progress *progress, size_t finished, double planned, double spent);

/* The planned work left, at the pace seen so far, less what running tasks have already done. */
double tvbo_progress_seconds_left(const tvbo_progress *progress, double now);

/* Prints a line if one is due. */
void tvbo_progress_report(tvbo_progress *progress);

typedef struct tvbo_duration {
    char text[32];
} tvbo_duration;

/* As in 4.2 s, 3 min 05 s or 2 h 10 min. */
tvbo_duration tvbo_duration_of(double seconds);

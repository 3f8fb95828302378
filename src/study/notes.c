#include "study/notes.h"

#include "job/document.h"

#include <math.h>
#include <string.h>

bool tvbo_is_rounding(tvbo_estimate estimate)
{
    return estimate.standard_error <= 1e-12 * fabs(estimate.value);
}

bool tvbo_is_far_from_limit(const tvbo_summary_row *row)
{
    const double exponent = row->growth_exponent.value;
    if (strcmp(row->prediction, "linear") == 0)
        return fabs(exponent - 1) > 0.1;
    return strcmp(row->prediction, "sublinear") == 0 && exponent > 0.9;
}

bool tvbo_has_growth(const tvbo_summary_row *row)
{
    return *row->kernel_class && !isnan(row->growth_exponent.value);
}

bool tvbo_misses_target(const tvbo_summary_row *row)
{
    return row->done + row->failed == row->replications &&
           row->mean_regret.standard_error > row->precision.target;
}

void tvbo_print_verdict_notes(FILE *out, size_t cells, const tvbo_summary_row *rows, bool swept)
{
    bool at_edge = false, untested = false, absent = false, failed = false;
    for (size_t cell = 0; cell < cells; cell++) {
        at_edge |= rows[cell].tuned.at_edge;
        absent |= rows[cell].tuned.replications == 0;
        failed |= rows[cell].failed > 0;
        untested |= rows[cell].tuned.is_contender < 0;
    }
    fputs("\nBest is a setting's least mean, and a contender is not significantly worse. Uniform "
          "choice scores 1.\n",
          out);
    if (swept)
        fputs("Each policy is tuned: odd replications pick its values for the even ones, and even "
              "for odd.\n",
              out);
    if (at_edge)
        fputs("> A best value is at an end of its sweep, so a wider sweep may do better.\n", out);
    if (failed)
        fputs("A replication that failed at any value of any policy is left out for the whole "
              "setting.\n",
              out);
    if (absent)
        fputs(
            "Not compared: too few replications are done, or the figure is missing or infinite.\n",
            out);
    if (untested)
        fputs("Untested: the gap is the same in every replication, or there is only one.\n", out);
    fputc('\n', out);
}

void tvbo_print_notes(FILE *out, size_t cells, const tvbo_summary_row *rows)
{
    const char *baseline = NULL;
    bool swept = false, grows = false, far = false, missed = false;
    bool failed = false, constant = false;
    for (size_t cell = 0; cell < cells; cell++) {
        if (rows[cell].first_baseline >= 0)
            baseline = rows[rows[cell].first_baseline].policy;
        swept |= tvbo_has_swept_baseline(rows, cell);
        failed |= rows[cell].failed > 0;
        constant |= rows[cell].mean_regret.value > 0 && tvbo_is_rounding(rows[cell].mean_regret);
        grows |= tvbo_has_growth(&rows[cell]);
        far |= tvbo_is_far_from_limit(&rows[cell]);
        missed |= tvbo_misses_target(&rows[cell]);
    }
    if (baseline && strcmp(baseline, TVBO_UNNAMED) == 0)
        baseline = "";
    fputs(baseline || failed || constant || grows || missed ? "\n" : "", out);
    if (baseline)
        fprintf(out, "The baseline is [policy%s%.60s]%s.\n", *baseline ? " " : "", baseline,
                swept ? " at its best value" : ", on the same objectives");
    if (swept)
        fputs("Odd replications pick that value for the even ones, and even for odd; two cells are "
              "named if they disagree.\n",
              out);
    if (failed)
        fputs(
            "A mean leaves out its cell's failures, which may be the hard objectives, so it cannot "
            "be set beside the others.\n",
            out);
    if (failed && baseline)
        fputs(
            "Differences leave out what any policy of the setting failed; a cell that would leave "
            "too few has none.\n",
            out);
    if (constant)
        fputs("A regret with no ± is the same in every replication: it is one run, and shows "
              "nothing about other data.\n",
              out);
    if (grows)
        fputs(
            "Growth so far is p, where total regret grew as n^p over the second half of the run: 1 "
            "is linear.\n",
            out);
    if (far)
        fputs("* This run is too short or too noisy to show the limit, which the theory gives only "
              "as n grows without bound.\n",
              out);
    if (missed)
        fprintf(
            out,
            "! The standard error is above target_se = %g: max_replications was too few, or the "
            "pilot varied too little.\n",
            rows->precision.target);
}

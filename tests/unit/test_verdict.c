/* Simulates the tuning and the verdict on policies that are truly equal. */
#include "numerics/random.h"
#include "study/failures.h"
#include "study/verdict.h"
#include "support/check.h"

#include <math.h>

enum { POLICIES = 8, MOST_VALUES = 10, REPLICATIONS = 32, TRIALS = 2000 };

typedef enum shape { NORMAL, SKEWED, TIED, FAILING, SHAPES } shape;

typedef struct setting {
    size_t values; /* that each policy sweeps */
    tvbo_figures cells[POLICIES * MOST_VALUES];
    tvbo_summary_row rows[POLICIES * MOST_VALUES];
    double regrets[POLICIES * MOST_VALUES][REPLICATIONS];
    int8_t flags[POLICIES * MOST_VALUES][REPLICATIONS];
    tvbo_tuned records[POLICIES];
} setting;

static double draw(shape kind, tvbo_stream *stream)
{
    double z = 0;
    tvbo_stream_normals(stream, 1, &z);
    return kind == SKEWED ? exp(z) : (kind == TIED ? z > 1 : z);
}

/* Every cell faces the same objectives. With failures, the first policy fails on the hard ones. */
static void simulate(setting *s, shape kind, tvbo_stream *stream)
{
    double hardness[REPLICATIONS];
    tvbo_stream_normals(stream, REPLICATIONS, hardness);
    for (size_t cell = 0; cell < POLICIES * s->values; cell++) {
        double *own = s->regrets[cell];
        s->rows[cell] = (tvbo_summary_row){0};
        s->cells[cell] = (tvbo_figures){
            cell, REPLICATIONS, &s->rows[cell], s->flags[cell], {own, own, own, own}};
        for (size_t i = 0; i < REPLICATIONS; i++) {
            const bool fails = kind == FAILING && cell < s->values && hardness[i] > 0.5;
            own[i] = fails ? NAN : hardness[i] + draw(kind, stream);
            s->flags[cell][i] = fails ? TVBO_ROW_FAILED : TVBO_ROW_DONE;
            s->rows[cell].failed += fails;
            s->rows[cell].done += !fails;
        }
    }
    assert_ok(tvbo_leave_out_failures(POLICIES * s->values, s->cells, &err));
    tvbo_picks picks[POLICIES];
    for (size_t p = 0; p < POLICIES; p++)
        picks[p] = tvbo_tune(s->values, s->cells + p * s->values);
    assert_ok(tvbo_judge(POLICIES, picks, s->records, &err));
}

UNIT_TEST(one_of_equal_policies_is_a_contender_95_times_in_100_and_best_once_in_eight)
{
    static setting s;
    for (shape kind = 0; kind < SHAPES; kind++)
        for (s.values = 1; s.values <= 4; s.values += 3) {
            tvbo_stream stream = tvbo_stream_start(kind, (uint32_t)s.values, TVBO_STREAM_POLICY);
            double contends = 0, wins = 0;
            for (size_t trial = 0; trial < TRIALS; trial++) {
                simulate(&s, kind, &stream);
                contends += s.records->is_contender != 0;
                wins += (double)s.records->is_best;
            }
            print_message("shape %d, %zu values: contender %.3f, best %.3f\n", (int)kind, s.values,
                          contends / TRIALS, wins / TRIALS);
            assert_true(contends > 0.94 * TRIALS && contends < 0.995 * TRIALS);
            assert_true(kind == TIED || fabs(wins / TRIALS - 1.0 / POLICIES) < 0.025);
        }
}

/* The least of ten means would lie 1.54 of their standard errors too low, which is 0.27 here. */
UNIT_TEST(sweeping_more_values_does_not_flatter_a_policy)
{
    static setting s = {.values = MOST_VALUES};
    tvbo_stream stream = tvbo_stream_start(1, 0, TVBO_STREAM_POLICY);
    tvbo_moments means = {0};
    double covered = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        simulate(&s, NORMAL, &stream);
        tvbo_moments_add(&means, s.records->value.value, 0);
        covered += fabs(s.records->value.value) < 2 * s.records->value.standard_error;
    }
    const tvbo_estimate bias = tvbo_moments_mean(&means, 1, 0);
    print_message("bias %.4f ± %.4f, coverage %.3f\n", bias.value, bias.standard_error,
                  covered / TRIALS);
    assert_true(fabs(bias.value) < 3 * bias.standard_error);
    assert_true(fabs(covered / TRIALS - 0.95) < 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            one_of_equal_policies_is_a_contender_95_times_in_100_and_best_once_in_eight),
        cmocka_unit_test(sweeping_more_values_does_not_flatter_a_policy)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

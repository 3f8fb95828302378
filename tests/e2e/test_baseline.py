"""A swept baseline is taken at its best value, cross-fitted between even and odd replications."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from support.compare import assert_same_results
from support.printed import printed_rows
from support.runner import ROOT, cells, compile_c, in_shards_and_legs, job_text, launch, study

TUNED = job_text(
    study={"n": 12, "delta": "0.1, 0.2", "replications": 9, "baseline": "tuned"},
    space={"points": 12},
    time={"kernel": "rbf", "lengthscale": "0.5, 2"},
    policy_mine={"acquisition": "greedy"},
    policy_tuned={"beta": "1000, 1, 2, 3"},
)


def cross_fitted(own, values):
    """The picks for the even and the odd replications, the difference and its standard error."""
    even, odd = values[:, 1::2].mean(axis=1).argmin(), values[:, ::2].mean(axis=1).argmin()
    differences = own - np.where(np.arange(len(own)) % 2, values[odd], values[even])
    gaps = values - values[odd]
    variances = gaps.var(axis=1, ddof=1) / len(own)
    tied = variances[gaps.mean(axis=1) < 3 * np.sqrt(variances)]
    variance = differences.var(ddof=1) / len(own) + tied.sum() / max(1, len(tied)) / (2 * np.pi)
    return even, odd, differences.mean(), np.sqrt(variance)


def check_against_formula(results, rates, prefix, name):
    summary, found = results["summary"], cells(results)
    setting = [(cell.attrs["delta"], cell.attrs["time_lengthscale"]) for cell in found]
    tuned = np.array([cell.attrs["policy"] == "tuned" for cell in found])
    columns = [f"{prefix}baseline_cell", f"{prefix}odd_baseline_cell", name, f"{name}_se"]
    for index in range(len(found)):
        values = np.flatnonzero(tuned & [other == setting[index] for other in setting])
        even, odd, *estimate = cross_fitted(rates[index], rates[values])
        expected = [values[even], values[odd], *estimate]
        if values[even] == values[odd] == index:
            expected = [-1, -1, np.nan, np.nan]
        assert_allclose([summary[column][index] for column in columns], expected, 1e-9, 1e-15)
        assert summary["first_baseline_cell"][index] == values[0]
    assert (summary[columns[0]][:] != summary[columns[1]][:]).any()


def at_the_end(results, name):
    return np.array([cell[name][:, -1] for cell in cells(results)])


def test_the_summary_follows_the_formula_and_the_table_names_the_picks(tmp_path):
    results = study(tmp_path, TUNED)
    rates = at_the_end(results, "cumulative_regret") / 12
    check_against_formula(results, rates, "", "regret_difference")
    printed = launch(tmp_path, "--status", results.filename).stdout
    assert "The baseline is [policy tuned] at its best value" in printed
    picks = zip(results["summary/baseline_cell"], results["summary/odd_baseline_cell"], strict=True)
    names = ["-" if a < 0 else f"cell {a}" if a == b else f"cells {a}, {b}" for a, b in picks]
    assert [row["baseline"] for row in printed_rows(printed)] == names
    assert "-" in names


def test_with_a_tick_held_regret_picks_the_value_unless_compare_says_otherwise(tmp_path):
    clock = ["--set=study.horizon=2.4", "--set=study.tick=0.05"]
    results = study(tmp_path, TUNED, *clock)
    held = at_the_end(results, "held_regret") / 2.4
    check_against_formula(results, held, "held_", "held_regret_difference")
    assert_array_equal(results["summary/baseline_cell"], results["summary/held_baseline_cell"])
    results = study(tmp_path, TUNED, *clock, "--set=study.compare=regret")
    rates = at_the_end(results, "cumulative_regret") / at_the_end(results, "steps_taken")
    check_against_formula(results, rates, "", "regret_difference")


def test_shards_and_legs_give_the_same_comparison(tmp_path):
    whole = study(tmp_path, TUNED)
    assert_same_results(in_shards_and_legs(tmp_path, 4), whole)
    with h5py.File(tmp_path / "job.0-of-2.h5") as evens:
        assert np.isnan(evens["summary/regret_difference"]).all()


@pytest.mark.long
@pytest.mark.parametrize("count", [2, 3, 8])
def test_the_formulas_interval_has_its_stated_rate_among_equal_values(count):
    """This is the hardest case, in which all the noise is the baseline's."""
    draws = np.random.default_rng(count).normal(size=(4000, count, 32))
    *_, means, errors = np.transpose([cross_fitted(np.zeros(32), values) for values in draws])
    assert abs(np.mean(np.abs(means) < stats.t.ppf(0.975, 31) * errors) - 0.95) < 0.015


@pytest.mark.long
def test_equal_values_do_not_flatter_the_baseline(tmp_path):
    compile_c(ROOT / "tests/e2e/salted.c", tmp_path / "salted.so", "-shared", "-fPIC")
    trials, replications = 200, 16
    job = job_text(
        study={"n": 4, "noise_variance": f"linspace(1, 2, {trials})", "record": 1}
        | {"replications": replications},
        space={"points": 20},
        time={"kernel": "markov", "epsilon": 1},
        **{
            f"policy_{k}": {"acquisition": "plugin", "plugin": "salted.so"} | keys
            for k, keys in enumerate([{"parameter.salt": "1, 2, 3"}, {"parameter.salt": 4}])
        },
    )
    summary = study(tmp_path, job)["summary"]
    means, errors = (summary[f"regret_difference{end}"][-trials:] for end in ("", "_se"))
    assert abs(means.mean()) < 3 * stats.sem(means)
    covered = np.sum(np.abs(means) < stats.t.ppf(0.975, replications - 1) * errors)
    assert stats.binomtest(int(covered), trials, 0.95).pvalue > 0.01
    regrets = summary["mean_regret"][:].reshape(4, trials)
    flattered = regrets[3] - regrets[:3].min(axis=0)
    assert flattered.mean() > 6 * stats.sem(flattered)

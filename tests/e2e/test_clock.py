"""Ticks, exponential gaps and response time, against the textbook and against docs/clock.md."""

import math
import os
import subprocess
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from support import textbook
from support.audit import audit, check_kernels, check_lower_bounds, check_regrets, check_spectra
from support.clocks import BOTH, CLASSES, CLOCK, FEW, GROWING, SPEEDS, TRACED, speeds
from support.compare import assert_same, assert_same_results
from support.kernels import COSINES, PERIODIC, RBF
from support.replay import replay
from support.runner import (
    BUILD,
    ROOT,
    cells,
    compile_c,
    in_shards_and_legs,
    job_text,
    launch,
    study,
)
from support.whiteness import assert_white


def expected_ticks(cell, offered, kept):
    """From 1, in exact arithmetic. `kept` has the number kept after each step."""
    keys = dict(cell.attrs)
    tick, end = Fraction(str(keys["tick"])), textbook.tick_count(keys)
    terms = [Fraction(str(c)) for c in np.atleast_1d(keys.get("policy_response_time", 0))]
    wait = 1 if keys["gaps"] == "exponential" else Fraction(str(keys["delta"])) / tick
    ticks, due = [], wait
    for size in [*kept, 0]:
        if keys["gaps"] == "exponential":
            due = next((t for t in offered if t >= due), end + 1)
        if due > end:
            break
        ticks.append(int(due))
        due += wait + math.ceil(sum(c * int(size) ** k for k, c in enumerate(terms)) / tick)
    return ticks


def check_times(found):
    """The first cell with exponential gaps must have no response time, so it skips none."""
    prompt = next((cell for cell in found if cell.attrs["gaps"] == "exponential"), found[0])
    for cell in found:
        for r in range(len(cell["status"])):
            ticks = textbook.step_ticks(cell, r) + 1
            gone = cell["forgotten_at"][r] if "forgotten_at" in cell else np.array([])
            kept = [i + 1 - np.sum((gone > 0) & (gone <= tick)) for i, tick in enumerate(ticks)]
            offered = (textbook.step_ticks(prompt, r) + 1).tolist()
            assert list(ticks) == expected_ticks(cell, offered, kept)


TERMS = {
    "time_x": {"kernel": "matern", "nu": 1.5, "lengthscale": 3, "run": "no"},
    "time_y": {**COSINES, "run": "no"},
}
TIMES = {
    "rbf": {"time": {**RBF, "lengthscale": "0.03, 1"}},
    "matern": {"time": {"kernel": "matern", "nu": "0.3, 1/2, 5/2", "lengthscale": 1}},
    "rational quadratic": {"time": {"kernel": "rational_quadratic", "alpha": 1, "lengthscale": 1}},
    "markov": {"time": {"kernel": "markov", "epsilon": "0.01, 1"}},
    "sinc": {"time": {"kernel": "sinc, sinc2", "bandwidth": 1}},
    "periodic": {"time": {**PERIODIC, "period": "0.1, 2.6457513110645907"}},
    "low-rank": {"time_a": COSINES, "time_b": {"kernel": "constant"}},
    "mixtures": {"time": {"kernel": "sum, product", "terms": "x, y"}, **TERMS},
}


@pytest.mark.parametrize("times", TIMES.values(), ids=TIMES)
def test_every_time_kernel_under_every_clock_on_both_engines(tmp_path, times):
    keys = {**BOTH, "noise_variance": 1e-3}
    found = cells(study(tmp_path, job_text(study=keys, space=FEW, **times, **SPEEDS)))
    for cell in found:
        assert cell["engine_used"].asstr()[()] == cell.attrs["engine"]
        check_kernels(cell)
        audit(cell)
    check_lower_bounds(found[-1], 0)
    check_times(found)


def test_every_acquisition_under_every_clock(tmp_path):
    every = speeds(acquisition="ucb, ei, greedy, thompson, random", incumbent="mean, observed")
    found = cells(study(tmp_path, job_text(study=BOTH, space=FEW, time=RBF, **every)))
    for cell in found:
        replay(cell)
        check_regrets(cell, 0)
    check_times(found)


@pytest.mark.parametrize(
    "rule",
    [
        {"forget": "window", "memory": "1, 7, 40"},
        {"forget": "reset", "memory": "1, 7, 41"},
        {"forget": "trigger"},
    ],
    ids=["window", "reset", "trigger"],
)
def test_the_response_time_follows_what_is_kept(tmp_path, rule):
    policies = speeds(model_time="slow", **rule)
    policies["policy_slow"]["response_time"] = "0.01, 0.003"
    job = job_text(
        study=TRACED if rule["forget"] == "window" else BOTH,
        space=FEW,
        time=RBF,
        time_slow={**RBF, "lengthscale": 30, "run": "no"},
        **policies,
    )
    found = cells(study(tmp_path, job))
    for cell in found:
        assert replay(cell) > 0
        check_regrets(cell, 0)
        assert not {"lower_bound", "upper_bound"} & set(cell)
    check_times(found)


@pytest.mark.parametrize("response", [{}, {"response_time": "0.2, -0.02"}], ids=["even", "uneven"])
def test_a_memory_that_runs_out_only_as_the_run_ends(tmp_path, response):
    policy = {"forget": "window, reset", "memory": "4, 5, 6, 7", **response}
    keys = {**TRACED, "gaps": "regular", "horizon": 1.36 if response else 0.6}
    found = cells(study(tmp_path, job_text(study=keys, space=FEW, time=RBF, policy=policy)))
    for cell in found:
        replay(cell)
    check_times(found)


@pytest.mark.parametrize("rule", [{}, {"forget": "window, reset", "memory": 27}], ids=str)
def test_a_plugin_under_every_clock(tmp_path, rule):
    compile_c(ROOT / "tests/e2e/plugin.c", tmp_path / "mine.so", "-shared", "-fPIC")
    policies = speeds(acquisition="plugin", plugin="mine.so", parameters=0, **rule)
    policies["policy_slow"]["response_time"] = "0, 0.004"
    job = job_text(study=TRACED if rule else BOTH, space=FEW, time=RBF, **policies)
    found = cells(study(tmp_path, job))
    for cell in found:
        assert replay(cell, resets=tuple(range(19, 200, 20))) >= 39
        check_regrets(cell, 0)
    check_times(found)


def test_a_plugins_resets_can_hurry_a_run_on_to_the_reset_of_its_rule(tmp_path):
    source = (ROOT / "tests/e2e/plugin.c").read_text().replace("calls % 20 == 0", "calls > 0")
    (tmp_path / "always.c").write_text(source)
    compile_c(tmp_path / "always.c", tmp_path / "mine.so", "-shared", "-fPIC")
    plugin = {"acquisition": "plugin", "plugin": "mine.so", "parameters": 0}
    policy = {**plugin, "forget": "reset", "memory": 4, "response_time": "0, 0, 1.4"}
    keys = {**BOTH, "gaps": "regular"}
    found = cells(study(tmp_path, job_text(study=keys, space=FEW, time=RBF, policy=policy)))
    for cell in found:
        assert replay(cell, resets=tuple(range(20))) == 8
    check_times(found)


def test_a_trigger_needs_room_only_for_what_its_response_time_lets_it_keep(tmp_path):
    """Resets could allow 20,000 steps, past the dense engine's limit, but at most 50 are kept."""
    keys = {"n": 40_000, "tick": 1, "engine": "dense", "replications": 1}
    policy = {"forget": "trigger", "response_time": "0, 0, 1"}
    job = job_text(study=keys, space=FEW, time={"kernel": "constant"}, policy=policy)
    (cell,) = cells(study(tmp_path, job))
    assert 40 < cell["kept"][0, -1] <= 50


def test_a_plugin_is_told_the_time_of_its_step(tmp_path):
    """It fails at its first step after time 0.55, and these fall at 0.1, 0.26, 0.42 and 0.58."""
    compile_c(ROOT / "tests/e2e/plugin.c", tmp_path / "mine.so", "-shared", "-fPIC")
    policy = {"acquisition": "plugin", "plugin": "mine.so", "parameters": "2, 0.55"}
    keys = {**TRACED, "gaps": "regular"}
    job = job_text(study=keys, time=RBF, policy={**policy, "response_time": 0.05})
    with pytest.raises(RuntimeError, match="step 4: the plug-in chose"):
        study(tmp_path, job)


def test_each_tick_is_drawn_independently_with_probability_tick_over_delta(tmp_path):
    keys = {"n": 5000, "tick": 1, "delta": 7, "gaps": "exponential", "trace": "yes"}
    job = job_text(study={**keys, "replications": 2}, space=FEW, time={"kernel": "constant"})
    (cell,) = cells(study(tmp_path, job))
    gaps = np.concatenate([np.diff(textbook.step_ticks(cell, r)) for r in (0, 1)])
    law = np.append(stats.geom.pmf(np.arange(1, 25), 1 / 7), stats.geom.sf(24, 1 / 7))
    assert stats.chisquare(np.bincount(np.minimum(gaps, 25))[1:], law * len(gaps)).pvalue > 1e-3
    assert abs(np.corrcoef(gaps[1:], gaps[:-1])[0, 1]) < 4 / np.sqrt(len(gaps))
    assert abs(np.corrcoef(cell["choice"][:] >= 0)[0, 1]) < 4 / np.sqrt(35_000)


@pytest.mark.long
def test_innovations_are_white_over_50_000_irregular_observations(tmp_path):
    keys = {"n": 64_000, "tick": 0.025, "delta": 0.1, "gaps": "exponential", "trace": "yes"}
    job = job_text(
        study={**keys, "replications": 1},
        space=FEW,
        **{**CLASSES, "time_a": RBF},
        policy={"response_time": 0.02},
    )
    for cell in cells(study(tmp_path, job, ranks=2)):
        assert cell["steps_taken"][0, -1] > 50_000
        assert_white(cell)


def test_cells_that_differ_in_their_clock_face_the_same_objective_and_noise(tmp_path):
    common = {"horizon": 6, "replications": 2, "trace": "full"}
    times = {**CLASSES, "time_e": {"kernel": "markov", "epsilon": 0.1}}
    plain = cells(study(tmp_path, job_text(study={**common, "delta": 0.05}, space=FEW, **times)))
    keys = {**common, "tick": 0.05, "delta": "0.05, 0.1, 0.35", "gaps": "regular, exponential"}
    found = cells(study(tmp_path, job_text(study=keys, space=FEW, **times, **SPEEDS)))

    def noise(cell):
        x = cell["choice"][:]
        f = np.take_along_axis(cell["objective"][:], x[..., None], axis=2)[..., 0]
        return cell["observation"][:] - f

    for index, cell in enumerate(found):
        alone, seen = plain[index // 12], cell["choice"][:] >= 0
        assert_array_equal(cell["objective"], alone["objective"])
        assert_array_equal(cell["objective_fingerprint"], alone["objective_fingerprint"])
        assert_allclose(noise(cell)[seen], noise(alone)[seen], 0, 1e-15)
        if cell.attrs["delta"] == 0.05 and cell.attrs["policy"] == "quick":
            sums = ["checksum", "setup_checksum"]
            assert_same(cell, alone, but=["tick", "held_regret", "steps_taken", *sums])


@pytest.mark.minimal
def test_the_same_bits_on_any_ranks_legs_and_shards(tmp_path):
    job = job_text(
        study={**CLOCK, "replications": 5, "measure": "count, spectrum", "trace": "yes"},
        space=FEW,
        time_a=RBF,
        time_b=COSINES,
        **SPEEDS,
        policy_brief={**GROWING, "forget": "window, trigger", "memory": 9},
    )
    whole = study(tmp_path, job)
    assert_same_results(whole, study(tmp_path, job, ranks=3))
    assert_same_results(whole, in_shards_and_legs(tmp_path, first_leg=3))


def test_a_horizon_that_is_no_multiple_of_delta(tmp_path):
    keys = {**BOTH, "horizon": 4.06, "gaps": "regular", "measure": "count, spectrum, paper_bound"}
    for cell in cells(study(tmp_path, job_text(study=keys, space=FEW, **CLASSES))):
        assert (cell.attrs["n"], cell["choice"].shape[1]) == (41, 203)
        assert list(cell["steps_taken"][0, -2:]) == [40, 40]
        audit(cell)
        check_lower_bounds(cell, 0)
        check_spectra(cell)
        in_time = textbook.between_ticks(cell["time_covariance"][:], textbook.step_ticks(cell, 0))
        assert_allclose(cell["time_eigenvalues"], np.linalg.eigvalsh(in_time)[::-1], 0, 1e-6)


def test_a_replication_with_no_step_holds_one_choice(tmp_path):
    keys = {**BOTH, "horizon": 0.1, "gaps": "exponential", "measure": "count, spectrum"}
    policy = {"acquisition": "ucb, thompson", "forget": "never, trigger"}
    job = job_text(study={**keys, "replications": 12}, space=FEW, time=RBF, policy=policy)
    for cell in cells(study(tmp_path, job)):
        check_spectra(cell)
        idle = np.flatnonzero(cell["steps_taken"][:, -1] == 0)
        assert 0 < len(idle) < 12
        for r in idle:
            f = cell["objective"][r]
            of_each_choice = 0.02 * (f.max(axis=1, keepdims=True) - f).sum(axis=0)
            assert abs(of_each_choice - cell["held_regret"][r, -1]).min() < 1e-14
            for name in {"cumulative_regret", "information", "lower_bound", "kept"} & set(cell):
                assert cell[name][r, -1] == 0
            assert "upper_bound" not in cell or cell["upper_bound"][r, -1] == np.pi**2 / 6


@pytest.mark.parametrize(
    "response", ["1e30", "0, 0, 0, 0, 0, 0, 0, 0, 0, 1e30", "0, 0, 0, 1", "0.06", "0, 0", "-0.01"]
)
def test_extreme_response_times(tmp_path, response):
    keys = {**BOTH, "measure": "count, spectrum"}
    policies = {"policy_quick": {}, "policy_other": {"response_time": response}}
    found = cells(study(tmp_path, job_text(study=keys, space=FEW, time=RBF, **policies)))
    check_times(found)
    for cell in found[4:]:
        audit(cell)
        check_spectra(cell)


def test_a_negative_response_time_brings_steps_closer(tmp_path):
    keys = {**BOTH, "gaps": "regular", "horizon": 3}
    job = job_text(study=keys, space=FEW, time=RBF, policy={"response_time": -0.08})
    for cell in cells(study(tmp_path, job)):
        assert_array_equal(textbook.step_ticks(cell, 0), np.arange(4, 150))
        audit(cell)


@pytest.mark.parametrize(
    ("keys", "policy", "cause"),
    [
        ({"tick": 0.03}, {}, "delta = 0.1 is 3.33333333333 ticks of 0.03"),
        ({"tick": 0.2}, {}, "delta = 0.1 is 0.5 ticks of 0.2"),
        ({"tick": 1e-6}, {}, "the run has 12000000 ticks; the limit is 10000000"),
        ({"tick": 1e-30}, {}, "the run has 1.2e+31 ticks"),
        ({"tick": 0.02, "horizon": 0.06}, {}, "the run lasts 0.06, which is less than delta = 0.1"),
        ({"tick": 0.02}, {"response_time": -0.3}, "which makes a gap of -0.2"),
        ({"tick": 0.02}, {"response_time": "0, -0.02"}, "with 5 observations kept it is -0.1"),
        ({"tick": 0.02, "gaps": "exponential"}, {"response_time": -0.04}, "a gap of -0.02"),
        ({"tick": 0.02}, {"response_time": ", ".join("1" * 11)}, "at most 10 coefficients, not 11"),
        ({"gaps": "exponential"}, {}, "exponential gaps need a `tick`"),
        ({}, GROWING, "[study] needs a `tick`"),
        ({**CLOCK, "measure": "time_spectrum"}, {}, "gaps = exponential makes them uneven"),
        ({"tick": 0.02, "measure": "paper_bound"}, GROWING, "response_time makes them uneven"),
    ],
)
def test_a_bad_clock_is_refused_before_any_work(tmp_path, keys, policy, cause):
    job = job_text(study={"horizon": 12, "delta": 0.1, **keys}, time=RBF, policy=policy)
    (tmp_path / "job.cfg").write_text(job)
    done = launch(tmp_path, "job.cfg")
    assert done.returncode == 2
    assert cause in done.stderr
    assert "job.cfg:" in done.stderr
    assert not (tmp_path / "job.h5").exists()


LIBRARY_USER = """
#include <stdio.h>
#include <tvbo.h>
int main(int argc, char **argv)
{
    int32_t choice[600];
    double observation[600];
    tvbo_space_handle *space = tvbo_new_space("points = 12", NULL);
    tvbo_time_handle *time = tvbo_new_time("kernel = markov\\nepsilon = 0.01", NULL);
    tvbo_cell_handle *cell = tvbo_new_cell(space, time, argv[argc - 1], NULL);
    if (!cell || tvbo_cell_steps(cell) != 600 ||
        !tvbo_run(cell, 1, (tvbo_outputs){.choice = choice, .observation = observation}, NULL))
        return 1;
    for (size_t i = 0; i < 600; i++)
        printf("%d %.17g\\n", choice[i], observation[i]);
}
"""


@pytest.mark.long
def test_the_library_gives_a_value_for_every_tick(tmp_path):
    (tmp_path / "user.c").write_text(LIBRARY_USER)
    compile_c(tmp_path / "user.c", tmp_path / "user", f"-L{BUILD}", "-ltvbo")
    keys = {**CLOCK, "gaps": "exponential", "replications": 2, "trace": "yes"}
    text = job_text(study=keys, policy=GROWING)
    printed = subprocess.check_output(
        [tmp_path / "user", text.removeprefix("[study]\n")],
        env={**os.environ, "LD_LIBRARY_PATH": str(BUILD)},
    )
    model = job_text(space=FEW, time={"kernel": "markov", "epsilon": 0.01})
    (cell,) = cells(study(tmp_path, text + model))
    expected = np.column_stack([cell["choice"][1], cell["observation"][1]])
    assert_array_equal(np.array(printed.split(), float).reshape(-1, 2), expected)

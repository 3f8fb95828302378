"""Every policy is tuned and judged by the figure that `compare` names."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from support.compare import assert_same, assert_same_results
from support.printed import printed_rows
from support.replay import posteriors
from support.runner import cells, job_text, launch, study

MARKOV = {"kernel": "markov", "epsilon": 0.03}
RUN = {"n": 30, "replications": 10}
JOB = job_text(
    study=RUN | {"trace": "yes"},
    space={"points": 40, "lengthscale": 0.05},
    time=MARKOV | {"epsilon": "0.01, 0.2"},
    policy_ucb={"beta": "0, 2, 50", "initial_points": 4},
    policy_window={"beta": 2, "forget": "window", "memory": "2, 6, 20"},
    policy_random={"acquisition": "random"},
)


def figure_of(cell, name):
    """From the trace, as the definitions have it."""
    regret = cell["regret"][:]
    simple = np.minimum.accumulate(regret, axis=1)
    return {
        "regret": regret.mean(1),
        "late": regret[:, 15:].mean(1),
        "after_start": regret[:, cell.attrs.get("policy_initial_points", 0) :].mean(1),
        "simple": simple[:, -1],
        "offline": simple.mean(1),
        "seconds": cell["seconds"][:],
    }[name]


def variance_of_picking(values, leader):
    gaps = values - values[leader]
    variances = gaps.var(axis=1, ddof=1) / values.shape[1]
    tied = variances[gaps.mean(axis=1) < 3 * np.sqrt(variances)]
    return tied.sum() / max(1, len(tied)) / (2 * np.pi)


@pytest.mark.parametrize("name", ["regret", "late", "after_start", "simple", "offline", "seconds"])
def test_the_picks_and_the_verdict_follow_their_formulas(tmp_path, name):
    results = study(tmp_path, JOB, f"--set=study.compare={name}")
    summary = {key: column[:] for key, column in results["summary"].items()}
    values = np.array([figure_of(cell, name) for cell in cells(results)])
    assert_allclose(summary["value"], values.mean(1), 1e-12)
    assert_array_equal(summary["setting"], np.repeat([0, 7], 7))
    for first in 0, 7:
        sweeps = [first + np.arange(3), first + np.arange(3, 6), first + np.arange(6, 7)]
        tuned, added = [], []
        for sweep in sweeps:
            odd, even = (sweep[values[sweep, half::2].mean(1).argmin()] for half in (0, 1))
            best = sweep[values[sweep].mean(1).argmin()]
            tuned.append(np.where(np.arange(10) % 2, values[odd], values[even]))
            added.append(variance_of_picking(values[sweep], odd - sweep[0]))
            expected = {
                "even_cell": even,
                "odd_cell": odd,
                "best_cell": best,
                "at_edge": best - first in (2, 3, 5),  # No β is below 0.
                "tuned_value": tuned[-1].mean(),
                "tuned_value_se": np.sqrt(stats.sem(tuned[-1]) ** 2 + added[-1]),
            }
            for column, value in expected.items():
                assert_allclose(summary[column][sweep], value, 1e-9, 1e-15, err_msg=column)
        means = np.mean(tuned, axis=1)
        for i, sweep in enumerate(sweeps):
            errors = np.sqrt(stats.sem(tuned[i] - tuned, axis=1) ** 2 + added[i] + added)
            is_worse = means[i] - means > stats.t.isf(0.05 / 2, 9) * errors
            assert_array_equal(summary["contender"][sweep], not is_worse.any())
            assert_array_equal(summary["best"][sweep], means[i] == means.min())
        compared = first + np.arange(3, 7)
        assert_allclose(summary["difference"][compared], values[compared].mean(1) - means[0])


def test_the_terminal_leads_with_a_line_for_each_policy_under_its_label(tmp_path):
    results = study(tmp_path, JOB, "--set=policy.window.label=SW-GP-UCB")
    printed = launch(tmp_path, "--status", results.filename).stdout
    assert printed.startswith("every best cell")
    lines = printed.split("\n\n")[1].splitlines()[1:]
    assert len(lines) == 6
    for line in lines:
        cell = int(line.split()[0])
        assert results["summary/best_cell"][cell] == cell
        assert ("  best  " in line) == results["summary/best"][cell]
        assert (" >" in line) == results["summary/at_edge"][cell]
    windows = [line for line in lines if "SW-GP-UCB" in line]
    assert len(windows) == 2
    for line in windows:
        memory = results[f"cells/{int(line.split()[0]):04d}"].attrs["policy_memory"]
        assert line.endswith(f"policy.memory={memory}")
    assert len(printed_rows(printed)) == 14


def test_changing_compare_or_a_label_computes_only_what_is_not_stored(tmp_path):
    (tmp_path / "job.cfg").write_text(JOB)

    def seconds(*options):
        assert launch(tmp_path, "job.cfg", *options).returncode == 0
        with h5py.File(tmp_path / "job.h5") as results:
            return results["cells/0003/seconds"][:].tolist(), results["summary/compare"][0]

    first, _ = seconds()
    assert seconds("--set=study.compare=late", "--set=time.label=Drift") == (first, b"late")
    refused = launch(tmp_path, "job.cfg", "--set=study.compare=offline")
    assert (refused.returncode, "would have to run again" in refused.stderr) == (2, True)
    second, _ = seconds("--set=study.compare=offline", "--overwrite")
    assert second != first
    assert seconds() == (second, b"regret")
    assert "complete already" in launch(tmp_path, "job.cfg").stderr
    assert seconds("--set=study.compare=simple") == (second, b"simple")
    fresh = study(tmp_path, JOB, "--set=study.compare=simple")
    assert_same_results(h5py.File(tmp_path / "job.h5"), fresh)


def test_a_label_is_not_inherited_and_makes_no_model_wrong(tmp_path):
    job = job_text(
        study=RUN,
        time=MARKOV | {"label": "Truth"},
        time_same=MARKOV | {"label": "Model", "run": "no"},
        policy_a={"label": "First", "model_time": "same"},
        policy_b={"like": "a"},
    )
    results = study(tmp_path, job)
    assert list(results["summary/policy_label"].asstr()) == ["First", "b"]
    assert "upper_bound" in cells(results)[0]


def test_policies_can_be_compared_by_a_plugins_record(tmp_path):
    source = (
        "def choose(view):\n    view.record('cost', abs(view.parameters['k'] - 2))\n    return 0"
    )
    (tmp_path / "mine.py").write_text(source)
    mine = {"acquisition": "plugin", "plugin": "mine.py"}
    job = job_text(
        study={"n": 3, "replications": 4, "compare": "custom_cost"},
        time=MARKOV,
        policy_swept=mine | {"parameter.k": "0, 2.5, 4"},
        policy_fixed=mine | {"parameter.k": 5},
        policy_silent={},
    )
    summary = study(tmp_path, job)["summary"]
    assert_array_equal(summary["tuned_value"], [0.5, 0.5, 0.5, 3, np.nan])
    assert_array_equal(summary["contender"], [1, 1, 1, -1, 0])  # Nothing varies, so none is tested.
    assert_array_equal(summary["tuned_replications"], [4, 4, 4, 4, 0])
    assert "or custom_NAME" in launch(tmp_path, "job.cfg", "--set=study.compare=cost").stderr


def test_an_infinite_record_or_a_failing_value_spoils_no_other_verdict(tmp_path):
    source = (
        "def choose(view):\n"
        "    k, u = view.parameters['k'], view.random.random()\n"
        "    view.record('z', k + u * k if k or u < 0.5 else float('inf'))\n"
        "    return -1 if k == 9 and u < 0.3 else 0"
    )
    (tmp_path / "mine.py").write_text(source)
    mine = {"acquisition": "plugin", "plugin": "mine.py"}
    policies = {f"policy_p{i}": mine | {"parameter.k": k} for i, k in enumerate([0, 1, "3, 9"])}
    run = {"n": 1, "replications": 20, "compare": "custom_z"}
    (tmp_path / "job.cfg").write_text(job_text(study=run, time=MARKOV, **policies))
    verdicts = launch(tmp_path, "job.cfg").stdout.split("\n\n")[1].splitlines()
    with h5py.File(tmp_path / "job.h5") as results:
        assert_array_equal(results["summary/best"], [0, 1, 0, 0])
        failed = results["summary/replications_failed"][3]
    assert "not compared" in verdicts[1]
    assert verdicts[3][verdicts[0].index("failed") :].split()[0] == str(failed) != "0"


def test_simple_regret_starts_again_at_a_sudden_change(tmp_path):
    job = job_text(
        study=RUN | {"trace": "yes", "measure": "simple"},
        objective={"changes": 11},
        time={"kernel": "constant"},
    )
    (cell,) = cells(study(tmp_path, job))
    parts = np.split(cell["regret"][:], [10], axis=1)
    simple = np.hstack([np.minimum.accumulate(part, axis=1) for part in parts])
    assert_array_equal(cell["simple_regret"], simple)
    assert_allclose(cell["offline_error"], simple.cumsum(1) / np.arange(1, 31))
    assert (simple[:, 10] > simple[:, 9]).any()


@pytest.mark.parametrize("acquisition", ["ucb", "thompson", "random"])
def test_the_recommendation_is_the_textbooks_and_changes_no_choice(tmp_path, acquisition):
    job = job_text(
        study={"n": 30, "replications": 1, "trace": "full"},
        space={"points": 16},
        time=MARKOV,
        policy={"acquisition": acquisition},
    )
    (plain,) = cells(study(tmp_path, job))
    (cell,) = cells(study(tmp_path, job, "--set=study.measure=recommended"))
    assert_array_equal(cell["choice"], plain["choice"])
    f, found = cell["objective"][0], cell["recommended_regret"][0]
    for step, (_, mean, _) in enumerate(posteriors(cell)):
        tied = f[step].max() - f[step, mean >= mean.max() - 1e-6]
        assert np.isclose(found[step], tied, 0, 1e-12).any()


def test_on_the_whole_cube_greedy_chooses_its_recommendation(tmp_path):
    job = job_text(
        study={"n": 20, "replications": 2, "trace": "yes"},
        objective={"source": "function", "function": "eggholder"},
        space={"points": 32, "search": "continuous"},
        time={"kernel": "rbf", "lengthscale": 20},
        policy={"acquisition": "greedy, ucb", "initial_points": 3},
    )
    plain = cells(study(tmp_path, job))
    greedy, ucb = cells(study(tmp_path, job, "--set=study.measure=recommended"))
    assert_allclose(greedy["recommended_regret"][:, 3:], greedy["regret"][:, 3:], 1e-6, 1e-6)
    assert_same(ucb, plain[1], but=["recommended_regret", "checksum"])


OBJECTIVES = {
    "prior": {},
    "changes": {"objective": {"changes": 20}},
    "sphere": {"space": {"domain": "sphere", "points": 50, "lengthscale": 1}},
    "function": {"objective": {"source": "function", "function": "eggholder"}},
    "cube": {
        "objective": {"source": "function", "function": "eggholder"},
        "space": {"points": 512, "search": "continuous"},
    },
    "tick": {"study": {"n": 40, "tick": 0.25, "gaps": "exponential"}},
    "table with gaps and empty rows": {
        "objective": {"source": "table", "file": "table.csv"},
        "space": {"points": 5},
    },
}


@pytest.mark.parametrize("kind", OBJECTIVES)
def test_uniform_choice_has_a_score_of_1(tmp_path, kind):
    values = np.random.default_rng(0).normal(50, 3, (40, 5)).round(2).astype(str)
    values[::3, 1] = values[5:35:2] = "NA"
    np.savetxt(tmp_path / "table.csv", values, "%s", ",", header="a,b,c,d,e", comments="")
    sections = {"study": {"n": 40}, "time": MARKOV, "policy": {"acquisition": "random"}}
    job = job_text(**sections | OBJECTIVES[kind])
    summary = study(tmp_path, job, "--set=study.replications=400")["summary"]
    assert abs(summary["score"][0] - 1) < 3 * summary["score_se"][0] < 0.06

"""Acquisitions, wrong models, forgetting and paired comparison."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from support.compare import assert_same
from support.replay import posteriors, replay
from support.runner import ROOT, cells, job_text, launch, study

TRACED = {"n": 90, "delta": 0.1, "replications": 1, "trace": "full"}
RBF = {"kernel": "rbf", "lengthscale": 1}
EVERY = {"acquisition": "ucb, ei, greedy, thompson", "beta": 2, "incumbent": "mean, observed"}
STATIC = {"kernel": "constant", "run": "no"}


@pytest.mark.parametrize(
    "space",
    [
        {"points": 128},
        {"dimension": 2, "points": 289, "lengthscale": 0.5},
        {"dimension": 3, "points": 150, "kernel": "matern", "nu": 1.5},
    ],
    ids=["few features", "many features", "rough"],
)
def test_every_acquisition_takes_the_best_score(tmp_path, space):
    job = job_text(
        study={**TRACED, "n": 70, "engine": "dense, recursive"},
        space=space,
        time={"kernel": "cosines", "frequencies": "0, 0.4"},
        policy=EVERY,
    )
    for cell in cells(study(tmp_path, job)):
        replay(cell)


@pytest.mark.parametrize(
    "rule",
    [
        {"forget": "window", "memory": "1, 7, 40"},
        {"forget": "reset", "memory": "1, 32, 41"},
        {"forget": "trigger"},
    ],
    ids=["window", "reset", "trigger"],
)
def test_forgetting_under_a_wrong_model(tmp_path, rule):
    engines = "dense" if rule["forget"] == "window" else "dense, recursive"
    too_smooth = {"model_space": "wide", "model_time": "slow"}
    job = job_text(
        study={**TRACED, "engine": engines},
        space={"points": 20},
        space_wide={"points": 20, "lengthscale": 0.4, "run": "no"},
        time=RBF,
        time_slow={**RBF, "lengthscale": 9, "run": "no"},
        policy_ucb={"model_time": "slow", "model_noise_variance": 0.02, **rule},
        policy_ei={"acquisition": "ei", "incumbent": "observed", **too_smooth, **rule},
    )
    for cell in cells(study(tmp_path, job, ranks=2)):
        assert replay(cell) > 0
        assert not {"lower_bound", "upper_bound"} & set(cell)
        assert "believes" in cell["information"].attrs["long_name"]
        assert_allclose(cell["variance_floor"][1], 1 - np.exp(-0.01) / 1.01)


def test_a_window_on_many_features_is_exact(tmp_path):
    job = job_text(
        study=TRACED,
        space={"points": 900},
        time={"kernel": "sinc", "bandwidth": 1},
        policy={"acquisition": "ucb, greedy", "forget": "window", "memory": 30},
    )
    for cell in cells(study(tmp_path, job)):
        replay(cell)


def test_policies_that_amount_to_the_same_give_the_same_bits(tmp_path):
    job = job_text(
        study={**TRACED, "trace": "yes"},
        space_own={"points": 20},
        space_copy={"points": 20, "run": "no"},
        time_own={"kernel": "matern", "nu": "1/2, 3/2", "lengthscale": 1},
        policy_plain={},
        policy_long={"forget": "window, reset", "memory": 90},
        policy_true={"model_time": "own", "model_space": "copy", "model_noise_variance": 0.01},
    )
    found = cells(study(tmp_path, job))
    assert len(found) == 8
    for index, cell in enumerate(found):
        assert_same(cell, found[index // 4 * 4], but=["kept", "forgotten_at", "checksum"])
    assert_array_equal(found[1]["forgotten_at"], -1)
    assert found[7].attrs["model_time_nu"] == 1.5


def test_every_policy_faces_the_same_objective_and_noise(tmp_path):
    common = {"study": TRACED, "space": {"points": 20}, "time": RBF, "time_static": STATIC}
    wrong = {"model_time": "static", "model_noise_variance": 1e-6, "forget": "trigger"}
    found = cells(study(tmp_path, job_text(**common, policy_a=wrong, policy_b=EVERY)))
    noises = []
    for cell in found:
        assert_array_equal(cell["objective_fingerprint"], found[0]["objective_fingerprint"])
        noises.append(
            cell["observation"][0] - cell["objective"][0][np.arange(90), cell["choice"][0]]
        )
    assert_allclose(noises, [noises[0]] * len(found), 0, 1e-15)
    for alone, among in zip(
        cells(study(tmp_path, job_text(**common, policy_b=EVERY))), found[1:], strict=True
    ):
        assert_same(alone, among)


@pytest.mark.parametrize("engine", ["dense", "recursive"])
def test_thompson_follows_the_law_of_the_maximiser(tmp_path, engine):
    """Three close candidates and one apart: independent draws would favour the three."""
    (tmp_path / "p.txt").write_text("0\n0.01\n0.02\n1\n")
    job = job_text(
        study={**TRACED, "n": 4, "replications": 1000, "noise_variance": 1, "engine": engine},
        space={"points_file": "p.txt"},
        time={"kernel": "markov", "epsilon": 0.3},
        policy={"acquisition": "thompson"},
    )
    (cell,) = cells(study(tmp_path, job))
    normals = np.random.default_rng(1).standard_normal((400, 4))
    joint, independent = np.zeros((2, 1000, 4))
    for r in range(1000):
        *_, (_, mean, covariance) = posteriors(cell, r)
        apart = normals * np.sqrt(covariance.diagonal())
        for law, draws in (
            (joint, normals @ np.linalg.cholesky(covariance).T),
            (independent, apart),
        ):
            law[r] = np.bincount((mean + draws).argmax(axis=1), minlength=4) / len(normals)

    def misfit(law):
        """Of the choices among all replications, and among those that favour the one apart."""
        chosen, worst = np.eye(4)[cell["choice"][:, -1]], 0
        for group in (slice(None), joint[:, 3] > 0.5):
            spread = np.sqrt((law * (1 - law) + 0.003)[group].sum(axis=0))
            worst = max(worst, np.abs((chosen - law)[group].sum(axis=0) / spread).max())
        return worst

    assert misfit(joint) < 3.5
    assert misfit(independent) > 8


def test_the_summary_pairs_each_cell_with_its_baseline(tmp_path):
    job = job_text(
        study={"n": 30, "delta": "0.1, 0.2", "replications": 9},
        time={**RBF, "lengthscale": "1, 2"},
        policy_a={"beta": 1},
        policy_c={"beta": 2},
        policy_b={"acquisition": "greedy"},
    )
    (tmp_path / "job.cfg").write_text(job)
    for options, partners in (
        ([], [-1, -1, 0, 1, 0, 1]),
        (["study.baseline=B"], [4, 5, 4, 5, -1, -1]),
    ):
        done = launch(tmp_path, "job.cfg", *(f"--set={option}" for option in options))
        assert "less baseline" in done.stdout
        with h5py.File(tmp_path / "job.h5") as results:
            summary = results["summary"]
            expected = partners + [p + 6 * (p >= 0) for p in partners]
            assert list(summary["baseline_cell"]) == expected
            regret = np.array([cell["cumulative_regret"][:, -1] / 30 for cell in cells(results)])
            gaps = np.where(np.c_[expected] >= 0, regret - regret[expected], np.nan)
            assert_allclose(summary["regret_difference"], gaps.mean(axis=1))
            assert_allclose(summary["regret_difference_se"], stats.sem(gaps, axis=1))


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("policy.static.model_time=other", "no section [time other]"),
        ("study.baseline=none", "a [policy] section that runs"),
        ("policy.static.model_space=small", "own candidates, in their order: it has 256, not 2500"),
        ("study.engine=recursive", "forget = window needs"),
        ("policy.static.memory=5", "not used with"),
    ],
)
def test_a_bad_policy_is_refused(tmp_path, option, cause):
    (tmp_path / "job.cfg").write_text(
        job_text(
            study={"include": ROOT / "jobs/forgetting.cfg", "n": 100},
            space={"lengthscale": 2},
            space_small={"run": "no"},
        )
    )
    done = launch(tmp_path, "job.cfg", "--check", f"--set={option}")
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("keys", "difference"),
    [
        ({"dimension": 2}, "the number of their coordinates is 2, not 1"),
        ({"points_file": "p.csv"}, "coordinate 1 of its candidate 2 is 0.7, not 0.6666666666667"),
    ],
)
def test_a_model_with_as_many_other_candidates_is_told_what_differs(tmp_path, keys, difference):
    np.savetxt(tmp_path / "p.csv", [0, 1 / 3, 0.7, 1])
    job = job_text(
        study={"n": 3},
        space={"points": 4},
        space_other={"like": "default", **keys, "run": "no"},
        time={"kernel": "constant"},
        policy={"model_space": "other"},
    )
    with pytest.raises(RuntimeError, match=f"model_space: .*: {difference}"):
        study(tmp_path, job)

"""Both engines against the textbook, on every kernel and on inputs that are hard for a GP."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

from support import textbook
from support.any_model import EVERY_ROW, random_job_of_any_kind
from support.audit import audit, check_kernels, check_lower_bounds
from support.kernels import COSINES, PERIODIC, RBF, SINC2
from support.models import random_job
from support.runner import cells, job_text, study

TRACED = {"n": 150, "delta": 0.1, "replications": 1, "trace": "full"}
BOTH = {**TRACED, "engine": "dense, recursive"}
TIMES = {
    "rbf": RBF,
    "matern": {"kernel": "matern", "nu": "0.3, 1/2, 3/2, 2.501, 7/2, 12.2", "lengthscale": 1},
    "rational quadratic": {"kernel": "rational_quadratic", "alpha": "0.3, 5", "lengthscale": 1},
    "markov": {"kernel": "markov", "epsilon": "0, 0.03, 1"},
    "sinc": {"kernel": "sinc", "bandwidth": "1, 5, 7.3"},
    "sinc2": SINC2,
    "periodic": PERIODIC,
    "steps that divide the period": {**PERIODIC, "period": "0.1, 0.2, 0.3, 0.6, 0.25, 0.05"},
    "cosines": COSINES,
    "aliased cosines": {"kernel": "cosines", "frequencies": "0.37, 9.63, 5, 10"},
    "constant": {"kernel": "constant"},
    "1e-3 and 1e3 steps": {
        "kernel": "rbf, matern, rational_quadratic",
        "nu": 1.7,
        "alpha": 1,
        "lengthscale": "1e-4, 100",
    },
}


def audit_all(results):
    for cell in cells(results):
        check_kernels(cell)
        audit(cell)


@pytest.mark.parametrize("time", TIMES.values(), ids=TIMES)
def test_every_time_kernel_on_both_engines(tmp_path, time):
    keys = {**BOTH, "noise_variance": "0.01, 1e-4"}
    results = study(tmp_path, job_text(study=keys, space={"points": 48}, time=time))
    audit_all(results)
    assert all(cell["engine_used"].asstr()[()] == cell.attrs["engine"] for cell in cells(results))


@pytest.mark.parametrize("time", TIMES.values(), ids=TIMES)
def test_little_or_no_noise(tmp_path, time):
    keys = {**TRACED, "noise_variance": "1e-6, 1e-12, 0"}
    audit_all(study(tmp_path, job_text(study=keys, space={"points": 48}, time=time)))


@pytest.mark.parametrize(
    "space",
    [
        {"points": 1},
        {"points": 600},
        {"points": 30, "lengthscale": "1e-3, 1e3"},
        {"points": 30, "kernel": "matern", "nu": "0.5, 2.2"},
        {"dimension": 2, "points": 49, "lengthscales": "0.3, 1"},
        {"dimension": 45, "points": 20, "kernel": "rational_quadratic", "alpha": 2},
    ],
    ids=str,
)
def test_spaces(tmp_path, space):
    policy = {"acquisition": "ucb, random"}
    audit_all(study(tmp_path, job_text(study=BOTH, space=space, time=RBF, policy=policy)))


@pytest.mark.parametrize(
    "policy",
    [
        {"beta": "0, 2"},
        {"beta": "theory", "failure_probability": 0.3},
        {"beta": "lipschitz", "lipschitz": "1e-6, 5", "failure_probability": "0.05, 0.9"},
        {"beta": "log, dlog", "c1": 0.8, "c2": "0.1, 4"},
    ],
    ids=str,
)
def test_beta_rules(tmp_path, policy):
    space = {"dimension": 2, "points": 25}
    audit_all(study(tmp_path, job_text(study=TRACED, space=space, time=RBF, policy=policy)))


@pytest.mark.parametrize(
    "space", [{"points": 40}, {"points": 12, "kernel": "matern", "nu": 0.5}], ids=str
)
def test_lower_bounds(tmp_path, space):
    keys = {**BOTH, "n": 80, "measure": "paper_bound"}
    times = {"time_a": {**RBF, "lengthscale": 0.2}, "time_b": SINC2, "time_c": COSINES}
    job = job_text(study=keys, space=space, policy={"acquisition": "ucb, random"}, **times)
    for cell in cells(study(tmp_path, job)):
        assert "paper_lower_bound" in cell
        check_lower_bounds(cell, 0)


@pytest.mark.parametrize("time", [RBF, SINC2, PERIODIC], ids=["rbf", "sinc2", "periodic"])
def test_a_looser_accuracy_is_used_and_kept_on_the_same_objective(tmp_path, time):
    keys = {**BOTH, "n": 300, "accuracy": "1e-6, 1e-4, 1e-2"}
    results = study(tmp_path, job_text(study=keys, space={"points": 48}, time=time))
    errors = {}
    for cell in cells(results):
        error = textbook.posterior_error(cell, 0)
        assert error <= cell.attrs["accuracy"]
        errors[cell.attrs["engine"], cell.attrs["accuracy"]] = error
        assert np.array_equal(cell["objective"], cells(results)[0]["objective"])
    assert errors["recursive", 1e-2] > 1e-6


def test_a_single_step(tmp_path):
    times = {"time_a": RBF, "time_b": SINC2, "time_c": PERIODIC}
    audit_all(study(tmp_path, job_text(study={**BOTH, "n": 1}, space={"points": 9}, **times)))


def test_a_periodic_kernel_with_thousands_of_lines(tmp_path):
    time = {**PERIODIC, "lengthscale": "1e-5, 1e-3, 1e3"}
    audit_all(study(tmp_path, job_text(study=TRACED, space={"points": 9}, time=time)))


@pytest.mark.parametrize("seed", range(12))
def test_random_models(tmp_path, seed):
    audit_all(study(tmp_path, random_job(seed, most_steps=400)))


@pytest.mark.parametrize("seed", range(len(EVERY_ROW)), ids=[name for _, name in EVERY_ROW])
def test_the_accuracy_check_reaches_every_row_of_the_registries(tmp_path, seed):
    (cell,) = cells(study(tmp_path, random_job_of_any_kind(seed, 200, tmp_path)))
    key, name = EVERY_ROW[seed]
    section = {"kernel": "time", "domain": "space"}.get(key, "policy")
    assert cell.attrs[f"{section}_{key}"] == name
    assert textbook.posterior_error(cell) <= textbook.promised_error(cell)


def test_matern_of_any_order_against_arbitrary_precision(tmp_path):
    time = {"kernel": "matern", "nu": "0.01, 1, 2, 29.9, 30.1, 200, 1500", "lengthscale": 1}
    for cell in cells(study(tmp_path, job_text(study=BOTH, space={"points": 9}, time=time))):
        nu, lags = mpmath.mpf(float(cell.attrs["time_nu"])), [1, 3, 10, 25, 60]
        with mpmath.workdps(40):
            arguments = [mpmath.sqrt(2 * nu) * lag / 10 for lag in lags]
            expected = [
                float(2 * (s / 2) ** nu * mpmath.besselk(nu, s) / mpmath.gamma(nu))
                for s in arguments
            ]
        assert_allclose(cell["time_covariance"][lags], expected, 0, 1e-14)
        audit(cell)


def test_matern_tends_to_rbf(tmp_path):
    kernel = {"kernel": "matern, rbf", "nu": 1e12}
    job = job_text(study=TRACED, space={**kernel, "points": 9}, time={**kernel, "lengthscale": 1})
    matern, *_, rbf = cells(study(tmp_path, job))
    for name in ("time_covariance", "space_covariance"):
        assert_allclose(matern[name], rbf[name], 0, 1e-11)
    audit(matern)


@pytest.mark.parametrize(
    ("engine", "n", "noise"),
    [("recursive", 100_000, 0.01), ("recursive", 5000, 0), ("dense", 2000, 0)],
)
def test_one_candidate_observed_thousands_of_times(tmp_path, engine, n, noise):
    keys = {"n": n, "noise_variance": noise, "engine": engine, "replications": 1, "trace": "yes"}
    job = job_text(study=keys, space={"points": 1}, time={"kernel": "constant"})
    (cell,) = cells(study(tmp_path, job))
    noise, seen = max(noise, 1e-8), np.arange(n)
    total = np.concatenate([[0], np.cumsum(cell["observation"][0])[:-1]])
    assert_allclose(cell["posterior_mean"][0], total / (seen + noise), 0, 1e-8)
    assert_allclose(cell["posterior_variance"][0], noise / (seen + noise), 0, 1e-13)
    assert_allclose(cell["information"][0, -1], np.log1p(n / noise) / 2, 1e-4)
    assert not cell["cumulative_regret"][:].any()

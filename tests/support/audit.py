"""Checks everything in a fully traced cell against the textbook."""

import h5py
import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

from support import textbook


def check_kernels(cell: h5py.Group) -> None:
    keys = dict(cell.attrs)
    assert_allclose(cell["time_covariance"], textbook.time_covariance(keys), 0, 1e-9)
    in_space = textbook.space_covariance(keys, cell["points"][:])
    assert_allclose(cell["space_covariance"], in_space, 0, 1e-9)


def check_choices(cell: h5py.Group, replication: int) -> None:
    keys = dict(cell.attrs)
    posterior = textbook.Posterior(cell, replication)
    for past in range(0, keys["n"], 1 + keys["n"] // 25):
        mean, covariance = posterior.jointly(past, range(keys["space_points"]))
        score = mean + np.sqrt(textbook.beta(keys, past + 1) * np.maximum(covariance.diagonal(), 0))
        assert score.max() - score[posterior.choice[past]] <= 10 * textbook.promised_error(cell)


def check_totals(cell: h5py.Group, replication: int) -> None:
    keys, noise = dict(cell.attrs), textbook.model_noise(cell)
    steps, f = cell["step"][:], cell["objective"][replication]
    posterior = textbook.Posterior(cell, replication)
    observed = f[steps - 1, posterior.choice]
    regret = f.max(axis=1) - observed
    assert_allclose(cell["regret"][replication], regret, 0, 1e-12)
    assert_allclose(cell["cumulative_regret"][replication], np.cumsum(regret), 1e-12)
    squares = np.sum((cell["observation"][replication] - observed) ** 2)
    assert_allclose(squares / len(steps), keys["noise_variance"], 5 * np.sqrt(2 / len(steps)))

    information = np.cumsum(np.log(posterior.factor.diagonal() / np.sqrt(noise)))
    assert_allclose(cell["information"][replication], information, 1e-4)
    assert ("upper_bound" in cell) == (keys.get("policy_beta") in ("theory", "lipschitz"))
    if "upper_bound" in cell:
        ratio = textbook.largest_variance(cell) / noise
        c1 = ratio / np.log1p(ratio)
        betas = np.array([textbook.beta(keys, step) for step in steps])
        bound = np.sqrt(8 * c1 * betas * noise * steps * information) + np.pi**2 / 6
        assert_allclose(cell["upper_bound"][replication], bound, 1e-4)


def expected_gains(cell: h5py.Group, replication: int, as_printed: bool) -> np.ndarray:
    """Each step's term of Lemma B.2, or of equations (8) to (10)."""
    posterior = textbook.Posterior(cell, replication, noiseless=as_printed)
    gains = []
    for past, f in enumerate(cell["objective"][replication]):
        pair = [f.argmax(), posterior.choice[past]]
        mean, covariance = posterior.jointly(past, pair)
        variance = covariance.trace() - (0 if as_printed else 2 * covariance[0, 1])
        gap, deviation = mean[0] - mean[1], np.sqrt(max(variance, 1e-200))
        z = np.clip(gap / deviation, -50, 50)
        gains.append(gap * stats.norm.cdf(z) + deviation * stats.norm.pdf(z))
    return np.array(gains)


def check_lower_bounds(cell: h5py.Group, replication: int) -> None:
    for name, as_printed in (("lower_bound", False), ("paper_lower_bound", True)):
        if name in cell:
            gains = np.diff(cell[name][replication], prepend=0)
            assert_allclose(gains, expected_gains(cell, replication, as_printed), 0, 1e-5)


def check_floors(cell: h5py.Group) -> None:
    expected = textbook.variance_floor(cell)
    assert_allclose(cell["variance_floor"], expected, 0, 1e-6)
    # The first step knows nothing, so its floor is E max g.
    shortfall = 1 - np.sqrt(np.maximum(0, 1 - expected))
    assert_allclose(cell["regret_floor"], cell["regret_floor"][0] * np.cumsum(shortfall), 1e-4)


def audit(cell: h5py.Group) -> None:
    assert (cell["status"][:] == 1).all()
    assert cell["jitter"][()] <= 0.0100001 * textbook.model_noise(cell)
    check_floors(cell)
    for replication in range(len(cell["status"])):
        assert textbook.posterior_error(cell, replication) <= textbook.promised_error(cell)
        check_totals(cell, replication)
        if cell.attrs["policy_acquisition"] == "ucb":
            check_choices(cell, replication)

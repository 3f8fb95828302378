"""Checks everything in a fully traced cell against the textbook."""

import h5py
import numpy as np
from numpy.testing import assert_allclose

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
        mean, variance = posterior.everywhere(past)
        score = mean + np.sqrt(textbook.beta(keys, past + 1) * np.maximum(variance, 0))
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
        c1 = 1 / noise / np.log1p(1 / noise)
        betas = np.array([textbook.beta(keys, step) for step in steps])
        bound = np.sqrt(8 * c1 * betas * noise * steps * information) + np.pi**2 / 6
        assert_allclose(cell["upper_bound"][replication], bound, 1e-4)


def audit(cell: h5py.Group) -> None:
    assert (cell["status"][:] == 1).all()
    assert cell["jitter"][()] <= 0.0100001 * textbook.model_noise(cell)
    assert_allclose(cell["variance_floor"], textbook.variance_floor(cell), 0, 1e-6)
    for replication in range(len(cell["status"])):
        assert textbook.posterior_error(cell, replication) <= textbook.promised_error(cell)
        check_totals(cell, replication)
        if cell.attrs["policy_acquisition"] == "ucb":
            check_choices(cell, replication)

"""Replays any policy's decisions, with a fresh textbook posterior at every step."""

from collections.abc import Iterator

import h5py
import numpy as np
from numpy.testing import assert_allclose
from scipy import linalg, stats

from support import textbook


def posteriors(
    cell: h5py.Group, replication: int = 0, resets: tuple[int, ...] = ()
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """The steps kept, the mean and the covariance. `resets` are steps, from 0, that ask for one."""
    keys = dict(cell.attrs)
    space = cell.get("model_space_covariance", cell["space_covariance"])[:]
    time = linalg.toeplitz(cell.get("model_time_covariance", cell["time_covariance"])[:])
    noise = max(keys.get("policy_model_noise_variance", keys["noise_variance"]), 1e-8)
    x, y = cell["choice"][replication], cell["observation"][replication]
    first = since = 0
    for i in range(len(x)):
        if keys["policy_forget"] == "window":
            first = max(0, i - keys["policy_memory"])
        if keys["policy_forget"] == "reset":
            first = i - i % keys["policy_memory"]
        kept = slice(first, i)
        gram = space[np.ix_(x[kept], x[kept])] * time[kept, kept] + noise * np.eye(i - first)
        cross = space[x[kept]] * time[kept, i, None]
        solved = np.linalg.solve(gram, cross)
        mean, covariance = y[kept] @ solved, space - cross.T @ solved
        yield kept, mean, covariance

        since += 1
        if keys["policy_forget"] == "trigger":
            level = np.log((np.pi * since) ** 2 / (3 * keys["policy_failure_probability"]))
            spread = np.sqrt(covariance[x[i], x[i]]) + np.sqrt(noise)
            if abs(y[i] - mean[x[i]]) > np.sqrt(2 * level) * spread:
                first, since = i, 0
        if i in resets:
            first = i


def scores(
    keys: textbook.Keys, step: int, mean: np.ndarray, deviation: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    """Flat where the choice is random."""
    match keys["policy_acquisition"]:
        case "ucb":
            return mean + np.sqrt(textbook.beta(keys, step)) * deviation
        case "greedy":
            return mean
        case "ei":
            observed = keys["policy_incumbent"] == "observed" and len(seen) > 0
            z = (mean - (seen if observed else mean).max()) / deviation
            return deviation * (z * stats.norm.cdf(z) + stats.norm.pdf(z))
    return np.zeros_like(mean)


def replay(cell: h5py.Group, resets: tuple[int, ...] = ()) -> int:
    """Checks replication 0, and gives how many observations were dropped in all."""
    keys, choices, observations = dict(cell.attrs), cell["choice"][0], cell["observation"][0]
    found = np.column_stack([cell["posterior_mean"][0], cell["posterior_variance"][0]])
    expected = []
    for i, (kept, mean, covariance) in enumerate(posteriors(cell, 0, resets)):
        variance = covariance.diagonal()
        score = scores(keys, i + 1, mean, np.sqrt(variance), observations[kept])
        assert score.max() - score[choices[i]] < 1e-5
        expected.append([mean[choices[i]], variance[choices[i]]])
    assert_allclose(found, expected, 0, 1e-6)
    return kept.start

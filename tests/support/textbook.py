"""Kernels, the posterior and the bounds as textbooks give them: the reference for both engines."""

from collections.abc import Mapping, Sequence
from typing import Any

import h5py
import numpy as np
from scipy import linalg, special
from scipy.spatial.distance import cdist

Keys = Mapping[str, Any]
LEAST_NOISE = 1e-8


def radial(keys: Keys, side: str, r: np.ndarray) -> np.ndarray:
    match keys[f"{side}_kernel"]:
        case "rbf":
            return np.exp(-(r**2) / 2)
        case "rational_quadratic":
            return (1 + r**2 / (2 * keys[f"{side}_alpha"])) ** -keys[f"{side}_alpha"]
    nu = keys[f"{side}_nu"]
    s = np.sqrt(2 * nu) * np.where(r > 0, r, 1)
    logarithm = nu * np.log(s / 2) - special.gammaln(nu) + np.log(2 * special.kve(nu, s)) - s
    return np.where(r > 0, np.exp(logarithm), 1)


def time_covariance(keys: Keys) -> np.ndarray:
    lag = np.arange(keys["n"])
    t = lag * keys["delta"]
    match keys["time_kernel"]:
        case "markov":
            return (1 - keys["time_epsilon"]) ** (lag / 2)
        case "sinc":
            return np.sinc(2 * keys["time_bandwidth"] * t)
        case "sinc2":
            return np.sinc(keys["time_bandwidth"] * t) ** 2
        case "periodic":
            sine = np.sin(np.pi * t / keys["time_period"])
            return np.exp(-2 * (sine / keys["time_lengthscale"]) ** 2)
        case "cosines":
            waves = np.cos(2 * np.pi * np.outer(t, keys["time_frequencies"]))
            return waves @ keys["time_weights"] / keys["time_weights"].sum()
        case "constant":
            return np.ones(len(t))
    return radial(keys, "time", t / keys["time_lengthscale"])


def space_covariance(keys: Keys, points: np.ndarray) -> np.ndarray:
    scaled = points / keys.get("space_lengthscales", keys.get("space_lengthscale"))
    return radial(keys, "space", cdist(scaled, scaled))


def beta(keys: Keys, step: int) -> float:
    rule = keys["policy_beta"]
    if rule == "log":
        return max(0, keys["policy_c1"] * np.log(keys["policy_c2"] * step))
    if rule not in ("theory", "lipschitz"):
        return rule
    delta = keys["policy_failure_probability"]
    if rule == "theory":
        return 2 * np.log(keys["space_points"] * np.pi**2 * step**2 / (6 * delta))
    d, constant = keys["space_dimension"], keys["policy_lipschitz"]
    printed = 2 * d * np.log(constant * d * step**2 / (6 * delta)) + 4 * np.log(np.pi * step)
    proved = 2 * (d * np.log(constant * d * step**2) + np.log(np.pi**2 * step**2 / (6 * delta)))
    return max(printed, proved, 0)


def model_noise(cell: h5py.Group) -> float:
    return max(cell.attrs["noise_variance"], LEAST_NOISE)


def largest_variance(cell: h5py.Group) -> float:
    return cell["space_covariance"][:].diagonal().max()


def promised_error(cell: h5py.Group) -> float:
    """The accuracy that docs/methods.md states for the posterior."""
    noise = model_noise(cell)
    return 1e-6 if noise >= 1e-4 else 0.05 * np.sqrt(noise)


def variance_floor(cell: h5py.Group) -> np.ndarray:
    noise = model_noise(cell) / largest_variance(cell)
    matrix = linalg.toeplitz(cell["time_covariance"][:]) + noise * np.eye(cell.attrs["n"])
    return linalg.cholesky(matrix).diagonal() ** 2 - noise


def kernel_matrix(cell: h5py.Group, replication: int) -> np.ndarray:
    choice = cell["choice"][replication]
    return cell["space_covariance"][:][np.ix_(choice, choice)] * linalg.toeplitz(
        cell["time_covariance"][:]
    )


class Posterior:
    """Of one fully traced replication, from the Cholesky factor of K + σ₀²I."""

    def __init__(self, cell: h5py.Group, replication: int, noiseless: bool = False) -> None:
        self.space, self.time = cell["space_covariance"][:], cell["time_covariance"][:]
        self.choice = cell["choice"][replication]
        n = len(self.choice)
        noise, values = model_noise(cell), cell["observation"][replication]
        if noiseless:
            noise, values = LEAST_NOISE, cell["objective"][replication][np.arange(n), self.choice]
        self.factor = linalg.cholesky(
            kernel_matrix(cell, replication) + noise * np.eye(n), lower=True
        )
        self.white = linalg.solve_triangular(self.factor, values, lower=True)

    def jointly(self, past: int, candidates: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Mean and covariance at some candidates, after `past` observations."""
        v = self.space[np.ix_(self.choice[:past], candidates)] * self.time[past:0:-1, None]
        if past > 0:
            v = linalg.solve_triangular(self.factor[:past, :past], v, lower=True)
        return self.white[:past] @ v, self.space[np.ix_(candidates, candidates)] - v.T @ v

    def at_choices(self) -> tuple[np.ndarray, np.ndarray]:
        """Mean and variance at each step's choice, where v is a row of the factor."""
        v = np.tril(self.factor, -1)
        return v @ self.white, self.space.diagonal()[self.choice] - np.sum(v * v, axis=1)


def posterior_error(cell: h5py.Group, replication: int = 0) -> float:
    mean, variance = Posterior(cell, replication).at_choices()
    errors = [
        cell["posterior_mean"][replication] - mean,
        cell["posterior_variance"][replication] - variance,
    ]
    return np.abs(errors).max()

"""What a researcher would run instead: one GP-UCB replication in Python. Each gives the seconds of
its loop alone, which favours it. β is 2 and the noise variance 0.01."""

import time
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas

BETA, NOISE = 2.0, 0.01


@dataclass
class Problem:
    points: np.ndarray
    k_space: np.ndarray
    k_time: np.ndarray
    y: np.ndarray  # steps × candidates


def best(mean: np.ndarray, variance: np.ndarray) -> int:
    return int(np.argmax(mean + np.sqrt(BETA * np.maximum(variance, 0))))


def careful(problem: Problem) -> float:
    """The Cholesky factor grows by a row, with one BLAS solve a step."""
    n, prior = len(problem.y), problem.k_space.diagonal()
    factor, white, chosen = np.zeros((n, n)), np.zeros(n), [0]
    factor[0, 0] = np.sqrt(prior[0] + NOISE)
    white[0] = problem.y[0, 0] / factor[0, 0]
    started = time.perf_counter()
    for i in range(1, n):
        cross = problem.k_space[chosen]
        cross *= problem.k_time[i:0:-1, None]
        v = blas.dtrsm(1.0, factor[:i, :i].T, cross.T, side=1, lower=0, overwrite_b=1)
        mean, variance = v @ white[:i], prior - np.einsum("ij,ij->i", v, v)
        x = best(mean, variance)
        factor[i, :i], factor[i, i] = v[x], np.sqrt(variance[x] + NOISE)
        white[i] = (problem.y[i, x] - mean[x]) / factor[i, i]
        chosen.append(x)
    return time.perf_counter() - started


def kalman(problem: Problem) -> float:
    """For exponential time only: a Kalman filter on spatial features."""
    values, vectors = np.linalg.eigh(problem.k_space)
    features = vectors[:, values > 1e-10] * np.sqrt(values[values > 1e-10])
    decay, prior, m = problem.k_time[1], problem.k_space.diagonal(), features.shape[1]
    explained, state, reduction = np.zeros((m, m)), np.zeros(m), np.zeros(len(prior))
    started = time.perf_counter()
    for row in problem.y:
        mean = features @ state
        x = best(mean, prior - reduction)
        deviation = np.sqrt(prior[x] - reduction[x] + NOISE)
        gain = (features[x] - explained @ features[x]) * (decay / deviation)
        state = decay * state + gain * ((row[x] - mean[x]) / deviation)
        explained = decay * decay * explained + np.outer(gain, gain)
        reduction = decay * decay * reduction + (features @ gain) ** 2
    return time.perf_counter() - started


def botorch(problem: Problem, lengthscales: list[float]) -> float:
    """For RBF kernels only: a fresh model each step. The last lengthscale is in steps."""
    import torch
    from botorch.models import SingleTaskGP
    from gpytorch.kernels import RBFKernel

    torch.set_num_threads(1)
    kernel = RBFKernel(ard_num_dims=len(lengthscales)).double()
    kernel.lengthscale = torch.tensor(lengthscales, dtype=torch.double)
    points, chosen = problem.points, [0]
    started = time.perf_counter()
    for i in range(1, len(problem.y)):
        seen = torch.from_numpy(np.column_stack([points[chosen], np.arange(i)]))
        y = torch.from_numpy(problem.y[np.arange(i), chosen][:, None])
        noise = torch.full_like(y, NOISE)
        model = SingleTaskGP(seen, y, noise, covar_module=kernel, outcome_transform=None)
        now = torch.from_numpy(np.column_stack([points, np.full(len(points), i)]))
        with torch.no_grad():
            posterior = model.posterior(now)
            chosen.append(best(posterior.mean.numpy().ravel(), posterior.variance.numpy().ravel()))
    return time.perf_counter() - started

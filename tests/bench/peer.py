"""What a researcher would run instead of tvbo_mc: GP-UCB in careful NumPy.

The Cholesky factor grows by a row a step, and one BLAS call solves for every candidate.
"""

import time

import numpy as np
from scipy import linalg


def square_root(covariance: np.ndarray) -> np.ndarray:
    values, vectors = linalg.eigh(covariance)
    keep = values > 1e-10
    return vectors[:, keep] * np.sqrt(values[keep])


def replicate(space: np.ndarray, lags: np.ndarray, noise: float, beta: float) -> float:
    """Seconds of the optimisation loop. Drawing the objective is left out, in the peer's favour."""
    rng = np.random.default_rng(1)
    n = len(lags)
    in_time, in_space = square_root(linalg.toeplitz(lags)), square_root(space)
    f = in_time @ rng.standard_normal((in_time.shape[1], in_space.shape[1])) @ in_space.T
    y = f + np.sqrt(noise) * rng.standard_normal((n, 1))

    factor, white, chosen = np.zeros((n, n)), np.zeros(n), [0]
    factor[0, 0] = np.sqrt(1 + noise)
    white[0] = y[0, 0] / factor[0, 0]
    started = time.perf_counter()
    for i in range(1, n):
        cross = space[chosen]
        cross *= lags[i:0:-1, None]
        v = linalg.blas.dtrsm(1.0, factor[:i, :i].T, cross.T, side=1, lower=0, overwrite_b=1)
        mean, variance = v @ white[:i], 1 - np.einsum("ij,ij->i", v, v)
        best = int(np.argmax(mean + np.sqrt(beta * np.maximum(variance, 0))))
        factor[i, :i], factor[i, i] = v[best], np.sqrt(variance[best] + noise)
        white[i] = (y[i, best] - mean[best]) / factor[i, i]
        chosen.append(best)
    return time.perf_counter() - started

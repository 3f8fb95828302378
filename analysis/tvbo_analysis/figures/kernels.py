"""The spatial kernel that a policy ends with: its model's, under whatever it has learnt."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

KEYS = "lengthscale", "lengthscales", "nu", "alpha"
DATASETS = (
    "space_covariance",
    "model_space_covariance",
    "prior_variance",
    "learned_variance",
    *(f"learned_space_{key}" for key in KEYS),
)
LARGEST_NU = 100  # Beyond it the Bessel function overflows, and the kernel looks like the RBF.


def _on_cube(kernel: str, values: dict[str, Any], offsets: NDArray[Any]) -> NDArray[Any]:
    """The formulas are those of docs/job-file.md."""
    from scipy.special import gamma, kv  # Loading SciPy would slow every report.

    scales = np.asarray(values.get("lengthscales", values.get("lengthscale")))
    squares = ((offsets / scales) ** 2).sum(axis=1)
    if kernel == "rational_quadratic":
        return np.asarray((1 + squares / (2 * values["alpha"])) ** -values["alpha"])
    if kernel == "rbf" or (nu := values["nu"]) > LARGEST_NU:
        return np.asarray(np.exp(-squares / 2))
    s = np.sqrt(2 * nu * squares)
    with np.errstate(invalid="ignore"):  # At distance 0 this is 0 times infinity.
        matern = 2 * (s / 2) ** nu * kv(nu, s) / gamma(nu)
    return np.where(np.isfinite(matern), matern, 1)


def covariances(cell: xr.Dataset, candidate: int) -> tuple[NDArray[Any], str] | None:
    """Those with one candidate at the end of the first replication, and what to call them.

    None stands for a kernel that was learnt on a graph or mesh, whose modes the file lacks.
    """
    learnt = {
        str(name).removeprefix("learned_").removeprefix("space_"): cell[name][0, -1].to_numpy()
        for name in cell
        if str(name).startswith("learned_")
    }
    if learnt.keys() & KEYS:
        if cell.attrs["space_domain"] != "cube":
            return None
        start = "model_space_" if "model_space_kernel" in cell.attrs else "space_"
        given = {key: cell.attrs[start + key] for key in KEYS if start + key in cell.attrs}
        points = cell["points"].to_numpy()
        row = _on_cube(cell.attrs[f"{start}kernel"], given | learnt, points - points[candidate])
    else:
        row = cell.get("model_space_covariance", cell["space_covariance"])[candidate].to_numpy()
    is_assumed = "prior_variance" in cell or "model_space_kernel" in cell.attrs
    whose = "learnt " if learnt else "assumed " * is_assumed
    return row * learnt.get("variance", 1), f"{whose}covariance"

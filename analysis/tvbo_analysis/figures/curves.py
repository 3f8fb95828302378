"""Means of stored curves, with their bands."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..results import Results
from .style import Style

STANDARD_ERRORS = 2
BANDS = "Bands are ± 2 standard errors."
BARS = "Bars are ± 2 standard errors."
MOST_POINTS = 1000


def with_regret(results: Results) -> Results:
    """With one candidate there is none."""
    points = results.parameters.reindex(columns=["space_points"])["space_points"]
    return results.subset(points.index[points != 1])


def thinned(length: int) -> NDArray[np.intp]:
    """Enough positions to draw a smooth curve on a linear or a log axis."""
    if length <= MOST_POINTS:
        return np.arange(length)
    spread = [space(1, length, MOST_POINTS // 2) for space in (np.linspace, np.geomspace)]
    return np.unique(np.rint(spread) - 1).astype(np.intp)


def draw_mean(axes: Axes, curves: xr.DataArray, style: Style, per_step: bool = False) -> None:
    """Along `step`, over the replications if there are any. A line with a marker gets a band."""
    kept = thinned(curves.sizes["step"])
    steps = curves["step"].to_numpy()[kept]
    rows = np.atleast_2d(curves.to_numpy())[:, kept] / (steps if per_step else 1)
    if not np.isfinite(rows).any():
        return
    mean = rows.mean(axis=0)
    axes.plot(steps, mean, **{"markevery": [-1], **style})
    if "marker" in style and len(rows) > 1:
        reach = STANDARD_ERRORS * rows.std(axis=0, ddof=1) / np.sqrt(len(rows))
        axes.fill_between(steps, mean - reach, mean + reach, color=style["color"], linewidth=0)
        for band in axes.collections:  # many together must not hide the lines
            band.set_alpha(min(0.22, 0.7 / len(axes.collections)))

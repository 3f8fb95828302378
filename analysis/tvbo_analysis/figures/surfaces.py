"""Maps of a surface or a graph: the kernel, the visits and the objective."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from numpy.typing import NDArray

from ..results import Results
from . import kernels
from .choices import DATASETS, nearest_candidates
from .painters import Painter, painters_for
from .sheet import Panel, Topic, fit
from .style import BEST, CHOSEN, GAP, add_colour_bar, maximisers, objective_label, say

QUANTITIES = ["kernel", "visits", "objective"]
RECENT_STEPS = 20
MOST_NAMES = 30


def _values(
    cell: xr.Dataset, quantity: str, visits: NDArray[Any]
) -> tuple[NDArray[Any], str] | None:
    """A value for each candidate, and what they are; None if they are not known."""
    if quantity == "kernel":
        return kernels.covariances(cell, int(visits.argmax()))
    if quantity == "objective":
        return cell["objective"][0, -1].to_numpy(), f"{objective_label(cell.attrs)} at the end"
    return np.asarray(visits / max(1, visits.sum())), "share of visits"


def _name_places(axes: Axes, places: NDArray[Any], names: NDArray[Any]) -> None:
    box = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 1}
    for place, name in zip(places, names, strict=True):
        axes.annotate(fit(name, 12, 1), place, ha="center", va="center", size="x-small", bbox=box)


def _draw(results: Results, number: int, painter: Painter, quantity: str, axes: Axes) -> None:
    names = *DATASETS, *kernels.DATASETS, "label", "triangles"
    cell = results.read(number, *names, "objective")
    if cell.sizes["replication"] == 0 or cell["points"].isnull().any():
        return
    if painter.embed:
        cell = cell.drop_dims("axis")
        cell["points"] = ("candidate", "axis"), painter.embed(cell["space_covariance"])
    choices = nearest_candidates(cell)
    visits = np.bincount(choices[choices >= 0], minlength=cell.sizes["candidate"])
    if (found := _values(cell, quantity, visits)) is None:
        say(axes, "the learnt kernel\nis not stored")
        return
    values, label = found
    colours = painter.paint(axes, cell, values, int(visits.argmax()))
    colours.set_cmap(colours.get_cmap().with_extremes(bad=GAP))
    if quantity == "visits":
        colours.set_norm(PowerNorm(0.5, vmin=0, vmax=colours.get_clim()[1]))  # so rare ones show
    add_colour_bar(axes, colours, label, location="bottom", shrink=0.8, pad=0.04)
    if not painter.place:
        return
    places = painter.place(cell["points"].to_numpy())
    recent = np.flatnonzero(choices[0] >= 0)[-RECENT_STEPS:]
    if quantity == "visits" and "label" in cell and len(places) <= MOST_NAMES:
        _name_places(axes, places, cell["label"].to_numpy())
    if quantity == "objective" and recent.size and "location" in cell:
        for name, style in (("maximum_location", BEST), ("location", CHOSEN)):
            axes.plot(*painter.place(cell[name][0].to_numpy()[recent]).T, **style)
    elif quantity == "objective" and recent.size:
        _, best = maximisers(np.array([cell["objective"][0, tick] for tick in recent]))
        axes.plot(*places[best].T, **BEST)
        axes.plot(*places[choices[0, recent]].T, **CHOSEN)


def maps(results: Results) -> Iterator[Topic]:
    traced = results.holding("objective")
    panels = []
    for number in traced:
        title = results.design.labeller(number, results.varied)
        for painter in painters_for(results.read(number, "points")):
            panels += [
                Panel(
                    ", ".join(filter(None, [title, painter.view])),
                    partial(_draw, results, number, painter, quantity),
                    painter.projection,
                    columns=len(QUANTITIES),
                )
                for quantity in QUANTITIES
            ]
    yield Topic(
        "maps",
        "The kernel and the visits",
        "The policy's kernel about the most visited candidate, as last learnt in the first "
        "replication if it learns; the visits of all finished replications; and "
        f"the first one's last objective. Markers show its last {RECENT_STEPS} steps, but not on a "
        "mesh, whose front is the side of that candidate. A graph's vertices are placed near those "
        "with which they are correlated, and its edges are not drawn.",
        panels,
        columns=len(QUANTITIES),
        rows=2,
        inches=(3.6, 3.3),
    )

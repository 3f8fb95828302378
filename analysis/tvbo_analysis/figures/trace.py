"""The objective over space and time, with the maximiser's path and the policy's choices."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..parameters import label_of
from ..results import Results
from .sheet import Panel, Topic, fit
from .style import BEST, CHOSEN, add_colour_bar

MOST_STEPS = 400  # more would be narrower than a marker, and skipping some would alias
MOST_LABELS = 20


def _draw(results: Results, number: int, axes: Axes) -> None:
    axes.set(xlabel="time", ylabel="candidate")
    cell = results.read(number, "objective", "choice", "points", "label")
    if cell.sizes["replication"] == 0:
        return
    run = cell.isel(replication=0, step=slice(MOST_STEPS))
    times = run["step"].to_numpy() * cell.attrs["delta"]
    objective, points = run["objective"].to_numpy(), cell["points"].to_numpy()
    domain = cell.attrs["space_domain"]
    if points.shape[1] == 1 and domain != "graph" and np.isfinite(points).all():
        places = points[:, 0]
        axes.set_ylabel("x" if domain == "cube" else "angle")
    else:
        places = np.arange(len(points))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        if "label" in cell and len(points) <= MOST_LABELS:
            axes.set_yticks(places, [fit(name, 16, 1) for name in cell["label"].to_numpy()], size=7)
    order = np.argsort(places)
    image = axes.pcolormesh(
        times, places[order], objective[:, order].T, shading="nearest", rasterized=True
    )
    add_colour_bar(axes, image, "objective", pad=0.01)
    axes.plot(times, places[objective.argmax(axis=1)], **BEST)
    axes.plot(times, places[run["choice"].to_numpy()], **CHOSEN)


def objectives(results: Results) -> Iterator[Topic]:
    yield Topic(
        "trace",
        "The objective and the choices",
        f"The first finished replication, up to step {MOST_STEPS}. Beyond one dimension, the "
        "candidates are in the order of their numbers.",
        [
            Panel(label_of(results.parameters, cell, results.varied), partial(_draw, results, cell))
            for cell in results.holding("objective")
        ],
        columns=1,
        inches=(10, 3),
    )

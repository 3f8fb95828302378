"""How regret, counts of eigenvalues and information grow under each time kernel."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ..parameters import text_of
from ..results import Results
from .curves import BANDS, draw_mean, with_regret
from .grouping import Series, by_kernel
from .sheet import Panel, Topic
from .style import Style, log_y

SPECTRAL: Style = {"label": "by (7)", "marker": "o", "ms": 7, "fillstyle": "none", "linestyle": ""}


def _longest(results: Results, series: Series) -> int:
    return max(series.cells, key=lambda cell: results.summary["n"][cell])


def _draw_per_step(
    results: Results, series: list[Series], name: str, label: str, axes: Axes
) -> None:
    for one in series:
        draw_mean(axes, results.read(_longest(results, one), name)[name], one.style, per_step=True)
    axes.set(xlabel="step n", ylabel=label, xscale="log")
    log_y(axes)


def _draw_counts(results: Results, series: list[Series], axes: Axes) -> None:
    for one in series:
        draw_mean(axes, results.read(_longest(results, one), "count")["count"], one.style)
    interval = ", ".join(map(text_of, results.parameters["interval"][series[0].cells[0]]))
    axes.set(xlabel="step n", ylabel=f"eigenvalues of K in [{interval}]")


def _draw_information(results: Results, series: list[Series], axes: Axes) -> None:
    for one in series:
        for number in one.cells:
            n = results.summary["n"][number]
            for values in results.read(number, "spectral_information").values():
                if values.notnull().any():
                    axes.plot(n, np.nanmean(values) / n, **SPECTRAL, color=one.style["color"])
    _draw_per_step(results, series, "information", "information / n, in nats", axes)


def classes(results: Results) -> Iterator[Topic]:
    cells = with_regret(results)
    if cells.parameters["kernel_class"].nunique() > 1:
        yield Topic(
            "table1",
            "Regret by class of kernel",
            f"Regret per step levels off where regret is linear, and otherwise falls. {BANDS}",
            [
                Panel(title, partial(_draw_per_step, cells, series, "cumulative_regret", "Rₙ / n"))
                for title, series in by_kernel(cells, along="n")
            ],
        )


def counts_and_information(results: Results) -> Iterator[Topic]:
    cells = results.holding("count")
    yield Topic(
        "counts",
        "Counts and information",
        f"As in the paper's Figure 5. {BANDS}",
        [
            Panel(title, partial(draw, cells, series))
            for title, series in by_kernel(cells, along="n")
            for draw in (_draw_counts, _draw_information)
        ],
        kinds=[SPECTRAL],
    )

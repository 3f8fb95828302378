"""Lays panels out as figures."""

import gc
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from .style import GREY, SETTINGS, VERMILION, Style, finish_ticks, say_pending

T = TypeVar("T")
CHARACTERS_PER_INCH = 12
LEGEND_ROW_INCHES = 0.2


@dataclass(frozen=True)
class Panel:
    """Reads nothing until it is drawn, so that memory follows one cell."""

    title: str
    draw: Callable[[Axes], None]
    projection: str | None = None


@dataclass(frozen=True)
class Topic:
    """A heading of the page, with as many figures as its panels fill."""

    name: str
    """Starts the names of files, so it must not come from the job."""
    title: str
    caption: str
    panels: list[Panel]
    columns: int = 4
    rows: int = 3
    inches: tuple[float, float] = (2.8, 2.5)
    """The least size of a panel."""
    kinds: Sequence[Style] = ()
    """Styles whose meaning is the same in any colour. The legend shows those used, in grey."""

    def sheets(self) -> list[Sequence[Panel]]:
        return batches(self.panels, self.columns * self.rows)


def batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def fit(text: str, width: int, lines: int) -> str:
    """Wraps the user's words, and cuts what would crowd out the plot."""
    printable = "".join(c if c.isprintable() else " " for c in text)
    # A `key = value` stays on one line.
    joined = printable.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}")
    wrapped = textwrap.wrap(joined, width, break_on_hyphens=False)
    return "\n".join(wrapped[:lines]) + "…" * (len(wrapped) > lines)


def _series_of(axes: Axes) -> dict[str, Line2D]:
    """A series is named by its `gid`, since Matplotlib hides a `label` that starts with `_`."""
    return {name: line for line in axes.get_lines() if (name := line.get_gid())}


def _name_entries(legend: Legend, names: Sequence[str]) -> None:
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(fit(name, 40, 1))


def _colours_agree(series: dict[str, Line2D]) -> bool:
    looks = {(s.get_color(), s.get_marker(), s.get_linestyle()) for s in series.values()}
    return len(looks) == len(series)


def _add_panel_legend(axes: Axes) -> float:
    """Under the label of the x axis. Returns its height in inches."""
    series = _series_of(axes)
    if series:
        below: Style = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4.5}
        legend = axes.legend(series.values(), [""] * len(series), fontsize=7, **below)
        _name_entries(legend, list(series))
    return 0.75 * LEGEND_ROW_INCHES * len(series)


def _add_figure_legend(figure: Figure, series: dict[str, Line2D], kinds: Sequence[Style]) -> float:
    """Returns its height in inches."""
    used = {line.get_label() for axes in figure.axes for line in axes.get_lines()}
    entries = list(series.items()) + [
        (kind["label"], Line2D([], [], color=GREY, **kind))
        for kind in kinds
        if kind["label"] in used
    ]
    if not entries:
        return 0
    names, lines = zip(*entries, strict=True)
    widest = min(40, max(map(len, names))) + 8
    rows = math.ceil(len(names) / max(1, figure.get_figwidth() * 15 // widest))
    columns = math.ceil(len(names) / rows)
    _name_entries(figure.legend(lines, [""] * len(names), loc="lower center", ncols=columns), names)
    return LEGEND_ROW_INCHES * (rows + 0.7)


def _compose(topic: Topic, panels: Sequence[Panel], notice: str) -> Figure:
    columns = min(topic.columns, len(panels))
    rows = math.ceil(len(panels) / columns)
    # A few panels may grow, to fill a page's width.
    growth = min(1.7, max(1, 7.5 / (columns * topic.inches[0])))
    width, height = topic.inches[0] * growth, topic.inches[1] * math.sqrt(growth)
    figure = Figure((columns * width, rows * height))
    FigureCanvasAgg(figure)
    grid, plots = figure.add_gridspec(rows, columns), []
    for index, panel in enumerate(panels):
        axes = figure.add_subplot(grid[index], projection=panel.projection)
        panel.draw(axes)
        axes.set_title(fit(panel.title, int(width * CHARACTERS_PER_INCH), 3))
        if axes.has_data():
            finish_ticks(axes)
        else:
            say_pending(axes)
        plots.append(axes)
    if notice:
        figure.suptitle(notice, color=VERMILION, fontweight="bold", fontsize=9)
    series = {name: line for axes in plots for name, line in _series_of(axes).items()}
    if not _colours_agree(series):  # there are more series than colours
        height += max(map(_add_panel_legend, plots))
        series = {}
    below = _add_figure_legend(figure, series, topic.kinds)
    figure.set_figheight(rows * height + below)
    share = below / figure.get_figheight()
    # Laid out once, and not again for each format.
    ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.08, rect=(0, share, 1, 1 - share)).execute(figure)
    return figure


@contextmanager
def drawing(topic: Topic, panels: Sequence[Panel], notice: str) -> Iterator[Figure]:
    """Save the figure within the block, since its ticks take their style only then."""
    gc.collect()  # the last figure is full of cycles, and holds its data until they are found
    # From the defaults, since the user's own settings might send labels through TeX.
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield _compose(topic, panels, notice)

"""Held regret against time, which is fair to cells whose clocks differ."""

from collections.abc import Iterator
from functools import partial

from matplotlib.axes import Axes

from ..measures import HELD
from ..results import Results
from . import landmarks
from .curves import BANDS, draw_mean, with_regret
from .grouping import Group, by_policy, panels_of
from .sheet import Topic
from .style import log_y


def _draw(results: Results, per_time: bool, group: Group, axes: Axes) -> None:
    for one in group.series:
        held = results.read(one.cells[0], "held_regret")["held_regret"]
        draw_mean(axes, held, one.style, per=held["step_time"] if per_time else None)
    landmarks.draw_yardsticks(axes, results, group.cells, summed=not per_time, held=True)
    if per_time:
        axes.set(xlabel="time", ylabel=HELD.label, xscale="log")
        log_y(axes)
    else:
        axes.set(xlabel="time", ylabel="held regret")
        axes.set_ylim(bottom=0)
    landmarks.draw_changes(axes, results, group.cells, in_time=True)


def against_time(results: Results) -> Iterator[Topic]:
    if not results.has_tick:
        return
    cells = with_regret(results).holding("held_regret")
    groups = by_policy(cells)
    for name, title, caption, per_time in [
        ("held", "Held regret", "The regret of the latest choice, summed over all time.", False),
        ("held-rate", HELD.meaning, "The same, divided by the time so far.", True),
    ]:
        yield Topic(
            name,
            title,
            f"{caption} {BANDS}{landmarks.remarks(cells)}",
            panels_of(groups, partial(_draw, cells, per_time)),
            kinds=landmarks.KINDS,
        )

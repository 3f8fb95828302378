"""Each policy against its baseline, on the same objectives."""

from collections.abc import Iterator, Sequence
from functools import partial

from matplotlib.axes import Axes

from ..parameters import label_of
from ..results import Results
from .curves import BARS, STANDARD_ERRORS
from .sheet import Panel, Topic, batches, fit
from .style import BLUE, GREY

ROWS_IN_A_PANEL = 10


def _draw(whole: Results, baseline: int, cells: Sequence[int], axes: Axes) -> None:
    parameters, rows = whole.parameters, whole.summary.loc[list(cells)]
    keys = [
        key for key in whole.varied if parameters[key][[baseline, *cells]].nunique(dropna=False) > 1
    ]
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.errorbar(
        rows["regret_difference"],
        range(len(cells)),
        xerr=STANDARD_ERRORS * rows["regret_difference_se"].fillna(0),
        fmt="o",
        color=BLUE,
    )
    labels = [fit(label_of(parameters, cell, keys), 34, 2) for cell in cells]
    axes.set_yticks(range(len(cells)), labels, fontsize=8)
    axes.locator_params(axis="x", nbins=5)
    axes.set(xlabel="Rₙ / n, less the baseline's", ylim=(len(cells) - 0.5, -0.5))


def differences(results: Results) -> Iterator[Topic]:
    if "regret_difference" not in results.summary:
        return
    whole = results.whole  # a selection may leave the baseline out
    paired = results.summary.dropna(subset="regret_difference")
    panels, most = [], 0
    for baseline in paired["baseline_cell"].unique():
        title = f"against {label_of(whole.parameters, baseline, whole.varied)}"
        for cells in batches(
            list(paired.index[paired["baseline_cell"] == baseline]), ROWS_IN_A_PANEL
        ):
            panels.append(Panel(title, partial(_draw, whole, baseline, cells)))
            most = max(most, len(cells))
    yield Topic(
        "pairs",
        "Policies in pairs",
        f"Both policies face the same objectives and noise; left of 0 beats the baseline. {BARS}",
        panels,
        columns=2,
        rows=16 // (2 + most // 2),
        inches=(5.4, 1.1 + 0.27 * most),
    )

"""Each finder looks at a file and offers what it can draw."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ..captions import conditions
from ..failures import comparable, failure_notice
from ..results import Results
from ..tuning import at_best_values
from . import average, growth, held, pairs, progress, regret, spectra, surfaces, sweeps, trace
from .sheet import Topic

Finder = Callable[[Results], Iterator[Topic]]

# These topics set policies side by side. So does `pairs`, but it draws the differences that the
# program has stored, which follow the same rule about failures.
COMPARING = {"held", "table1", "average", "regret", "sweep", "learned", "kept", "custom", "counts"}
# These would have a curve for every value of every sweep.
ALONG_THE_RUN = COMPARING - {"sweep"}
AT_BEST = (
    "A policy with a sweep is shown at the values that did best on these same replications, which "
    "flatters it."
)


def finders(bounds: bool, picked: Results) -> dict[str, Finder]:
    """In the page's order, by how the names of their topics start."""
    return {
        "held": held.against_time,
        "table1": growth.classes,
        "average": average.curves,
        "regret": partial(regret.curves, bounds=bounds),
        "sweep": partial(sweeps.sweeps, picked=picked),
        "pairs": pairs.differences,
        "learned": progress.learned,
        "kept": progress.kept,
        "custom": progress.custom,
        "spectra": spectra.products,
        "uneven-spectra": spectra.on_uneven_steps,
        "time-spectra": spectra.time_spectra,
        "counts": growth.counts_and_information,
        "trace": trace.objectives,
        "maps": surfaces.maps,
    }


def topics(
    results: Results, bounds: bool = True, name: str = "", *, at_best: bool = False
) -> list[Topic]:
    """All that the file has something for, or only the one with this name.

    With `at_best`, each of several policies has one curve along the run.
    """
    narrowed = comparable(results)
    picked = at_best_values(narrowed) if at_best else narrowed
    notice, told = failure_notice(narrowed), conditions(results)
    found = []
    for start, find in finders(bounds, picked).items():
        if name and not name.startswith(start):
            continue
        cells = picked if start in ALONG_THE_RUN else narrowed if start in COMPARING else results
        remark = f" {AT_BEST}" * (len(cells) < len(results))
        found += [
            replace(topic, notice=notice, caption=f"{topic.caption}{remark} {told}")
            if start in {*COMPARING, "pairs"}
            else topic
            for topic in find(cells)
            if topic.panels and name in ("", topic.name)
        ]
    return found

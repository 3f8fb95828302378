"""Each finder looks at a file and offers what it can draw."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ..failures import comparable, failure_notice
from ..results import Results
from . import average, growth, held, pairs, progress, regret, spectra, surfaces, sweeps, trace
from .sheet import Topic

Finder = Callable[[Results], Iterator[Topic]]

# These topics set policies side by side. So does `pairs`, but it draws the differences that the
# program has stored, which follow the same rule about failures.
COMPARING = {"held", "table1", "average", "regret", "sweep", "learned", "kept", "custom", "counts"}


def finders(bounds: bool = True) -> dict[str, Finder]:
    """In the page's order, by how the names of their topics start."""
    return {
        "held": held.against_time,
        "table1": growth.classes,
        "average": average.curves,
        "regret": partial(regret.curves, bounds=bounds),
        "sweep": sweeps.sweeps,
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


def topics(results: Results, bounds: bool = True, name: str = "") -> list[Topic]:
    """All that the file has something for, or only the one with this name."""
    narrowed = comparable(results)
    notice = failure_notice(narrowed)
    return [
        replace(topic, notice=notice) if start in {*COMPARING, "pairs"} else topic
        for start, find in finders(bounds).items()
        if not name or name.startswith(start)
        for topic in find(narrowed if start in COMPARING else results)
        if topic.panels and name in ("", topic.name)
    ]

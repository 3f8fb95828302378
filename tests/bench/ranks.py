"""Sharing out the work."""

import re
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
from studies import CLASSES, Shape
from timing import heading, row, seconds_and_megabytes, seconds_of

from support.runner import ROOT, command, launch

TABLE1 = ROOT / "jobs/table1.cfg"


def ranks_fed(task: float, cost: float) -> int:
    """The most ranks that work 90% of the time, when each waits its turn at one coordinator and all
    times are exponential: the machine-repair model, by Erlang's recursion."""
    idle, ranks = 1.0, 0
    while True:
        idle = task * idle / ((ranks + 1) * cost + task * idle)
        if (1 - idle) * task / cost / (ranks + 1) < 0.9:
            return ranks
        ranks += 1


def two_ranks(folder: Path) -> None:
    alone = seconds_of(folder, TABLE1, ranks=1)
    started = time.perf_counter()
    said = launch(folder, TABLE1, "--overwrite", ranks=2).stderr
    together = time.perf_counter() - started
    heading("Job", "1 rank, s", "2 ranks, s", "Ratio")
    row("table1.cfg", f"{alone:.1f}", f"{together:.1f}", f"{alone / together:.2f}")

    tasks, microseconds = map(float, re.findall(r"(\d+) tasks, at (\d+) µs", said)[0])
    task = 2 * together / tasks
    heading("Tasks", "A task, ms", "The coordinator's part, µs", "Ranks at 90%, by the model")
    row(
        f"{tasks:.0f}",
        f"{1e3 * task:.0f}",
        f"{microseconds:.0f}",
        ranks_fed(task, microseconds / 1e6),
    )


def overhead(folder: Path) -> None:
    heading("Replications of n = 50", "Ranks", "Seconds", "Outside replications", "Peak MB a rank")
    for replications, ranks in ((10_000, 2), (100_000, 2), (100_000, None)):
        seconds, megabytes = seconds_and_megabytes(
            folder, Shape(CLASSES["cosines"], 50, replications).job(), ranks=ranks
        )
        with h5py.File(folder / "job.h5") as results:
            # Rank 0 coordinates from inside its replications; the median leaves that time out.
            computing = replications * np.median(results["cells/0000/seconds"])
        share = 1 - computing / (seconds * (ranks or 1))
        row(f"{replications:,}", ranks or 1, f"{seconds:.1f}", f"{share:.0%}", f"{megabytes:.0f}")

    heading("Cells", "Seconds to the first replication", "Seconds in all")
    scales = ", ".join(f"{1 + i / 100:g}" for i in range(2000))
    (folder / "job.cfg").write_text(Shape(CLASSES["RBF"], 200, 1).job())
    started = time.perf_counter()
    launched = command("job.cfg", "--overwrite", f"--set=time.lengthscale={scales}", ranks=2)
    with subprocess.Popen(
        launched, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as run:
        (ready,) = (time.perf_counter() for line in run.stderr if line.startswith(b"starting"))
    row("2,000", f"{ready - started:.1f}", f"{time.perf_counter() - started:.1f}")

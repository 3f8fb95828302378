"""Timing the program as a whole process, and printing tables."""

import subprocess
import time
from pathlib import Path

from support.runner import command, study


def row(*entries: object) -> None:
    print("|", " | ".join(map(str, entries)), "|", flush=True)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def seconds_of(folder: Path, job: str | Path, *options: str, ranks: int | None = None) -> float:
    started = time.perf_counter()
    study(folder, job, *options, ranks=ranks).close()
    return time.perf_counter() - started


def seconds_and_megabytes(
    folder: Path, job: str, *options: str, ranks: int | None = None
) -> tuple[float, float]:
    """Of the whole run, which writes job.h5, and at the peak of its largest process."""
    (folder / "job.cfg").write_text(job)
    launched = command("job.cfg", "--quiet", "--overwrite", *options, ranks=ranks)
    report = subprocess.run(
        ["time", "-f", "%e %M", *launched], cwd=folder, capture_output=True, text=True, check=True
    )
    seconds, kibibytes = map(float, report.stderr.split()[-2:])
    return seconds, kibibytes * 1024 / 1e6

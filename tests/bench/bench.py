"""Times tvbo_mc, as a whole process, and prints the tables of docs/performance.md."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import peer

from support import textbook
from support.runner import ROOT, cells, job_text, study

CLASSES: dict[str, dict[str, object]] = {
    "broadband": {"kernel": "rbf", "lengthscale": 1},
    "band-limited": {"kernel": "sinc2", "bandwidth": 1},
    "almost-periodic": {"kernel": "periodic", "period": np.sqrt(7), "lengthscale": 1},
    "low-rank": {"kernel": "cosines", "frequencies": "0, 0.37, 0.91", "weights": "0.2, 0.5, 0.3"},
}
REPLICATIONS = 32


def job_for(kernel_class: str, n: int, replications: int) -> str:
    return job_text(
        study={"n": n, "delta": 0.1, "replications": replications},
        time=CLASSES[kernel_class],
        policy={"beta": 2},
    )


def row(*entries: object) -> None:
    print("|", " | ".join(map(str, entries)), "|", flush=True)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def against_numpy(folder: Path) -> None:
    heading("Class", "NumPy, s", "tvbo_mc, ms", "Ratio")
    for name in CLASSES:
        started = time.perf_counter()
        results = study(folder, job_for(name, 2000, REPLICATIONS))
        ours = (time.perf_counter() - started) / REPLICATIONS
        keys = dict(cells(results)[0].attrs)
        theirs = peer.replicate(
            textbook.space_covariance(keys, np.linspace(0, 1, keys["space_points"])[:, None]),
            textbook.time_covariance(keys),
            keys["noise_variance"],
            keys["policy_beta"],
        )
        row(name, f"{theirs:.1f}", f"{1e3 * ours:.1f}", f"{theirs / ours:.0f}")
    print(f"\nOpenBLAS kernel: {results.attrs['blas_kernel']}")


def growth_with_n(folder: Path) -> None:
    lengths = [2_000, 20_000, 200_000, 1_000_000]
    heading("µs a step", *(f"n = {n:,}" for n in lengths))
    for name in CLASSES:
        timings = []
        for n in lengths:
            results = study(folder, job_for(name, n, max(1, 40_000 // n)))
            timings.append(f"{1e6 * np.median(cells(results)[0]['seconds']) / n:.1f}")
        row(name, *timings)


def two_ranks(folder: Path) -> None:
    seconds = []
    for ranks in (1, 2):
        started = time.perf_counter()
        study(folder, ROOT / "jobs/table1.cfg", ranks=ranks)
        seconds.append(time.perf_counter() - started)
    heading("Job", "1 rank, s", "2 ranks, s", "Ratio")
    row("table1.cfg", f"{seconds[0]:.1f}", f"{seconds[1]:.1f}", f"{seconds[0] / seconds[1]:.2f}")


def main() -> None:
    parts = {"numpy": against_numpy, "growth": growth_with_n, "ranks": two_ranks}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        for name, part in parts.items():
            if only in (None, name):
                part(Path(folder))


if __name__ == "__main__":
    main()

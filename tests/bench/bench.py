"""Times tvbo_mc, as a whole process, and prints the tables of docs/performance.md."""

import argparse
import functools
import subprocess
import tempfile
import time
import timeit
from pathlib import Path

import geometry
import h5py
import numpy as np
import peer
from scipy import linalg
from timing import heading, row, seconds_and_megabytes, seconds_of

from support import textbook
from support.runner import ROOT, cells, command, job_text, study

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


def eigenvalues(folder: Path) -> None:
    """The time that a measure adds to the whole process, for each matrix."""
    heading("Matrix", "Method", "eigvalsh, s", "tvbo_mc, s", "Ratio")
    cases = [(name, "spectrum", "time_spectrum") for name in CLASSES]
    for name, measure, without in [*cases, ("band-limited", "time_spectrum", "none")]:
        results = study(
            folder,
            job_for(name, 4000, 1),
            f"--set=study.measure={measure}",
            "--set=study.trace=full",
        )
        (cell,) = cells(results)
        whole = measure == "spectrum"
        matrix = (
            textbook.kernel_matrix(cell, 0)
            if whole
            else linalg.toeplitz(cell["time_covariance"][:])
        )
        theirs = min(
            timeit.repeat(functools.partial(np.linalg.eigvalsh, matrix), number=1, repeat=2)
        )

        method = cell["eigenvalues" if whole else "time_eigenvalues"].attrs["method"]
        count = 16 if method == "gram" else 1
        job = job_for(name, 4000, count)
        more, less = (
            min(seconds_of(folder, job, f"--set=study.measure={m}") for _ in range(3))
            for m in (measure, without)
        )
        ours = (more - less) / count
        row(
            f"{'K' if whole else 'K_T'}, {name}",
            method,
            f"{theirs:.2f}",
            f"{ours:.3f}",
            f"{theirs / ours:.2f}",
        )


def scalapack(folder: Path) -> None:
    heading("Ranks", "Seconds", "Peak MB a rank")
    job = job_for("band-limited", 6000, 1) + "[space]\npoints = 16\n"
    options = ["--set=study.measure=spectrum", "--set=study.eigensolver=scalapack"]
    for ranks in (1, 2):
        seconds, megabytes = seconds_and_megabytes(folder, job, *options, ranks=ranks)
        row(ranks, f"{seconds:.1f}", f"{megabytes:.0f}")


def overhead(folder: Path) -> None:
    heading("Replications of n = 50", "Ranks", "Seconds", "Outside replications", "Peak MB a rank")
    for replications, ranks in ((10_000, 2), (100_000, 2), (100_000, None)):
        seconds, megabytes = seconds_and_megabytes(
            folder, job_for("low-rank", 50, replications), ranks=ranks
        )
        with h5py.File(folder / "job.h5") as results:
            # Rank 0 coordinates from inside its replications; the median leaves that time out.
            computing = replications * np.median(results["cells/0000/seconds"])
        share = 1 - computing / (seconds * (ranks or 1))
        row(f"{replications:,}", ranks or 1, f"{seconds:.1f}", f"{share:.0%}", f"{megabytes:.0f}")

    heading("Cells", "Seconds to the first replication", "Seconds in all")
    scales = ", ".join(f"{1 + i / 100:g}" for i in range(2000))
    (folder / "job.cfg").write_text(job_for("broadband", 200, 1))
    started = time.perf_counter()
    launched = command("job.cfg", "--overwrite", f"--set=time.lengthscale={scales}", ranks=2)
    with subprocess.Popen(
        launched, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as run:
        (ready,) = (time.perf_counter() for line in run.stderr if line.startswith(b"starting"))
    row("2,000", f"{ready - started:.1f}", f"{time.perf_counter() - started:.1f}")


def main() -> None:
    parts = {
        "numpy": against_numpy,
        "growth": growth_with_n,
        "ranks": two_ranks,
        "eigenvalues": eigenvalues,
        "scalapack": scalapack,
        "overhead": overhead,
        "manifolds": geometry.manifolds,
        "meshes": geometry.meshes,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        for name, part in parts.items():
            if only in (None, name):
                part(Path(folder))


if __name__ == "__main__":
    main()

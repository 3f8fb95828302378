"""Eigenvalues, beside NumPy and across ranks."""

import functools
import timeit
from pathlib import Path

import numpy as np
from scipy import linalg
from studies import CLASSES, Shape
from timing import heading, row, seconds_and_megabytes, seconds_of

from support import textbook
from support.runner import cells, study


def eigenvalues(folder: Path) -> None:
    """The time that a measure adds to the whole process, for each matrix."""
    heading("Matrix", "Method", "eigvalsh, s", "tvbo_mc, s", "Ratio")
    cases = [(name, "spectrum", "time_spectrum") for name in CLASSES]
    for name, measure, without in [*cases, ("sinc²", "time_spectrum", "none")]:
        results = study(
            folder,
            Shape(CLASSES[name], 4000, 1).job(),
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
        job = Shape(CLASSES[name], 4000, count).job()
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
    job = Shape(CLASSES["sinc²"], 6000, 1, {"points": 16}).job()
    options = ["--set=study.measure=spectrum", "--set=study.eigensolver=scalapack"]
    for ranks in (1, 2):
        seconds, megabytes = seconds_and_megabytes(folder, job, *options, ranks=ranks)
        row(ranks, f"{seconds:.1f}", f"{megabytes:.0f}")

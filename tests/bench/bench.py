"""Times tvbo_mc, as a whole process, and prints the tables of docs/performance.md."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import drawn
import geometry
import ranks
import regret
import report
import spectra

from support.runner import BUILD


def hot_loops(_: Path) -> None:
    subprocess.run([BUILD / "tests/bench/loops"], check=True)


def with_botorch(folder: Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "botorch"], check=True)
    regret.against_botorch(folder)


def main() -> None:
    parts: dict[str, Callable[[Path], None]] = {
        "targets": regret.targets,
        "breadth": regret.kernels_and_domains,
        "policies": regret.policies_and_measures,
        "library": regret.library,
        "growth": regret.growth_with_n,
        "drawn": lambda folder: drawn.drawn_shapes(folder, options.seed, options.shapes),
        "loops": hot_loops,
        "ranks": ranks.two_ranks,
        "overhead": ranks.overhead,
        "eigenvalues": spectra.eigenvalues,
        "scalapack": spectra.scalapack,
        "manifolds": geometry.manifolds,
        "meshes": geometry.meshes,
        "report": report.reports,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} and botorch")
    parser.add_argument("--seed", type=int, default=1, help="for the drawn shapes")
    parser.add_argument("--shapes", type=int, default=24, help="how many to draw")
    options = parser.parse_args()
    for name in options.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            {**parts, "botorch": with_botorch}[name](Path(folder))


if __name__ == "__main__":
    main()

"""Replications: beside the peers, and over kernels, domains, policies, measures and interfaces."""

import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import peers
from studies import CLASSES, EXPONENTIAL, Keys, Shape
from timing import heading, row, seconds_and_megabytes

from support.runner import BUILD, ROOT, cells

GRID: Keys = {"dimension": 2, "points": 2500}
ROUGH: Keys = {"dimension": 5, "points": 2048, "kernel": "matern", "nu": 2.5}
SHAPES = ROOT / "configs/shapes"


def against_peer(folder: Path, title: str, shape: Shape, *more: object) -> None:
    name, theirs = shape.fastest_peer(folder)
    ours = shape.seconds(folder)
    timings = f"{1e3 * theirs:.4g}", f"{1e3 * ours:.3g}", f"{theirs / ours:.1f}"
    row(title, shape.replications, name, *timings, *more)


def targets(folder: Path) -> None:
    heading("Study", "Replications", "Peer", "Peer, ms", "tvbo_mc, ms", "Ratio", "Target")
    for (name, kernel), target in zip(CLASSES.items(), (2000, 400, 800, 3000), strict=True):
        against_peer(folder, f"256 points, n = 2000, {name}", Shape(kernel, 2000, 256), target)
    against_peer(folder, "256 points, n = 2000, Matérn 1/2", Shape(EXPONENTIAL, 2000, 256), 5)
    against_peer(folder, "50 × 50, n = 400, Matérn 1/2", Shape(EXPONENTIAL, 400, 64, GRID), 2)
    for title, n, replications, space, target in [
        ("50 × 50", 400, 64, GRID, 10),
        ("dimension 5", 500, 32, ROUGH, 4),
        ("256 points", 100, 4000, {}, 10),
    ]:
        for name, kernel in CLASSES.items():
            shape = Shape(kernel, n, replications, space)
            against_peer(folder, f"{title}, n = {n}, {name}", shape, target)


def against_botorch(folder: Path) -> None:
    heading("Study", "BoTorch, ms", "tvbo_mc, ms", "Ratio")
    shape = Shape(CLASSES["RBF"], 400, 256)
    theirs, ours = peers.botorch(shape.problem(folder), [0.2, 10]), shape.seconds(folder)
    row(
        "256 points, n = 400, RBF",
        f"{1e3 * theirs:.0f}",
        f"{1e3 * ours:.2f}",
        f"{theirs / ours:.0f}",
    )


def kernels_and_domains(folder: Path) -> None:
    heading("Time kernel or domain", "n", "Peer", "Ratio", "n", "Peer", "Ratio")
    times: dict[str, Keys] = {
        "matern, ν = 0.8": {"kernel": "matern", "nu": 0.8, "lengthscale": 1},
        "rational_quadratic": {"kernel": "rational_quadratic", "alpha": 1, "lengthscale": 1},
        "markov": {"kernel": "markov", "epsilon": 0.01},
        "sinc": {"kernel": "sinc", "bandwidth": 1},
        "constant": {"kernel": "constant"},
        "sum": {"kernel": "sum", "terms": "periodic, rbf"},
        "product": {"kernel": "product", "terms": "periodic, rbf"},
    }
    spaces: dict[str, Keys] = {
        "circle": {"lengthscale": 1},
        "torus": {"lengthscale": 1},
        "sphere": {"lengthscale": 0.5},
        "so": {"matrix_size": 3, "lengthscale": 1},
        "su": {"matrix_size": 3, "lengthscale": 1.2},
        "stiefel": {"matrix_size": 4, "columns": 2, "lengthscale": 1},
        "graph": {"file": SHAPES / "town.csv", "lengthscale": 3},
        "mesh": {"file": SHAPES / "ring.obj", "lengthscale": 0.5},
    }
    studies = [(name, kernel, {}) for name, kernel in times.items()]
    studies += [(name, CLASSES["sinc²"], {"domain": name, **keys}) for name, keys in spaces.items()]
    for title, kernel, space in studies:
        entries: list[object] = []
        for shape in (Shape(kernel, 100, 500, space), Shape(kernel, 800, 32, space)):
            name, theirs = shape.fastest_peer(folder)
            entries += [shape.n, name, f"{theirs / shape.seconds(folder):.1f}"]
        row(title, *entries)


def policies_and_measures(folder: Path) -> None:
    heading("Time, against `ucb`", *CLASSES)
    plugin = folder / "improvement.so"
    source, headers = ROOT / "examples/improvement.c", ROOT / "include"
    subprocess.run(
        ["cc", "-O2", "-shared", "-fPIC", "-I", headers, source, "-o", plugin], check=True
    )
    policies: dict[str, Keys] = {
        "ei": {"acquisition": "ei"},
        "ei, observed": {"acquisition": "ei", "incumbent": "observed"},
        **{name: {"acquisition": name} for name in ("greedy", "thompson", "random")},
        "plugin": {"acquisition": "plugin", "plugin": plugin, "parameters": 0.1},
        **{rule: {"beta": 2, "forget": rule, "memory": 68} for rule in ("window", "reset")},
        "trigger": {"beta": 2, "forget": "trigger"},
    }
    shapes = [Shape(kernel, 2000, 64) for kernel in CLASSES.values()]
    plain = np.array([shape.seconds(folder) for shape in shapes])

    def ratios(title: str, seconds: list[float]) -> None:
        row(title, *(f"{ratio:.2f}" for ratio in seconds / plain))

    for name, policy in policies.items():
        ratios(
            name, [Shape(s.time, s.n, s.replications, {}, policy).seconds(folder) for s in shapes]
        )
    for key, value in (("measure", "count"), ("measure", "paper_bound"), ("trace", "yes")):
        ratios(f"{key} = {value}", [shape.seconds(folder, **{key: value}) for shape in shapes])


def library(folder: Path) -> None:
    heading("256 replications of RBF time", "ms each")
    program, source = folder / "replicate", ROOT / "examples/replicate.c"
    linking = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-ltvbo"]
    subprocess.run(
        ["cc", "-O2", "-I", ROOT / "include", source, *linking, "-o", program], check=True
    )
    row("tvbo_mc", f"{1e3 * Shape(CLASSES['RBF'], 2000, 256).seconds(folder):.2f}")
    started = time.perf_counter()
    subprocess.run([program, "256"], stdout=subprocess.DEVNULL, check=True)
    row("libtvbo", f"{1e3 * (time.perf_counter() - started) / 256:.2f}")


def growth_with_n(folder: Path) -> None:
    heading(
        "µs a step", "n = 2,000", "n = 50,000", "n = 10⁶", "Growth", "n = 10⁶: seconds", "Peak MB"
    )
    for name, kernel in CLASSES.items():
        steps = []
        for n in (2_000, 50_000, 1_000_000):
            job = Shape(kernel, n, max(1, 100_000 // n)).job()
            seconds, megabytes = seconds_and_megabytes(folder, job)
            with h5py.File(folder / "job.h5") as results:
                steps.append(1e6 * np.median(cells(results)[0]["seconds"]) / n)
        growth = f"{steps[-1] / steps[0]:.1f}"
        row(name, *(f"{step:.1f}" for step in steps), growth, f"{seconds:.1f}", f"{megabytes:.0f}")

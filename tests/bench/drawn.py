"""Shapes drawn from a seed, so that what is timed was not tuned for."""

import re
from pathlib import Path

import h5py
import numpy as np
from studies import Keys, Shape
from timing import heading, row, seconds_and_megabytes

from support.runner import ROOT, launch

UNITS = {"s": 1, "min": 60, "h": 3600}


def draw_shape(rng: np.random.Generator) -> Shape:
    def between(low: float, high: float) -> float:
        return float(f"{np.exp(rng.uniform(np.log(low), np.log(high))):.2g}")

    points = int(between(30, 2500))
    smoothness = [{}, {}, {"kernel": "matern", "nu": rng.choice([1.5, 2.5])}][rng.integers(3)]
    dimension = int(rng.choice([1, 2, 3, 6]))
    cube = {
        "dimension": dimension,
        "layout": "sobol",
        "lengthscale": between(0.1, 0.5) * dimension**0.5,
    }
    spaces: list[Keys] = [
        {**cube, "points": points},
        {**cube, "points": points},
        {"domain": "sphere", "points": points, "lengthscale": between(0.3, 1.5)},
        {"domain": "torus", "layout": "sobol", "points": points, "lengthscale": between(0.7, 2)},
        {"domain": "so", "matrix_size": 3, "points": points, "lengthscale": between(0.6, 1.5)},
        {"domain": "graph", "file": ROOT / "configs/shapes/town.csv", "lengthscale": between(2, 9)},
    ]
    times: list[Keys] = [
        {"kernel": "rbf", "lengthscale": between(0.3, 30)},
        {
            "kernel": "matern",
            "nu": rng.choice([0.5, 0.8, 1.5, 2.5]),
            "lengthscale": between(0.3, 30),
        },
        {"kernel": "rational_quadratic", "alpha": between(0.5, 5), "lengthscale": between(0.3, 10)},
        {"kernel": "markov", "epsilon": between(1e-3, 0.3)},
        {"kernel": rng.choice(["sinc", "sinc2"]), "bandwidth": between(0.1, 2)},
        {"kernel": "periodic", "period": between(1, 20) * 2**0.5, "lengthscale": between(0.5, 2)},
        {"kernel": "cosines", "frequencies": f"0, {between(0.05, 1)}, {between(1.1, 2)}"},
        {"kernel": rng.choice(["sum", "product"]), "terms": "cosines, rbf"},
    ]
    space = {**spaces[rng.integers(len(spaces))], **smoothness}
    n = int(between(50, (6e11 / points) ** (1 / 3)))  # NumPy takes a few seconds at most
    return Shape(times[rng.integers(len(times))], n, max(32, 40_000 // n), space)


def forecast(folder: Path, job: str) -> tuple[float, float]:
    """The seconds and megabytes that --check gives."""
    (folder / "job.cfg").write_text(job)
    _, cell, total, _ = launch(folder, "job.cfg", "--check").stdout.splitlines()
    duration = re.findall(r"([\d.]+) (s|min|h)\b", total.split(" of one core")[0])
    return sum(float(count) * UNITS[unit] for count, unit in duration), float(cell.split()[-3])


def engines(folder: Path, shape: Shape) -> dict[str, float]:
    """The median seconds of a replication, on each engine that could be the better."""
    timings = {}
    forecasts = {}
    for engine in ("dense", "recursive"):
        (folder / "job.cfg").write_text(shape.job(engine=engine))
        if launch(folder, "job.cfg", "--check").returncode == 0:
            forecasts[engine] = forecast(folder, shape.job(engine=engine, replications=1000))[0]
    for engine, seconds in forecasts.items():
        if seconds < 10 * min(forecasts.values()):
            seconds_and_megabytes(folder, shape.job(engine=engine, replications=8))
            with h5py.File(folder / "job.h5") as results:
                timings[engine] = float(np.median(results["cells/0000/seconds"]))
    return timings


def drawn_shapes(folder: Path, seed: int, count: int) -> None:
    titles = "Ratio", "Engine", "`auto` / best", "Time, forecast / real", "Memory, likewise"
    heading("Space", "M", "Time", "n", "Peer", *titles)
    rng, table = np.random.default_rng(seed), []
    for _ in range(count):
        shape = draw_shape(rng)
        peer, theirs = shape.fastest_peer(folder)
        seconds, megabytes = seconds_and_megabytes(folder, shape.job())
        with h5py.File(folder / "job.h5") as results:
            keys = dict(results["cells/0000"].attrs)
            engine = results["cells/0000/engine_used"].asstr()[()]
        timings, expected = engines(folder, shape), forecast(folder, shape.job())
        table.append(
            [
                theirs * shape.replications / seconds,
                timings[engine] / min(timings.values()),
                expected[0] / seconds,
                expected[1] / megabytes,
            ]
        )
        space = f"{keys['space_domain']} {keys.get('space_dimension', '')} {keys['space_kernel']}"
        ratio, *rest = (f"{value:.2f}" for value in table[-1])
        row(space, keys["space_points"], keys["time_kernel"], shape.n, peer, ratio, engine, *rest)
    for title, pick in (("least", np.min), ("median", np.median), ("most", np.max)):
        ratio, *rest = (f"{value:.2f}" for value in pick(table, axis=0))
        row(title, "", "", "", "", ratio, "", *rest)

"""A study of one cell, timed in tvbo_mc and in its peers."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import peers
from timing import seconds_of

from support.runner import cells, job_text, study

Keys = dict[str, object]

CLASSES: dict[str, Keys] = {
    "RBF": {"kernel": "rbf", "lengthscale": 1},
    "sinc²": {"kernel": "sinc2", "bandwidth": 1},
    "periodic": {"kernel": "periodic", "period": np.sqrt(7), "lengthscale": 1},
    "cosines": {"kernel": "cosines", "frequencies": "0, 0.37, 0.91", "weights": "0.2, 0.5, 0.3"},
}
EXPONENTIAL: Keys = {"kernel": "matern", "nu": 0.5, "lengthscale": 1}
TERMS = {f"time_{keys['kernel']}": {**keys, "run": "no"} for keys in CLASSES.values()}


@dataclass
class Shape:
    time: Keys
    n: int
    replications: int
    space: Keys = field(default_factory=dict)
    policy: Keys = field(default_factory=lambda: {"beta": peers.BETA})

    def job(self, **more: object) -> str:
        run = {"n": self.n, "delta": 0.1, "replications": self.replications, **more}
        return job_text(study=run, space=self.space, time=self.time, policy=self.policy, **TERMS)

    def seconds(self, folder: Path, **more: object) -> float:
        """For each replication, of the whole process."""
        return seconds_of(folder, self.job(**more)) / self.replications

    def problem(self, folder: Path) -> peers.Problem:
        """The peers get tvbo_mc's own kernels and objective."""
        with study(folder, self.job(replications=1, trace="full")) as results:
            (cell,) = cells(results)
            noise = np.random.default_rng(1).normal(0, np.sqrt(peers.NOISE), (self.n, 1))
            names = "points", "space_covariance", "time_covariance"
            problem = peers.Problem(
                *(cell[name][:] for name in names), cell["objective"][0] + noise
            )
        return problem

    def fastest_peer(self, folder: Path) -> tuple[str, float]:
        problem = self.problem(folder)
        exponential = self.time["kernel"] == "markov" or self.time.get("nu") == 0.5
        entrants = {"numpy": peers.careful} | ({"kalman": peers.kalman} if exponential else {})
        if exponential and self.n > 1000:
            del entrants["numpy"]
        timings = {name: peer(problem) for name, peer in entrants.items()}
        name = min(timings, key=timings.__getitem__)
        repeats = [entrants[name](problem) for _ in range(4 * (timings[name] < 0.5))]
        return name, float(np.median([timings[name], *repeats]))

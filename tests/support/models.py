"""Random jobs of one fully traced cell, over a wide range of every key."""

import numpy as np

from support.runner import job_text

Keys = dict[str, object]


class Dice:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def between(self, low: float, high: float) -> float:
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def radial(self, shortest: float, longest: float) -> Keys:
        shape = self.pick(
            {"kernel": "rbf"},
            {"kernel": "matern", "nu": self.between(0.2, 20)},
            {"kernel": "matern", "nu": self.pick(0.5, 1.5, 2.5, 3.5) + self.pick(0, 0, 1e-3)},
            {"kernel": "rational_quadratic", "alpha": self.between(0.2, 20)},
        )
        return {**shape, "lengthscale": self.between(shortest, longest)}

    def simple_time(self) -> Keys:
        between = self.between
        return self.pick(
            self.radial(0.3, 3000),
            self.radial(3, 100),
            {"kernel": "markov", "epsilon": between(1e-6, 1)},
            {"kernel": "sinc", "bandwidth": between(1e-3, 1)},
            {"kernel": "sinc2", "bandwidth": between(1e-3, 1)},
            {"kernel": "periodic", "period": between(1, 1000), "lengthscale": between(0.3, 5)},
            {"kernel": "cosines", "frequencies": ", ".join(str(between(1e-3, 1)) for _ in "abc")},
            {"kernel": "constant"},
        )

    def time_sections(self) -> dict[str, Keys]:
        if self.rng.random() < 0.75:
            return {"time": self.simple_time()}
        mixture = self.pick(
            {"kernel": "sum", "share": self.between(1e-3, 1)}, {"kernel": "product"}
        )
        terms = {f"time_{name}": {**self.simple_time(), "run": "no"} for name in "ab"}
        return {"time": {**mixture, "terms": "a, b"}, **terms}

    def cube(self) -> Keys:
        dimension = self.pick(1, 1, 2, 3)
        if self.rng.random() < 0.3:
            keys = {**self.radial(0.1, 3), "points": int(self.between(1, 20))}
        else:
            lengthscale = self.between(0.2, 3) * dimension
            keys = {"lengthscale": lengthscale, "points": int(self.between(1, 100))}
        return {"dimension": dimension, "layout": "sobol", **keys}

    def acquisition(self) -> Keys:
        return self.pick(
            {"beta": "theory"},
            {"beta": self.between(0.01, 10)},
            {"acquisition": "ei", "incumbent": self.pick("mean", "observed")},
            *({"acquisition": name} for name in ("thompson", "greedy", "random")),
        )

    def study(self, seed: int, most_steps: int) -> Keys:
        return {
            "n": int(self.between(most_steps / 10, most_steps)),
            "noise_variance": self.pick(1, 1e-2, 1e-3, 1e-4, 1e-4, 1e-5, 1e-6, 1e-8, 0),
            "replications": 1,
            "seed": seed,
            "trace": "full",
        }

    def sections(self, seed: int, most_steps: int) -> dict[str, Keys]:
        study, policy = self.study(seed, most_steps), self.acquisition()
        return {"study": study, "space": self.cube(), **self.time_sections(), "policy": policy}


def random_job(seed: int, most_steps: int) -> str:
    """Any time kernel and acquisition, on the cube, with a step at every tick and no forgetting."""
    return job_text(**Dice(seed).sections(seed, most_steps))

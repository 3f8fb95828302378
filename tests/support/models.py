"""Random jobs of one fully traced cell, over a wide range of every key."""

import numpy as np

from support.runner import job_text


def random_job(seed: int, most_steps: int) -> str:
    rng = np.random.default_rng(seed)

    def between(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    def radial(shortest: float, longest: float) -> dict[str, object]:
        half_integer = int(rng.integers(4)) + 0.5
        shapes: list[dict[str, object]] = [
            {"kernel": "rbf"},
            {"kernel": "matern", "nu": between(0.2, 20)},
            {"kernel": "matern", "nu": half_integer + rng.choice([0, 0, 1e-3])},
            {"kernel": "rational_quadratic", "alpha": between(0.2, 20)},
        ]
        return {**shapes[rng.integers(len(shapes))], "lengthscale": between(shortest, longest)}

    times = [
        radial(0.3, 3000),
        radial(3, 100),
        {"kernel": "markov", "epsilon": between(1e-6, 1)},
        {"kernel": "sinc", "bandwidth": between(1e-3, 1)},
        {"kernel": "sinc2", "bandwidth": between(1e-3, 1)},
        {"kernel": "periodic", "period": between(1, 1000), "lengthscale": between(0.3, 5)},
        {"kernel": "cosines", "frequencies": ", ".join(str(between(1e-3, 1)) for _ in range(3))},
    ]
    dimension = int(rng.choice([1, 1, 2, 3]))
    space = radial(0.1, 3) if rng.random() < 0.3 else {"lengthscale": between(0.2, 3) * dimension}
    points = int(between(1, 100 if "kernel" not in space else 20))
    policies = [{"beta": "theory"}, {"beta": between(0.01, 10)}, {"acquisition": "random"}]
    return job_text(
        study={
            "n": int(between(most_steps / 10, most_steps)),
            "noise_variance": rng.choice([1, 1e-2, 1e-3, 1e-4, 1e-4, 1e-5, 1e-6, 1e-8, 0]),
            "replications": 1,
            "seed": seed,
            "trace": "full",
        },
        space={"dimension": dimension, "points": points, "layout": "sobol", **space},
        time=times[rng.integers(len(times))],
        policy=policies[rng.integers(len(policies))],
    )

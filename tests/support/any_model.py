"""Random jobs that walk the registries of time kernels, domains, acquisitions and forgetting."""

from pathlib import Path

import numpy as np

from support.models import Dice, Keys
from support.registries import ROWS
from support.runner import ROOT, job_text

WALKED = {
    key: [row for row in ROWS[key] if row.name != "plugin"]
    for key in ("kernel", "domain", "acquisition", "forget")
}
EVERY_ROW = [(key, row.name) for key, rows in WALKED.items() for row in rows]
PRUNABLE = "rbf", "markov", "matern"
TRAINING_ROWS = 30


def example(key: str, name: str) -> Keys:
    """The keys that the conformance tests give a row, which serve if it has no ranges here."""
    (row,) = (row for row in ROWS[key] if row.name == name)
    return dict(line.split(" = ") for line in row.lines.splitlines())


def time_sections(dice: Dice, kernel: str) -> dict[str, Keys]:
    if kernel == "wiener":
        return {"time": {"kernel": kernel, "rate": dice.between(1e-5, 0.1)}}
    drawn = (dice.time_sections() for _ in range(300))
    fitting = (sections for sections in drawn if sections["time"]["kernel"] == kernel)
    return next(fitting, {"time": example("kernel", kernel)})


def space_sections(dice: Dice, domain: str, ticks: int, folder: Path) -> dict[str, Keys]:
    count = int(dice.between(2, 24))
    features = dice.rng.normal(size=(int(dice.between(1, 2 * count)), count))
    features /= np.sqrt(np.mean(np.sum(features**2, axis=0)))
    if domain == "cube":
        return {"space": dice.cube()}
    if domain == "matrix":
        np.savetxt(folder / "covariance.csv", features.T @ features)
        return {"space": {"domain": domain, "file": "covariance.csv"}}
    if domain == "empirical":
        weights = dice.rng.normal(size=(TRAINING_ROWS + ticks, len(features)))
        np.savetxt(folder / "table.csv", 5 + 3 * weights @ features)
        table = {"source": "table", "file": "table.csv", "train": TRAINING_ROWS}
        return {"space": {"domain": domain}, "objective": table}
    own = {
        "torus": {"layout": "sobol"},
        "so": {"matrix_size": 3},
        "su": {"matrix_size": 3},
        "stiefel": {"matrix_size": 4, "columns": 2},
        "graph": {"file": ROOT / "configs/shapes/town.csv"},
        "mesh": {"file": ROOT / "configs/shapes/ring.obj"},
    }.get(domain, {})
    kernel = dice.pick({}, {"kernel": "matern", "nu": dice.between(2.5, 8)})
    size = {"points": count, "lengthscale": dice.between(1.5, 5)}
    return {"space": example("domain", domain) | own | kernel | size}


def policy_keys(dice: Dice, acquisition: str, rule: str, steps: int) -> Keys:
    own = {
        "ucb": {"beta": dice.pick("theory", dice.between(0.01, 10))},
        "ei": {"incumbent": dice.pick("mean", "observed")},
    }.get(acquisition, {})
    keys = example("acquisition", acquisition) | own | example("forget", rule)
    if rule == "trigger":
        del keys["memory"]
    if "memory" in keys:  # Pruning takes the cube of the memory at each step.
        keys["memory"] = int(dice.between(2, 100 if rule == "wasserstein" else steps / 2))
    return keys


def random_job_of_any_kind(seed: int, most_steps: int, folder: Path) -> str:
    """One fully traced cell, whose input files are written in the folder. Successive seeds take
    each of EVERY_ROW in turn, and draw the rest."""
    dice = Dice(seed)
    names = {key: dice.pick(*rows).name for key, rows in WALKED.items()}
    names["domain"] = dice.pick("cube", names["domain"], names["domain"])
    names["forget"] = dice.pick("never", names["forget"])
    key, names[key] = EVERY_ROW[seed % len(EVERY_ROW)]
    if names["forget"] == "wasserstein" and names["kernel"] not in PRUNABLE:
        names |= {"forget": "never"} if key == "kernel" else {"kernel": dice.pick(*PRUNABLE)}

    study = dice.study(seed, most_steps)
    time = time_sections(dice, names["kernel"])
    if (names["forget"], names["kernel"]) == ("wasserstein", "matern"):
        time["time"]["nu"] = dice.pick(0.5, 1.5, 2.5)
    policy = policy_keys(dice, names["acquisition"], names["forget"], study["n"])
    if dice.rng.random() < 0.6:
        study |= {"tick": dice.pick(0.5, 0.25, 0.1), "gaps": dice.pick("regular", "exponential")}
        cubic = dice.between(0.1, 10) / study["n"] ** 3
        policy |= dice.pick({}, {"response_time": f"{dice.between(0.01, 1)}, 0, 0, {cubic}"})
    space = space_sections(dice, names["domain"], round(study["n"] / study.get("tick", 1)), folder)
    return job_text(study=study, **space, **time, policy=policy)

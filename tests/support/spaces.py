"""Runs the program for a space alone."""

from pathlib import Path

import h5py
import numpy as np

from support.runner import cells, job_text, study
from support.shapes import save_points


def space_job(**keys: object) -> str:
    run = {"n": 2, "replications": 1, "trace": "full"}
    return job_text(study=run, space=keys, time={"kernel": "constant"})


def space_cell(folder: Path, **keys: object) -> h5py.Group:
    return cells(study(folder, space_job(**keys)))[0]


def covariance_at(folder: Path, points: np.ndarray, **keys: object) -> np.ndarray:
    file = save_points(folder / "points.txt", points)
    return space_cell(folder, points_file=file.name, **keys)["space_covariance"][:]

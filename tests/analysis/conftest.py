import shutil
from pathlib import Path

import h5py
import pytest
from tvbo_analysis.figures import TOPICS
from tvbo_analysis.figures.sheet import drawing

from support.runner import job_text, study

SWEEPS = job_text(
    study={"n": 40, "delta": "0.5, 1/3", "replications": 4, "measure": "count"},
    space={"points": 8},
    time_smooth={"kernel": "rbf", "lengthscale": "1, 30"},
    time_daily={"kernel": "periodic", "period": 2.6, "lengthscale": 1},
    policy_ucb={"beta": "theory"},
    policy_random={"acquisition": "random"},
)


def result_in(folder: Path, job: str | Path, *options: object) -> Path:
    with study(folder, job, *options) as file:
        return Path(file.filename)


@pytest.fixture
def run(tmp_path):
    """Runs a job, and gives the path of its result."""
    return lambda job, *options: result_in(tmp_path, job, *options)


@pytest.fixture(scope="session")
def sweeps(tmp_path_factory):
    """Twelve cells: three time kernels, two policies and two values of Δ."""
    return result_in(tmp_path_factory.mktemp("sweeps"), SWEEPS)


@pytest.fixture
def copy_of(tmp_path):
    return lambda path: Path(shutil.copy(path, tmp_path / "copy.h5"))


@pytest.fixture
def stored():
    """Reads one dataset without the package."""

    def read(path, name):
        with h5py.File(path, locking=False) as file:
            return file[name][()]

    return read


@pytest.fixture
def drawn():
    """The first figure on a topic, as the report would save it."""

    def draw(results, name):
        (topic,) = (t for find in TOPICS for t in find(results) if t.name == name)
        with drawing(topic, topic.sheets()[0], "") as figure:
            return figure

    return draw

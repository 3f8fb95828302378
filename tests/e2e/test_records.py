"""What a plug-in records, as the result file stores it."""

import os
import shutil

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support import checksums
from support.compare import assert_same_results
from support.runner import cells, in_shards_and_legs, job_text, launch, running, study

RBF = {"kernel": "rbf", "lengthscale": 1}
MINE = {"acquisition": "plugin", "plugin": "mine.py"}

RECORDS = """
import os, random
import numpy as np

def start(view):
    with open("starts", "a") as stream:
        print(os.getpid(), file=stream)
    view.state["kind"] = view.random.integers(5)

def choose(view):
    if view.step % 10 == 0:
        view.record(f"kind{view.state['kind']}", view.step)
    view.record("own", view.random.random())
    view.record("globals", random.random() + np.random.rand() + hash("text") % 7)
    return view.random.integers(len(view.points))

def finish(view):
    view.record("last", view.observations.sum())
"""


def test_records_and_random_numbers_are_the_same_on_any_ranks_legs_and_shards(tmp_path):
    (tmp_path / "mine.py").write_text(RECORDS)
    run = {"n": 40, "replications": 12, "record": 10}
    job = job_text(
        study=run, space={"points": 8}, time=RBF, policy=MINE | {"parameter.unused": "1, 2, 3"}
    )
    alone = study(tmp_path, job)
    assert len(set((tmp_path / "starts").read_text().split())) == 1
    together = study(tmp_path, job, ranks=3)
    assert 2 <= len(set((tmp_path / "starts").read_text().split())) <= 4
    assert_same_results(alone, together)
    assert_same_results(alone, in_shards_and_legs(tmp_path, 2))

    cell, steps = cells(alone)[0], cells(alone)[0]["step"][:]
    kinds = np.array([cell[name][:] for name in cell if name.startswith("custom_kind")])
    assert len(kinds) > 2
    assert_array_equal(np.isfinite(kinds[:, :, -1]).sum(0), 1)
    assert_array_equal(np.nansum(kinds, 0), np.tile(steps // 10 * 10, (12, 1)))
    assert np.isnan(kinds[:, :, steps < 10]).all()
    assert_array_equal(np.isfinite(cell["custom_last"]), np.tile(steps == 40, (12, 1)))
    assert len(np.unique(cell["custom_own"])) == cell["custom_own"].size
    assert len(np.unique(cell["custom_globals"])) == cell["custom_own"].size
    for own in (*cells(together), *cells(h5py.File(tmp_path / "job.h5"))):
        assert "custom_own\n" in own["checksum"].attrs["covers"].decode()
        assert_array_equal(own["checksum"], checksums.expected(own["checksum"]))


LATE = """
import h5py, time

def finished():
    with h5py.File("job.h5", locking=False) as results:
        return (results["cells/0000/status"][:] == 1).sum()

def choose(view):
    view.record("late" if finished() else "early", 1)
    time.sleep(0.02)
    return 0
"""


def test_damaged_records_are_computed_again(tmp_path):
    (tmp_path / "mine.py").write_text(RECORDS)
    job = job_text(study={"n": 10, "replications": 3}, space={"points": 8}, time=RBF, policy=MINE)
    whole = study(tmp_path, job)
    shutil.copy(whole.filename, tmp_path / "job.h5")
    with h5py.File(tmp_path / "job.h5", "r+") as results:
        cells(results)[0]["custom_own"][1, 3] = 7
    assert "damaged in 1 row" in launch(tmp_path, "job.cfg").stderr
    assert_same_results(h5py.File(tmp_path / "job.h5"), whole)


def test_a_name_that_comes_after_rows_are_saved_leaves_them_sound(tmp_path):
    (tmp_path / "mine.py").write_text(LATE)
    job = job_text(study={"n": 1, "replications": 10**4}, time=RBF, policy=MINE)
    (tmp_path / "job.cfg").write_text(job)
    while not (tmp_path / "job.h5").exists() or not has_late(tmp_path):
        done = launch(tmp_path, "job.cfg", "--time-limit=3s")
        assert (done.returncode, "damage" in done.stderr) == (3, False), done.stderr
    assert "damage" not in launch(tmp_path, "--status", "job.h5").stderr
    with h5py.File(tmp_path / "job.h5") as results:
        (cell,) = cells(results)
        recorded = np.isfinite([cell["custom_early"][:, 0], cell["custom_late"][:, 0]])
        assert_array_equal(recorded.sum(0), cell["status"])
    assert not list(tmp_path.glob("*draft*"))


def has_late(folder):
    with h5py.File(folder / "job.h5") as results:
        return "custom_late" in cells(results)[0]


def test_names_without_end_stop_the_run_and_leave_a_sound_file(tmp_path):
    source = (
        "def choose(view):\n    view.record(f'x{view.random.integers(10**9)}', 1)\n    return 0"
    )
    (tmp_path / "mine.py").write_text(source)
    job = job_text(study={"n": 2, "replications": 40}, time=RBF, policy=MINE)
    (tmp_path / "job.cfg").write_text(job)
    done = launch(tmp_path, "job.cfg")
    assert (done.returncode, "over 64 different names" in done.stderr) == (1, True)
    assert launch(tmp_path, "--status", "job.h5").returncode == 3
    assert not list(tmp_path.glob("*draft*"))


MANY_CELLS = """
import os, time

def choose(view):
    view.record(f"in{view.parameters['k']:.0f}", view.random.random())
    __import__("late")
    return 0

def finish(view):
    if os.path.exists("hang") and view.parameters["k"] == 3:
        print("hanging")
        time.sleep(1000)
"""


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    """A file too large to copy at each commit, whose run was killed after two of three cells."""
    folder = tmp_path_factory.mktemp("killed")
    (folder / "mine.py").write_text(MANY_CELLS)
    (folder / "late.py").write_text("")
    job = job_text(
        study={"n": 3, "replications": 4, "trace": "full"},
        space={"points": 1250},
        time=RBF,
        policy=MINE | {"parameter.k": "1, 2, 3"},
    )
    whole = study(folder, job)
    (folder / "hang").touch()
    with running(folder, job) as run:
        made = (folder / "job.h5").stat()
        assert run.stdout.readline() == "hanging\n"
        while "8 of 12" not in launch(folder, "--status", "job.h5").stdout:
            assert run.poll() is None
        run.kill()
    assert (folder / "job.h5").stat().st_ino == made.st_ino
    assert not list(folder.glob("*draft*"))
    (folder / "hang").unlink()
    return folder, whole


@pytest.mark.long
@pytest.mark.parametrize("then", ["continue", "merge", "cut", "edit"])
def test_a_large_file_saves_new_names_without_being_copied(killed, tmp_path, then):
    folder, whole = killed
    for name in "job.h5", "job.cfg", "mine.py", "late.py":
        shutil.copy(folder / name, tmp_path)
    path = tmp_path / "job.h5"
    if then == "edit":
        (tmp_path / "late.py").write_text("# changed")
        assert "late.py, which" in launch(tmp_path, "job.cfg").stderr
        return
    if then == "merge":
        assert launch(tmp_path, "--merge", "new.h5", path).returncode == 3
        (tmp_path / "new.h5").replace(path)
    if then == "cut":
        os.truncate(path, path.stat().st_size - 8)
        assert launch(tmp_path, "--status", path).returncode == 2
    done = launch(tmp_path, "job.cfg")
    assert (done.returncode, "damaged" in done.stderr) == (0, then == "cut")
    with h5py.File(path) as results, h5py.File(folder / "job.h5") as before:
        assert_same_results(results, whole)
        assert results.attrs["modules"] == whole.attrs["modules"]
        is_kept = np.array_equal(*(file["cells/0001/seconds"] for file in (results, before)))
        assert is_kept == (then != "cut")

"""Files of every released version open whole, and those from 0.3.0 on can be extended."""

import shutil
import subprocess

import h5py
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from tvbo_analysis import load

from support.printed import printed_rows
from support.runner import ROOT, cells, launch, study

FIXTURES = ROOT / "tests/fixtures"


def assert_rows_kept(old, new):
    for before, after in zip(cells(old), cells(new), strict=False):
        for name in set(before) - {"engine_used", "jitter", "kernel_error", "checksum"}:
            kept = np.atleast_1d(before[name][()])
            assert_array_equal(np.atleast_1d(after[name][()])[: len(kept)], kept, name)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.h5")), ids=lambda path: path.stem)
def test_each_opens_whole(tmp_path, path):
    shown = launch(tmp_path, "--status", path)
    assert (shown.returncode, shown.stderr) == (0, "")
    printed = [row["regret per step"].split() for row in printed_rows(shown.stdout)]
    with h5py.File(path) as stored, load(path) as results:
        for (mean, _, error), value in zip(printed, stored["summary/mean_regret"], strict=True):
            assert_allclose(float(mean), value, 0, float(error) / 10)
        for number, cell in enumerate(cells(stored)):
            done = cell["status"][:] == 1
            assert_array_equal(
                results.read(number).cumulative_regret, cell["cumulative_regret"][done]
            )


def test_a_file_of_0_2_0_is_left_alone_with_the_reason(tmp_path):
    old, job = FIXTURES / "format1_traced.h5", FIXTURES / "format1_traced.cfg"
    shutil.copy(old, tmp_path / "old.h5")
    assert launch(tmp_path, job, "--shard=1/2", "-o", "new.h5").returncode == 0
    for arguments in (
        [job, "--shard=0/2", "-o", "old.h5"],
        ["--merge", "all.h5", "old.h5", "new.h5"],
        ["--merge", "all.h5", "new.h5", "old.h5"],
    ):
        done = launch(tmp_path, *arguments)
        assert (done.returncode, "seeds drew other objectives" in done.stderr) == (2, True)
    assert (tmp_path / "old.h5").read_bytes() == old.read_bytes()
    assert launch(tmp_path, job, "--shard=0/2", "-o", "old.h5", "--overwrite").returncode == 0


def test_a_file_of_0_3_0_gains_the_replications_that_a_pilot_calls_for(tmp_path):
    path = shutil.copy(FIXTURES / "format1_target.h5", tmp_path)
    job = FIXTURES / "format1_target.cfg"
    assert launch(tmp_path, job).returncode == 0
    old, new, fresh = h5py.File(job.with_suffix(".h5")), h5py.File(path), study(tmp_path, job)
    assert_rows_kept(old, new)
    assert old["summary/replications"][0] < new["summary/replications_done"][0]
    assert_array_equal(new["summary/replications_done"], fresh["summary/replications_done"])
    assert new.attrs["builds"].startswith("tvbo_mc 0.3.0")


def test_cells_that_0_3_0_took_over_keep_their_own_objectives(tmp_path):
    path = shutil.copy(FIXTURES / "format1_mixed.h5", tmp_path)
    job = FIXTURES / "format1_mixed.cfg"
    done = launch(tmp_path, job, "--set=study.replications=6")
    assert (done.returncode, "damaged" in done.stderr) == (0, False)
    old, new = h5py.File(job.with_suffix(".h5")), h5py.File(path)
    assert_rows_kept(old, new)
    assert len({h5py.h5o.get_info(cell["objective"].id).addr for cell in cells(new)}) == 3
    subprocess.run(["h5repack", path, "packed.h5"], cwd=tmp_path, check=True)
    assert launch(tmp_path, "--status", "packed.h5").stderr == ""
    with xr.open_dataset(tmp_path / "packed.h5", group="cells/0001", engine="h5netcdf") as plain:
        assert_array_equal(plain["objective"][:4], old["cells/0001/objective"])


def test_rows_of_0_3_0_give_no_score_beside_newer_ones(tmp_path):
    path = shutil.copy(FIXTURES / "format1_target.h5", tmp_path)
    assert launch(tmp_path, FIXTURES / "format1_target.cfg").returncode == 0
    with h5py.File(path) as results:
        assert np.isfinite(results["cells/0000/uniform_regret"][-1])
        assert np.isnan(results["summary/score"][0])

"""Puts a damaged result before everything that reads one."""

import warnings
from pathlib import Path

import h5py
import pandas as pd
import xarray as xr
from tvbo_analysis import DamageWarning, ResultFileError, load

from support.compare import assert_same_results
from support.runner import job_text, launch

BLOCK = 4096
JOB = job_text(
    study={"n": 40, "replications": 5, "seed": 11, "measure": "spectrum"},
    space={"points": 6},
    time={"kernel": "rbf", "lengthscale": 2},
    policy={"beta": "1, 2"},
)


def zero(contents: bytes, start: int) -> bytes:
    return (contents[:start] + bytes(BLOCK) + contents[start + BLOCK :])[: len(contents)]


class Study:
    """A job, and what each reader makes of its sound result."""

    def __init__(self, folder: Path, job: str) -> None:
        self.folder, self.job, self.path = folder, job, folder / "job.h5"
        (folder / "job.cfg").write_text(job)
        self.table = launch(folder, "job.cfg").stdout
        with load(self.path) as results:
            self.attrs, self.summary = results.attrs, results.summary
            self.cells = [results.read(number).load() for number in results]

    def loads(self, path: Path) -> bool:
        """False if it gives notice of damage. Otherwise everything must be right."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error", DamageWarning)
                with load(path) as results:
                    cells = [results.read(number).load() for number in results]
        except (DamageWarning, ResultFileError) as notice:
            if "damaged" not in str(notice):
                raise
            return False
        assert results.attrs == self.attrs
        timeless = (
            s.drop(columns=["seconds", "seconds_se"]) for s in (results.summary, self.summary)
        )
        pd.testing.assert_frame_equal(*timeless, check_exact=True)
        assert results.summary["seconds"].all()
        for cell, sound in zip(cells, self.cells, strict=True):
            xr.testing.assert_equal(cell.drop_vars("seconds"), sound.drop_vars("seconds"))
            assert (cell.attrs, cell["seconds"].all()) == (sound.attrs, True)
        return True

    def judge(self, folder: Path, contents: bytes) -> str:
        """Whether continuing found the file `sound`, `mended` it, or `refused` it."""
        path, merged = folder / "job.h5", folder / "merged.h5"
        (folder / "job.cfg").write_text(self.job)
        path.write_bytes(contents)
        merged.unlink(missing_ok=True)
        loaded = self.loads(path)
        for arguments in ["--status", path], ["--merge", merged, path]:
            done = launch(folder, *arguments)
            assert (done.returncode, done.stdout) == (0, self.table) or (
                done.returncode in (2, 3) and "damaged" in done.stderr
            ), done.stderr
        assert done.returncode != 0 or self.loads(merged)

        done = launch(folder, "job.cfg")
        if done.returncode != 0:
            assert (done.returncode, "damaged" in done.stderr) == (2, True), done.stderr
            assert path.read_bytes() == contents
            return "refused"
        assert done.stdout == self.table
        assert self.loads(path)
        with h5py.File(self.path) as sound, h5py.File(path) as continued:
            assert_same_results(sound, continued)
        assert loaded or "damaged" in done.stderr
        return "mended" if "damaged" in done.stderr else "sound"

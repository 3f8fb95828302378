"""The cells of a result file, selectable by any parameter."""

import math
import os
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from .checksums import NO_CHECKSUM, covered_by, row_sums, verify_fixed
from .datasets import dataset_of
from .design import Design, design_of
from .file import ResultFile, members_of, opening, reading
from .flags import DAMAGED, DONE, FAILED, PENDING, FlagReader, Flags
from .parameters import SECTIONS, varied_keys

# What every file of format 1 has, and a report cannot do without.
ATTRIBUTES = ["job", "complete", "shard", "shards"]
PARAMETERS = [*SECTIONS, "kernel_class", "n", "delta"]
COLUMNS = ["mean_regret", "mean_regret_se", "prediction"]
# Added to a parameter's name where an axis or a dataset has that name too, as with `tick`.
CLASH = "_parameter"


def load(path: str | os.PathLike[str]) -> "Results":
    """Opens a finished, partial or live result file. Raises ResultFileError if it cannot."""
    path = Path(path)
    with opening(path) as file:
        attrs = verify_fixed(file)
        _expect("the file", attrs, ATTRIBUTES)
        summary = _summary(file, attrs["complete"])
        cells = [_parameters(file, number) for number in summary.index]
        parameters = pd.DataFrame(cells, index=summary.index)
        _expect("the summary", summary, COLUMNS)
        if "regret_difference" in summary:
            _expect("the summary", summary, ["regret_difference_se", "baseline_cell"])
            if "first_baseline_cell" not in summary:  # Before 0.3.0 a baseline was always one cell.
                summary["first_baseline_cell"] = summary["baseline_cell"]
        if "compare" not in summary:
            summary = _with_compared(summary)
        _expect("a cell", parameters.dropna(axis="columns"), PARAMETERS)
        summary = summary.join(parameters[parameters.columns.difference(summary.columns)])
        partial = not attrs["complete"] or attrs["shards"] > 1
        flags = FlagReader(file, attrs["complete"] == 1, attrs["shard"], attrs["shards"])
        return Results(path, attrs, partial, parameters, summary, file, flags)


def _summary(file: ResultFile, complete: bool) -> pd.DataFrame:
    """Its results are blank where a run is writing them, or was killed while it did."""
    group = file["summary"]
    verify_fixed(group)
    if "checksum" not in group:
        return dataset_of(file, group, {}).to_dataframe()
    before = group["checksum"][:]
    summary = dataset_of(file, group, {}).to_dataframe().drop(columns="checksum")
    sums = row_sums(group["checksum"], np.ones(len(before), bool))
    changing = (before != group["checksum"][:]) | ((before == NO_CHECKSUM) & (not complete))
    if np.any((sums != before) & ~changing):
        raise ValueError("the summary differs from its checksums")
    if "seconds" in summary and (summary["seconds"] == 0).any():  # No checksum covers the times.
        raise ValueError("the summary has a replication that took no time")
    for name in covered_by(group["checksum"]):
        summary.loc[changing, name] = np.nan if summary[name].dtype.kind == "f" else -1
    return summary


def _with_compared(summary: pd.DataFrame) -> pd.DataFrame:
    """Before 0.4.0, cells were compared by held regret if they had a tick, and else by regret."""
    is_held = summary.reindex(columns=["tick"])["tick"].notna()
    columns: dict[str, Any] = {"compare": np.where(is_held, "held", "regret")}
    for name, old in [
        ("value", ["held_regret", "mean_regret"]),
        ("difference", ["held_regret_difference", "regret_difference"]),
    ]:
        for end in "", "_se":
            held, plain = summary.reindex(columns=[one + end for one in old]).to_numpy().T
            columns[name + end] = np.where(is_held, held, plain)
    return summary.assign(**columns)


def _parameters(file: ResultFile, number: int) -> dict[str, Any]:
    """A file from before 0.3.0 has no objective section."""
    return {"objective": "default"} | verify_fixed(_group(file, number))


def _expect(owner: str, present: Container[str], names: list[str]) -> None:
    for name in names:
        if name not in present:
            raise ValueError(f"{owner} has no `{name}`")


def _group(file: h5py.File, number: int) -> h5py.Group:
    group = file[f"cells/{number:04d}"]
    if "cumulative_regret" not in group:
        raise KeyError(f"cell {number} has no regret")
    return group


def _with_times(cell: xr.Dataset, row: dict[Any, Any]) -> xr.Dataset:
    """The last step ends with the run, even if the horizon is no multiple of Δ."""
    spacings = {"step": row["delta"], "tick": row["tick"]}
    times = {
        f"{axis}_time": (axis, np.minimum(cell[axis].to_numpy() * spacing, row["horizon"]))
        for axis, spacing in spacings.items()
        if axis in cell.dims
    }
    return cell.assign_coords(times)


def _count_damage(flags: Flags) -> int:
    return sum(int(np.sum(codes == DAMAGED)) for codes in flags.values())


def _matches(value: object, wanted: object) -> bool:
    if isinstance(wanted, list):
        return any(_matches(value, choice) for choice in wanted)
    if isinstance(value, Real) and isinstance(wanted, Real):
        return math.isclose(value, wanted, rel_tol=1e-12)
    if isinstance(value, tuple) != isinstance(wanted, tuple):
        return False  # NumPy would compare a number with each element
    return value == wanted


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """Some or all of a file's cells. Their datasets stay on disk until they are used."""

    path: Path
    attrs: dict[str, Any]
    """Those of the file's root, such as `job`."""
    partial: bool
    """Whether the file lacks part of the study: it is unfinished, or one shard of several."""
    parameters: pd.DataFrame
    """A row for each cell and a column for each key; NaN where a cell does not use the key."""
    summary: pd.DataFrame
    """The file's summary, as of when a run last ended or stopped, and then the parameters."""
    _file: ResultFile
    _flags: FlagReader
    _whole: "Results | None" = None
    _samples: dict[int, NDArray[np.intp]] = field(default_factory=dict)
    """For some cells, the only replications that `read` gives; see failures.py."""
    _is_tuned: bool = False
    """Whether each cell stands for its policy's whole sweep; see tuning.py."""

    @property
    def whole(self) -> "Results":
        """Every cell of the file, whatever has been selected."""
        return self if self._whole is None else self._whole

    @cached_property
    def varied(self) -> list[str]:
        """The section kinds and swept keys that tell these cells apart."""
        return varied_keys(self.parameters)

    @cached_property
    def design(self) -> Design:
        """Which of the keys that vary here belong to policies, and which to settings."""
        if self._whole is None:
            return design_of(self.parameters, self.varied)
        design = self._whole.design
        return (replace(design, policy_keys=["policy"]) if self._is_tuned else design).among(
            list(self)
        )

    @property
    def has_tick(self) -> bool:
        """Whether cells can differ in when they observe, by a `tick` or a table's empty rows."""
        return "tick" in self.parameters

    def baseline_of(self, number: int) -> list[int]:
        """The cells of a cell's baseline: none, one, or every value of a sweep."""
        summary = self.whole.summary
        firsts = summary.reindex(columns=["first_baseline_cell"], fill_value=-1).iloc[:, 0]
        first = int(firsts[number])
        if first < 0 or firsts[first] != first:
            return [first] if first >= 0 else []
        policies = summary["policy"]
        return list(summary.index[(firsts == first) & (policies == policies[first])])

    def status(self, number: int) -> NDArray[np.int8]:
        """The flag of each replication of a cell at this moment. A damaged one is pending."""
        return self._flags_of(number)["status"].clip(min=PENDING)

    def progress(self) -> pd.DataFrame:
        """How many replications of each cell are pending, done and failed at this moment."""
        codes = {"pending": PENDING, "done": DONE, "failed": FAILED}
        counts = [
            [np.sum(own == code) for code in codes.values()] for own in map(self.status, self)
        ]
        return pd.DataFrame(counts, index=self.summary.index, columns=list(codes))

    def damage(self) -> "pd.Series[int]":
        """How many rows of each cell are damaged. The first call reads them all."""
        counts = [_count_damage(self._flags_of(number)) for number in self]
        return pd.Series(counts, index=self.summary.index, dtype=int)

    def subset(self, numbers: Iterable[int]) -> "Results":
        """The cells with these numbers."""
        rows = list(numbers)
        parameters, summary = self.parameters.loc[rows], self.summary.loc[rows]
        return replace(self, parameters=parameters, summary=summary, _whole=self.whole)

    def select(self, /, **wanted: object) -> "Results":
        """The cells with these values of `cell` or of any parameter; a list means any of them."""
        table = self.summary.reset_index()
        chosen = np.ones(len(self), bool)
        for key, value in wanted.items():
            if key not in table:
                raise KeyError(
                    f"no parameter `{key}`; there are {', '.join(self.parameters.columns)}"
                )
            chosen &= np.array([_matches(own, value) for own in table[key]], bool)
        return self.subset(self.summary.index[chosen])

    def holding(self, name: str) -> "Results":
        """The cells that have this dataset."""
        with reading(self.path):
            return self.subset(number for number in self if name in _group(self._file, number))

    def datasets(self, start: str = "") -> dict[str, list[int]]:
        """The names of datasets that start so, each with the cells that have it."""
        holders: dict[str, list[int]] = {}
        with reading(self.path):
            for number in self:
                for name in members_of(_group(self._file, number)):
                    if name.startswith(start):
                        holders.setdefault(name, []).append(number)
        return holders

    def from_prior(self) -> "Results":
        """The cells whose objective is one draw from their prior, as the theory needs."""
        return self.subset(self.parameters.index[self.parameters["kernel_class"] != ""])

    def cell(self, /, **wanted: object) -> xr.Dataset:
        """The one cell that `select` would give."""
        numbers = list(self.select(**wanted))
        if len(numbers) != 1:
            raise KeyError(f"{len(numbers)} cells match {wanted}; cells differ in {self.varied}")
        return self.read(numbers[0])

    def read(self, number: int, *names: str) -> xr.Dataset:
        """A cell by its number, with its finished replications. Naming datasets is quicker."""
        parameters = self.parameters.loc[number].dropna().to_dict()
        flags = self._flags_of(number)
        partial = self.partial or _count_damage(flags) > 0
        if number in self._samples:
            left_out = np.setdiff1d(np.arange(len(flags["status"])), self._samples[number])
            flags["status"][left_out] = PENDING
        with reading(self.path):
            cell = dataset_of(self._file, _group(self._file, number), flags, names)
        if self.has_tick:
            cell = _with_times(cell, self.summary.loc[number].to_dict())
        return cell.assign_attrs(parameters, cell=number, partial=int(partial))

    def stack(self, name: str) -> xr.DataArray:
        """One dataset of every cell that has it, in memory, along a new axis `cell`.

        The varied parameters are coordinates. Where the cells' axes differ, NaN fills the gaps.
        """
        cells = self._require(name)
        arrays = [cells.read(number, name)[name] for number in cells]
        index = cells.summary.index
        stacked = xr.concat(arrays, index, coords="different", compat="equals", join="outer")
        labels = {key: key + CLASH * (key in (name, *stacked.dims)) for key in self.varied}
        return stacked.assign_coords(
            {label: ("cell", cells.parameters[key]) for key, label in labels.items()}
        )

    def tidy(self, name: str, *others: str) -> pd.DataFrame:
        """Datasets in long form: the cell, its varied parameters, the axes, then the values."""
        frames = []
        for number in self._require(name, *others):
            cell = self.read(number, name, *others).expand_dims(cell=[number])
            frames.append(cell.to_dataframe().reset_index())
        varied = self.parameters[self.varied].reset_index()
        return varied.merge(pd.concat(frames), on="cell", suffixes=(CLASH, ""))

    def close(self) -> None:
        """Closes the file, for every selection and cell that came from it."""
        self._file.close()

    def _flags_of(self, number: int) -> Flags:
        with reading(self.path):
            return self._flags.read(_group(self._file, number))

    def _require(self, first: str, *others: str) -> "Results":
        for name in (first, *others):
            if not self.holding(name):
                raise KeyError(f"no cell has a dataset `{name}`")
        return self.holding(first)

    def __len__(self) -> int:
        return len(self.summary)

    def __iter__(self) -> Iterator[int]:
        """The cells' numbers."""
        return iter(self.summary.index)

    def __enter__(self) -> "Results":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        title = f"{self.path}: {len(self)} cells{', partial' if self.partial else ''}"
        return f"{title}\n{self.parameters[self.varied]}" if self.varied else title

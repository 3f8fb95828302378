"""An HDF5 group as an xarray Dataset that reads on demand and shows only finished values."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Any

import h5py
import numpy as np
import xarray as xr
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

from .checksums import covered_by
from .file import ResultFile, members_of, reading
from .flags import DONE, FLAGGED, Flags, checksum_of

Variable = tuple[list[str], indexing.LazilyIndexedArray, dict[str, Any]]


class StoredArray(BackendArray):
    """Gives NaN or −1 for rows that are not trusted, since a live run may be writing them."""

    def __init__(self, file: ResultFile, dataset: h5py.Dataset, trusted: NDArray[np.bool_]) -> None:
        # An open dataset would keep a buffer, which goes stale as the run writes.
        self.file, self.name = file, dataset.name
        self.shape, self.dtype = dataset.shape, dataset.dtype
        self.path = file.path
        rows = trusted.reshape(trusted.shape + (1,) * (dataset.ndim - trusted.ndim))
        self.pending = np.broadcast_to(~rows, self.shape) if not trusted.all() else None

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[int | slice, ...]) -> NDArray[Any]:
        if not self.file:
            raise ValueError(f"{self.path} has been closed; call .load() on what must outlive it")
        with reading(self.path):
            dataset = self.file[self.name]
            is_text = h5py.check_string_dtype(self.dtype)
            values = np.asarray((dataset.asstr() if is_text else dataset)[key], self.dtype)
        if self.pending is not None:
            values[self.pending[key]] = np.nan if values.dtype.kind == "f" else -1
        return values


def _trusted_rows(group: h5py.Group, flags: Flags) -> dict[str, NDArray[np.bool_]]:
    """By the name of each dataset whose rows need hiding one by one."""
    trusted: dict[str, NDArray[np.bool_]] = {}
    for flag in flags.keys() - {"status"}:
        if (checksum := checksum_of(group, flag)) is None:
            names = [n for n in members_of(group) if any(fnmatchcase(n, p) for p in FLAGGED[flag])]
        else:
            names = [n for n in covered_by(checksum) if n != flag and not n.endswith("failure")]
        trusted |= dict.fromkeys(names, np.asarray(flags[flag] == DONE))
    return trusted


def _variable(file: ResultFile, dataset: h5py.Dataset, trusted: NDArray[np.bool_]) -> Variable:
    # HDF5's own bookkeeping is in capitals.
    stored = list(dataset.attrs)
    attributes = {
        key: dataset.attrs[key] for key in stored if not key.isupper() and key != "covers"
    }
    name = dataset.name.rpartition("/")[2]
    # An axis with no scale, as in a dataset that the user has added, is named after its dataset.
    axes = [f"{name}_{place}" for place in range(dataset.ndim)]
    if h5py.h5ds.is_scale(dataset.id):
        axes = [name]
    elif "DIMENSION_LIST" in stored:
        axes = [[*axis.keys(), own][0] for axis, own in zip(dataset.dims, axes, strict=True)]
    return axes, indexing.LazilyIndexedArray(StoredArray(file, dataset, trusted)), attributes


def dataset_of(
    file: ResultFile, group: h5py.Group, flags: Flags, names: Collection[str] = ()
) -> xr.Dataset:
    """The named datasets that the group has, or all of them, with their scales."""
    trusted, always = _trusted_rows(group, flags), np.array(True)
    variables: dict[str, Any] = {
        name: _variable(file, group[name], trusted.get(name, always))
        for name in names or members_of(group)
        if name in group
    }
    for name in flags.keys() & variables.keys():  # as verified, with a damaged row as pending
        axes, _, attributes = variables[name]
        variables[name] = axes, flags[name].clip(min=0), attributes
    axes = sorted({axis for own_axes, _, _ in variables.values() for axis in own_axes})
    scales = {axis: _variable(file, group[axis], always) for axis in axes if axis in group}
    dataset = xr.Dataset(variables | scales)
    if "replication" not in axes:
        return dataset
    done = np.flatnonzero(flags["status"] == DONE)
    return dataset.isel(replication=done if done.size else slice(0))

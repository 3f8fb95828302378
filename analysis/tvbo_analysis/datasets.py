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

from .file import reading

Variable = tuple[list[str], indexing.LazilyIndexedArray, dict[str, Any]]

PENDING, DONE, FAILED = 0, 1, 2

# The datasets that each flag vouches for. `status` needs no entry: it chooses the replications.
FLAGGED = {
    "setup_status": ("*_floor", "*_covariance", "points", "triangles"),
    "time_spectrum_status": ("time_eigenvalues", "time_density", "time_prediction*"),
    "spectrum_status": ("eigenvalues", "space_eigenvalues", "product_*", "spectral_*"),
}


class StoredArray(BackendArray):
    """Gives NaN or −1 for rows that are not trusted, since a live run may be writing them."""

    def __init__(self, dataset: h5py.Dataset, trusted: NDArray[np.bool_]) -> None:
        # An open dataset would keep a buffer, which goes stale as the run writes.
        self.file, self.name = dataset.file, dataset.name
        self.shape, self.dtype = dataset.shape, dataset.dtype
        self.path = self.file.filename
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


def _variable(group: h5py.Group, name: str, flags: dict[str, NDArray[np.int8]]) -> Variable:
    dataset = group[name]
    trusted = np.array(True)
    for flag, codes in flags.items():
        if any(fnmatchcase(name, pattern) for pattern in FLAGGED[flag]):
            trusted = np.asarray(codes == DONE)
    is_scale = h5py.h5ds.is_scale(dataset.id)
    axes = [name] if is_scale else [axis.keys()[0] for axis in dataset.dims]
    # HDF5's own bookkeeping is in capitals.
    attributes = {key: dataset.attrs[key] for key in dataset.attrs if not key.isupper()}
    values = indexing.LazilyIndexedArray(StoredArray(dataset, trusted))
    return axes, values, attributes


def dataset_of(group: h5py.Group, names: Collection[str] = ()) -> xr.Dataset:
    """The named datasets that the group has, or all of them, with their scales."""
    # Flags are read before values, as a run writes them after.
    flags = {flag: np.asarray(group[flag]) for flag in FLAGGED if flag in group}
    variables = {name: _variable(group, name, flags) for name in names or group if name in group}
    axes = {axis for own_axes, _, _ in variables.values() for axis in own_axes}
    dataset = xr.Dataset(variables | {axis: _variable(group, axis, {}) for axis in sorted(axes)})
    if "replication" not in axes:
        return dataset
    done = np.flatnonzero(group["status"][:] == DONE)
    return dataset.isel(replication=done if done.size else slice(0))

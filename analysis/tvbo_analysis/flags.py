"""Which rows of a cell may be trusted: those that are flagged as done, and are not damaged."""

import warnings
from dataclasses import dataclass, field

import h5py
import numpy as np
from numpy.typing import NDArray

from .checksums import row_sums
from .file import DamageWarning, ResultFile, members_of

PENDING, DONE, FAILED = 0, 1, 2
DAMAGED = -1  # in no file

Flags = dict[str, NDArray[np.int8]]

# The datasets that each flag vouches for, in files whose checksums do not say. `status` needs no
# entry: it chooses the replications.
FLAGGED = {
    "setup_status": ("*_floor", "*_covariance", "points", "triangles"),
    "time_spectrum_status": ("time_eigenvalues", "time_density", "time_prediction*"),
    "spectrum_status": ("eigenvalues", "space_eigenvalues", "product_*", "spectral_*"),
}


@dataclass
class FlagReader:
    """A finished row never changes, so each is verified once."""

    file: ResultFile
    complete: bool
    shard: int
    shards: int
    _known: dict[str, Flags] = field(default_factory=dict)

    def read(self, group: h5py.Group) -> Flags:
        """A cell's flags by name, as they are now. Warns of each new damage."""
        known = self._known.setdefault(group.name, {})
        found = 0
        for name in (name for name in members_of(group) if _is_flag(group, name)):
            stored = np.asarray(group[name])
            flags = known.setdefault(name, np.zeros_like(stored))
            new = flags == PENDING
            damaged = new & self._damaged(group, name, stored, new & (stored != PENDING))
            flags[...] = np.where(damaged, DAMAGED, np.where(new, stored, flags))
            found += int(damaged.sum())
        if found:
            warnings.warn(
                f"{self.file.path}: {group.name} is damaged in {found} of its rows, which are left "
                "out; run its job again to mend it",
                DamageWarning,
                stacklevel=4,
            )
        return {name: flags.copy() for name, flags in known.items()}

    def _damaged(
        self, group: h5py.Group, name: str, stored: NDArray[np.int8], wanted: NDArray[np.bool_]
    ) -> NDArray[np.bool_]:
        """Values are read after their flags, as a run writes them before."""
        ours = np.arange(stored.size) % self.shards == self.shard if stored.ndim else True
        damaged: NDArray[np.bool_] = ~np.isin(stored, [PENDING, DONE, FAILED])
        damaged |= (stored == PENDING) & ours & self.complete
        if name == "status":  # No checksum covers `seconds`, but no replication takes none.
            damaged |= wanted & (group["seconds"][()] == 0)
        if wanted.any() and (checksum := checksum_of(group, name)) is not None:
            damaged |= wanted & (checksum[()] != row_sums(checksum, wanted))
        if name == "status" and "objective_checksum" in group:  # Other cells may share it.
            done, checksum = wanted & (stored == DONE), group["objective_checksum"]
            damaged |= done & (checksum[()] != row_sums(checksum, done))
        return damaged


def _is_flag(group: h5py.Group, name: str) -> bool:
    """A measure's own dataset may be called `..._status` too, but it has no checksum of its own."""
    if name == "status" or name in FLAGGED:
        return True
    return name.endswith("_status") and checksum_of(group, name) is not None


def checksum_of(group: h5py.Group, flag: str) -> h5py.Dataset | None:
    """None in a file from before checksums."""
    name = flag.replace("status", "checksum")
    if name not in group:  # `get` would also give None for one that is damaged
        return None
    return group[name]

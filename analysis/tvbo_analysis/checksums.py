"""Verifies a result file's checksums, which name what they cover; see docs/result-file.md."""

import math
import zlib
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from .file import attributes_of

NO_CHECKSUM = -1
PIECE_BYTES = 1 << 22


def covered_by(node: h5py.HLObject) -> list[str]:
    names: str = node.attrs["covers"].decode()
    return names.split("\n")[:-1]


def _piece_rows(dataset: h5py.Dataset) -> int:
    row_bytes: int = dataset.dtype.itemsize * math.prod(dataset.shape[1:])
    return max(1, PIECE_BYTES // row_bytes)


def _term(group: h5py.Group, name: str) -> int:
    crc, dataset = zlib.crc32(name.encode()), group[name]
    if h5py.check_string_dtype(dataset.dtype):
        return zlib.crc32(b"".join(text + b"\0" for text in dataset[...].flat), crc)
    if not dataset.shape:
        return zlib.crc32(dataset[...], crc)
    step = _piece_rows(dataset)
    for first in range(0, len(dataset), step):
        crc = zlib.crc32(dataset[first : first + step], crc)
    return crc


def verify_fixed(group: h5py.Group) -> dict[str, Any]:
    """Gives the group's attributes.

    Raises ValueError if its text, scales or other fixed datasets have changed.
    """
    attributes = attributes_of(group)

    def term(name: str) -> int:
        if not name.startswith("@"):
            return _term(group, name)
        text = name + attributes[name[1:]] + "\0"
        return zlib.crc32(text.encode(errors="surrogateescape"))

    if "covers" in group.attrs and group.attrs["checksum"] != sum(map(term, covered_by(group))):
        raise ValueError(f"{group.name} differs from its checksum")
    return attributes


def row_sums(checksum: h5py.Dataset, wanted: NDArray[np.bool_]) -> NDArray[np.int64]:
    """What `checksum` should hold, in the wanted rows."""
    group, names = checksum.parent, covered_by(checksum)
    if not checksum.shape:
        return np.array(sum(_term(group, name) for name in names) if wanted else 0)
    sums, rows = np.zeros(checksum.shape, np.int64), np.flatnonzero(wanted)
    for name in names:
        dataset, start = group[name], zlib.crc32(name.encode())
        step = _piece_rows(dataset)
        for first in np.unique(rows // step) * step:
            piece = dataset[first : first + step]
            terms = [zlib.crc32(row, start) for row in piece.reshape(len(piece), -1)]
            sums[first : first + step] += terms
    return sums

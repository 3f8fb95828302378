"""Opens a result file, and says in one line what is wrong with one that cannot be read."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

FORMAT_VERSION = 1


class ResultFileError(Exception):
    """The file is missing, damaged, not a result of tvbo_mc, or of a newer format."""


@contextmanager
def reading(path: str | Path) -> Iterator[None]:
    """Translates h5py's exceptions, whose class depends on where HDF5 met the damage."""
    try:
        yield
    except (OSError, KeyError, RuntimeError, TypeError, ValueError) as error:
        number = getattr(error, "errno", None)
        detail = " ".join(str(error).split())
        reason = os.strerror(number) if number else f"cut short, damaged or unreadable: {detail}"
        raise ResultFileError(f"{path}: {reason}") from error


def attributes_of(node: h5py.HLObject) -> dict[str, Any]:
    """As Python values. Lists become tuples, so that they can be compared and grouped."""
    values = {name: np.asarray(value).tolist() for name, value in node.attrs.items()}
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}


@contextmanager
def opening(path: Path) -> Iterator[h5py.File]:
    """The file stays open unless the block fails. It takes no lock, so a run may go on."""
    with reading(path), ExitStack() as on_failure:
        path.open("rb").close()  # is_hdf5 gives no reason
        if not h5py.is_hdf5(path):
            raise ResultFileError(f"{path}: not a result file of tvbo_mc")
        file = on_failure.enter_context(h5py.File(path, "r", locking=False))
        if "format" not in file.attrs or str(file.attrs["format"]) != "tvbo_mc":
            raise ResultFileError(f"{path}: not a result file of tvbo_mc")
        if (version := file.attrs["format_version"]) > FORMAT_VERSION:
            raise ResultFileError(
                f"{path}: format {version} is newer than this package reads ({FORMAT_VERSION}); "
                "upgrade tvbo-analysis"
            )
        yield file
        on_failure.pop_all()

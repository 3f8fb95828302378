"""Opens a result file, and says in one line what is wrong with one that cannot be read."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from .inspection import inspect_text
from .stream import Stream

FORMAT_VERSION = 1
HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


class ResultFileError(Exception):
    """The file is missing, damaged, not a result of tvbo_mc, or of a newer format."""


class DamageWarning(UserWarning):
    """Some rows differ from their checksums, and are left out."""


class ResultFile(h5py.File):  # type: ignore[misc]
    """It takes no lock, so a run may go on."""

    def __init__(self, stream: Stream) -> None:
        super().__init__(stream, "r")
        self.stream, self.path = stream, stream.path

    def close(self) -> None:
        super().close()
        self.stream.close()


@contextmanager
def reading(path: str | Path) -> Iterator[None]:
    """Translates h5py's exceptions, whose class depends on where HDF5 met the damage."""
    try:
        yield
    except ChildProcessError as error:
        raise ResultFileError(f"{path}: {error}") from error
    except (OSError, KeyError, RuntimeError, TypeError, ValueError) as error:
        number = getattr(error, "errno", None)
        detail = " ".join(str(error).split())
        reason = os.strerror(number) if number else f"cut short, damaged or unreadable: {detail}"
        raise ResultFileError(f"{path}: {reason}") from error


def members_of(group: h5py.Group) -> list[str]:
    """Their names, sorted here because HDF5 1.10 crashes if it meets damage while it sorts."""
    names: list[bytes] = []
    group.id.links.iterate(names.append, order=h5py.h5.ITER_NATIVE)
    return sorted(name.decode() for name in names)


def attributes_of(node: h5py.HLObject) -> dict[str, Any]:
    """As Python values. Lists become tuples, so that they can be compared and grouped."""
    stored = node.attrs
    names = [name for name in stored if name not in ("checksum", "covers")]
    values = {name: np.asarray(stored[name]).tolist() for name in names}
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}


@contextmanager
def opening(path: Path) -> Iterator[ResultFile]:
    """The file stays open unless the block fails."""
    with reading(path), ExitStack() as on_failure:
        stream = on_failure.enter_context(Stream(path))
        with path.open("rb") as start:
            if start.read(len(HDF5_SIGNATURE)) != HDF5_SIGNATURE:
                raise ResultFileError(f"{path}: not a result file of tvbo_mc, or damaged")
        file = on_failure.enter_context(ResultFile(stream))
        if "format" in file.attrs:
            inspect_text(stream.fileno())
        if str(file.attrs.get("format")) != "tvbo_mc":
            raise ResultFileError(f"{path}: not a result file of tvbo_mc, or damaged")
        if (version := file.attrs["format_version"]) > FORMAT_VERSION:
            raise ResultFileError(
                f"{path}: format {version} is newer than this package reads ({FORMAT_VERSION}); "
                "upgrade tvbo-analysis"
            )
        yield file
        on_failure.pop_all()

"""Tells installed libraries, wherever they lie, from the user's own code."""

from __future__ import annotations

import functools
import os
import re
import sys
from pathlib import Path

SYSTEM_FOLDERS = [
    Path(os.path.realpath(root), name)
    for root in (sys.base_prefix, "/usr", "/")
    for name in ("lib", "lib64")
]
PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
OWN_PACKAGES = {"tvbo_mc", "tvbo_analysis"}


@functools.cache
def _installed_in(folder: Path) -> set[str]:
    """The top-level names that an installer has put in the folder.

    Its records have a version in their names, which those of a project under development lack.
    """
    names = set()
    for listing in "*-*.dist-info/RECORD", "*-*.egg-info/top_level.txt":
        for record in folder.glob(listing):
            names.update(re.findall(r"(?m)^\w+", record.read_text(errors="replace")))
    return names


@functools.cache
def is_installed(file: str) -> bool:
    """Whether a file or folder belongs to Python, to this package or to an installed library."""
    path = Path(os.path.realpath(file))
    ours = [sys.modules[name].__path__[0] for name in OWN_PACKAGES & sys.modules.keys()]
    folders = [*SYSTEM_FOLDERS, *map(_real_path, ours)]
    if PACKAGE_FOLDERS & set(path.parts) or any(map(path.is_relative_to, folders)):
        return True
    for folder in filter(path.is_relative_to, map(_real_path, sys.path)):
        top = path.relative_to(folder).as_posix().partition("/")[0].partition(".")[0]
        if top in _installed_in(folder):
            return True
    return False


@functools.cache
def _real_path(folder: str) -> Path:
    return Path(os.path.realpath(folder))

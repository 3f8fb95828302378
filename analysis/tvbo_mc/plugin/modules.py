"""Logs the user's files that a plug-in loads, and refuses one whose files have changed.

src/python/modules.h describes the log.
"""

from __future__ import annotations

import hashlib
import json
import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path
from typing import Any

from .failures import Misuse
from .libraries import is_installed

# The line under this name is about the plug-in's own file, and shows that it has loaded before.
OWN_FILE = ""


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _hash_of(path: str) -> str:
    try:
        return _digest(Path(path).read_bytes())
    except OSError:
        return ""


def _compile_users_files_afresh() -> None:
    """Python takes cached bytecode for a file that was edited within a second, at the same size."""
    usual = SourceFileLoader.path_stats

    def path_stats(loader: SourceFileLoader, path: str) -> Any:
        if not is_installed(path):
            raise OSError  # The loader then neither reads a cache nor writes one.
        return usual(loader, path)

    SourceFileLoader.path_stats = path_stats  # type: ignore[method-assign,assignment]


class ModuleLog:
    """A file is named by its place on the search path, or else by the way to it from the plug-in's
    folder, which starts with a dot. So a whole project may move, or be copied.
    """

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._plugin = self._folder = ""
        self._search_path: list[str] | None = None  # It is None until the plug-in has loaded.
        self._hashes: dict[str, str] = {}  # by path
        self._ignored: set[str] = set()  # Files and folders that the plug-in has made are here.
        os.set_inheritable(descriptor, False)
        _compile_users_files_afresh()

    def notice(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Takes an audit event. Python opens each source file that it runs, however it is asked."""
        if event == "open" and isinstance(arguments[0], (str, os.PathLike)):
            path = str(arguments[0])
            if path.endswith((".py", ".pyc", ".zip")) and "__pycache__" not in path:
                if arguments[2] & (os.O_WRONLY | os.O_RDWR):
                    self._ignored.add(os.path.abspath(path))
                elif not path.endswith(".zip") or path in sys.path:
                    self._add(path)
        elif event == "exec" and hasattr(arguments[0], "co_filename"):
            path = os.path.abspath(arguments[0].co_filename)
            if self._hashes.pop(path, None):  # It may have been edited since it last ran.
                self._add(path)
        elif event == "import" and arguments[1]:  # Only a compiled module comes with its path.
            self._add(arguments[1])
        elif event == "ctypes.dlopen" and os.sep in str(arguments[0]):
            self._add(str(arguments[0]))
        elif event == "tempfile.mkdtemp":
            self._ignored.add(os.path.abspath(arguments[0]))

    def begin(self, path: str, source: bytes, plugin: str) -> None:
        """Call this once the plug-in's file has first run. `plugin` is its hash in the job."""
        self._plugin, self._search_path = plugin, list(map(os.path.abspath, sys.path))
        self._folder = os.path.dirname(os.path.abspath(path))
        self._hashes.pop(os.path.abspath(path), None)
        self._ignored.add(os.path.abspath(path))  # It is read only once.
        now = {self._name_of(file): digest for file, digest in self._hashes.items()}
        now[OWN_FILE] = _digest(source)
        if (changed := self._first_change(self._read(), now)) is not None:
            self._search_path = None
            subject = f"{changed}, which {path} loads," if changed else path
            raise Misuse(f"{subject} has changed since the result file was begun")
        self._write(now)

    def _first_change(self, logged: dict[str, str], now: dict[str, str]) -> str | None:
        """A file may have been loaded late in an earlier run, or be new to this one."""
        were, are = (
            {(os.path.basename(name), digest): name for name, digest in files.items()}
            for files in (logged, now)
        )
        changed = [are[key] for key in are.keys() - were.keys()] if OWN_FILE in logged else []
        for name in (were[key] for key in were.keys() - are.keys()):
            if _hash_of(self._find(name)) != logged[name]:
                changed.append(name)
        return min(changed, default=None)

    def _add(self, path: str) -> None:
        path = os.path.abspath(path)
        if path in self._hashes or any(map(Path(path).is_relative_to, self._ignored)):
            return
        self._hashes[path] = ""  # Reading the file is an event too.
        if is_installed(path) or not (digest := _hash_of(path)):
            del self._hashes[path]
            return
        self._hashes[path] = digest
        if self._search_path is not None:
            self._write({self._name_of(path): digest})

    def _find(self, name: str) -> str:
        """Gives the file that Python would now load in this one's place."""
        if name.startswith(os.curdir):
            return os.path.normpath(os.path.join(self._folder, name))
        for path in (Path(folder, name) for folder in self._search_path or ()):
            spec = PathFinder.find_spec(path.name.partition(".")[0], [str(path.parent)])
            if spec and spec.origin:
                return spec.origin
        return ""

    def _name_of(self, path: str) -> str:
        names = (os.path.relpath(path, folder) for folder in self._search_path or ())
        found = (name for name in names if name[0] != os.curdir and self._find(name) == path)
        way = os.path.join(os.curdir, os.path.relpath(path, self._folder))
        return min(found, key=len, default=way)

    def _read(self) -> dict[str, str]:
        text = os.pread(self._descriptor, os.fstat(self._descriptor).st_size, 0).decode()
        lines = (line.partition(" ") for line in text.splitlines())
        fields = (rest.rpartition(" ") for plugin, _, rest in lines if plugin == self._plugin)
        return {json.loads(name): digest for name, _, digest in fields}

    def _write(self, files: dict[str, str]) -> None:
        new = files.items() - self._read().items()
        lines = (f"{self._plugin} {json.dumps(name)} {digest}\n" for name, digest in new)
        os.write(self._descriptor, "".join(lines).encode())

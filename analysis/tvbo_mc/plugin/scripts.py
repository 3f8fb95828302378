"""Runs the user's files, so that nothing in them passes from one replication to the next."""

from __future__ import annotations

import gc
import random
import sys
import types
from pathlib import Path

import numpy as np


def seed_globals(seed: list[int]) -> None:
    """Seeds the generators from which libraries draw, with four words."""
    random.seed(seed[0] << 32 | seed[1])
    np.random.seed(seed[2])
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(seed[3])


class Script:
    """A file is read once, and runs with its folder first on the path, as Python runs a script."""

    def __init__(self, path: str) -> None:
        file = Path(path)
        self.source = file.read_bytes()
        self._code = compile(self.source, path, "exec", dont_inherit=True)
        # Under its own name, the file can be imported by the workers that multiprocessing starts.
        is_free = "." not in file.stem and file.stem not in sys.modules
        self.module = types.ModuleType(file.stem if is_free else "tvbo_plugin")
        self.module.__file__, sys.modules[self.module.__name__] = path, self.module
        sys.path.insert(0, str(file.parent))
        self._module_count = 0

    def run(self) -> None:
        """Sets the file's globals afresh. What it draws at random is the same on every rank."""
        seed_globals([0, 0, 0, 0])
        exec(self._code, vars(self.module))
        gc.collect()  # The old globals may be large, and are often in cycles.
        if len(sys.modules) != self._module_count:
            gc.freeze()  # Later collections pass over the new libraries, and so are quick.
        self._module_count = len(sys.modules)

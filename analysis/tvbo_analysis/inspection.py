"""Has a child process read a result file's text before this process does.

HDF5 keeps text in heaps that have no checksum, and can spin or crash on a damaged one, which no
exception handler can stop. The child runs this file as a script. The script imports nothing else
of the package, so that it starts quickly.
"""

import faulthandler
import os
import signal
import subprocess
import sys
from typing import Any

import h5py
import numpy as np

STEP_SECONDS = 0.5  # Each step of reading takes milliseconds, so one this long is spinning.
TEXTS_IN_A_STEP = 4096
STARTED = "started"
# Idle threads of NumPy's BLAS would use up the child's processor time.
ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"], "1")


def inspect_text(descriptor: int) -> None:
    """Raises ValueError if the open file is damaged, and ChildProcessError if no child can tell.

    The child gets the descriptor, since a live run may put another file under the same path.
    """
    environment = os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    try:
        child = subprocess.run(
            [sys.executable, __file__],
            stdin=descriptor,
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise ChildProcessError(f"cannot start Python to read it: {error}") from error
    last_line = child.stderr.strip().rpartition("\n")[2]
    if STARTED not in child.stdout:
        raise ChildProcessError(f"cannot start {sys.executable} to read it: {last_line}")
    if child.returncode != 0:
        raise ValueError(last_line if child.returncode == 1 else "HDF5 hangs or crashes on it")


def _restart_timer() -> None:
    """The timer counts processor time, so a slow disk or a busy machine cannot run it out."""
    if sys.platform == "win32":  # Windows has only timers of elapsed time.
        faulthandler.dump_traceback_later(60, exit=True)
    else:
        signal.setitimer(signal.ITIMER_PROF, STEP_SECONDS)


def _is_in_heap(kind: h5py.h5t.TypeID) -> bool:
    """Heaps hold text of variable length, and the lists that name a dataset's scales."""
    if isinstance(kind, h5py.h5t.TypeStringID):
        return bool(kind.is_variable_str())
    return isinstance(kind, h5py.h5t.TypeVlenID)


def _read_attributes(node: Any) -> None:
    """Reads those that are in a heap, through h5py's low level, which is quicker."""
    names: list[bytes] = []
    h5py.h5a.iterate(node, names.append, order=h5py.h5.ITER_NATIVE)
    for name in names:
        attribute = h5py.h5a.open(node, name)
        kind = attribute.get_type()
        if _is_in_heap(kind) and (shape := attribute.shape) is not None:
            attribute.read(np.empty(shape, kind.dtype))


def _read_dataset(dataset: h5py.Dataset) -> None:
    if not dataset.shape:
        dataset[()]
        return
    for first in range(0, len(dataset), TEXTS_IN_A_STEP):
        _restart_timer()
        dataset[first : first + TEXTS_IN_A_STEP]


def _read_node(node: Any, depth: int) -> None:
    """Reads the text of a group or dataset, and of what lies up to `depth` levels below it."""
    _restart_timer()
    _read_attributes(node)
    if isinstance(node, h5py.h5d.DatasetID) and _is_in_heap(node.get_type()):
        _read_dataset(h5py.Dataset(node))
    if isinstance(node, h5py.h5g.GroupID) and depth > 0:
        names: list[bytes] = []
        node.links.iterate(names.append, order=h5py.h5.ITER_NATIVE)
        for name in names:
            if node.links.get_info(name).type == h5py.h5l.TYPE_HARD:
                _read_node(h5py.h5o.open(node, name), depth - 1)


def _main() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A crash is an answer, not a fault.
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])
    print(STARTED, flush=True)
    _restart_timer()
    file = h5py.File(sys.stdin.buffer, "r")
    _read_node(file["/"].id, depth=3)  # The deepest nodes are /cells/NUMBER/DATASET.
    os._exit(0)  # Freeing HDF5's caches would only take time.


if __name__ == "__main__":
    _main()

"""Pickles functions with all that they use, and gives a digest of what was pickled."""

import functools
import hashlib
import io
import pickle
import pkgutil
import sys
from collections.abc import Callable
from contextlib import ExitStack
from multiprocessing.reduction import ForkingPickler
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from .plugin.libraries import is_installed

# Functions such as numpy.random.normal and scipy.stats.norm refer to these. A rank has its own,
# which it seeds for each replication.
GLOBAL_GENERATORS = {
    id(pkgutil.resolve_name(name)): name for name in ("random:_inst", "numpy.random.mtrand:_rand")
}
# cloudpickle gives each class a random text, by which a second loading finds the first one's class.
CLASS_IDENTIFIERS = cloudpickle.cloudpickle._DYNAMIC_CLASS_TRACKER_BY_ID
CACHED_FUNCTION: type[Any] = type(functools.cache(id))
DISPATCHING_CODE = functools.singledispatch(id).__code__  # type: ignore[attr-defined]
# Python adds these to modules, classes and functions. They say where the code lies, or are caches.
MACHINERY = {"__builtins__", "__cached__", "__loader__", "__spec__", "__warningregistry__"}
INCIDENTAL = {"__file__", "__path__", "__doc__", "__firstlineno__", "__slotnames__"}
INCIDENTAL |= {"_cloudpickle_submodules"}


def _is_users(module: object) -> bool:
    """A compiled module cannot be pickled, so the ranks load it, and log its file."""
    names = vars(module) if isinstance(module, ModuleType) else {}
    if file := names.get("__file__"):
        return file.endswith(".py") and not is_installed(file)
    return "__path__" in names and not all(map(is_installed, names["__path__"]))


def _is_sent_whole(function: Any) -> bool:
    """Whether a function or class is one that cannot be imported from an installed library."""
    module = sys.modules.get(function.__module__)
    is_local = "<locals>" in getattr(function, "__qualname__", "")
    return module is None or module.__name__ == "__main__" or is_local or _is_users(module)


def _with_cache(function: Callable[..., object], options: dict[str, Any]) -> object:
    return functools.lru_cache(**options)(function)


def _dispatching(registry: dict[type, Callable[..., object]]) -> object:
    function = functools.singledispatch(registry[object])
    for kind, implementation in registry.items():
        function.register(kind, implementation)
    return function


class _Reduced:
    """It is pickled as the given recipe."""

    def __init__(self, *recipe: Any) -> None:
        self.recipe = recipe

    def __reduce__(self) -> Any:
        return self.recipe


def _identity(value: object) -> object:
    return value


class _Pickler(cloudpickle.CloudPickler):  # type: ignore[misc]
    """Unless it `tracks_classes`, each loading of its pickle makes new ones."""

    def __init__(self, stream: io.BytesIO, tracks_classes: bool = False) -> None:
        super().__init__(stream)
        self.code_files: set[str] = set()
        self._tracks_classes = tracks_classes
        # These are by the identity of what they replace, which is kept so that no other takes it.
        self._stand_ins: dict[int, tuple[object, _Reduced]] = {}
        self._empty_modules: dict[int, _Reduced] = {}

    def persistent_id(self, value: Any) -> object:
        """Only this hook sees sets and texts. What it gives is pickled in the value's place."""
        if isinstance(value, CodeType):
            self.code_files.add(value.co_filename)
        elif type(value) is str and value in CLASS_IDENTIFIERS and not self._tracks_classes:
            return _Reduced(_identity, (None,))
        elif isinstance(value, (set, frozenset)) and id(value) not in self._stand_ins:
            # The order of a set differs from run to run.
            self._stand_ins[id(value)] = value, (stand_in := _Reduced(set, ()))
            members = sorted(value, key=self._sorting_key)
            stand_in.recipe = type(value), (members,), getattr(value, "__dict__", None)
        return self._stand_ins.get(id(value), (None, None))[1]

    def _sorting_key(self, member: object) -> bytes:
        if isinstance(member, (str, bytes, int, float)):
            return repr(member).encode()
        pickler = _DigestPickler(stream := io.BytesIO())
        pickler._stand_ins = self._stand_ins.copy()  # A member may refer to its own set.
        pickler.dump(member)
        return stream.getvalue()

    def _empty_module(self, names: dict[str, Any]) -> _Reduced:
        """Gives the one module that will hold these globals, for its functions too."""
        if id(names) not in self._empty_modules:
            place = {name: names[name] for name in ("__package__", "__file__") if name in names}
            module = _Reduced(ModuleType, (names["__name__"],), place)
            self._empty_modules[id(names)] = module
            theirs = self.globals_ref.setdefault(id(names), {"__name__": names["__name__"]})
            self._stand_ins[id(theirs)] = theirs, _Reduced(vars, (module,))
        return self._empty_modules[id(names)]

    def reducer_override(self, value: Any) -> Any:
        if name := GLOBAL_GENERATORS.get(id(value)) or _name_of_ufunc(value):
            return pkgutil.resolve_name, (name,)
        if _is_users(value):  # Its contents come after it, since modules may refer to each other.
            names = {name: item for name, item in vars(value).items() if name not in MACHINERY}
            names |= {"__path__": list(value.__path__)} if "__path__" in names else {}
            return _identity, (self._empty_module(vars(value)),), dict(sorted(names.items()))
        if isinstance(value, FunctionType) and "__name__" in value.__globals__:
            self._empty_module(value.__globals__)
        if isinstance(value, functools.cached_property):  # It may hold a lock.
            return type(value), (value.func,), {"attrname": value.attrname}
        if isinstance(value, CACHED_FUNCTION) and _is_sent_whole(value):
            return _with_cache, (value.__wrapped__, value.cache_parameters())
        dispatches = isinstance(value, FunctionType) and value.__code__ is DISPATCHING_CODE
        if dispatches and _is_sent_whole(value):
            return _dispatching, (dict(value.registry),)
        return super().reducer_override(value)


class _DigestPickler(_Pickler):
    """It leaves out what does not bear on results, so what it writes cannot be loaded."""

    def persistent_id(self, value: Any) -> object:
        if type(value) is str and value not in CLASS_IDENTIFIERS:
            return sys.intern(value)  # Equal texts then count alike, even if they are two objects.
        if type(value) is dict and INCIDENTAL & value.keys():
            return {name: item for name, item in value.items() if name not in INCIDENTAL}
        if isinstance(value, CodeType):
            signature = value.co_argcount, value.co_kwonlyargcount, value.co_flags
            names = value.co_varnames, value.co_names, value.co_freevars
            handlers = getattr(value, "co_exceptiontable", None)
            return repr((signature, names, value.co_code, handlers)), list(value.co_consts)
        return super().persistent_id(value)

    def reducer_override(self, value: Any) -> Any:
        if "torch" in sys.modules and sys.modules["torch"].is_tensor(value):
            return tuple, (value.detach().cpu().numpy(),)  # Its own pickle holds an address.
        if "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame):
            return tuple, (list(value.items()),)  # Reading it may regroup its columns in memory.
        return super().reducer_override(value)


def _name_of_ufunc(value: object) -> str | None:
    """SciPy's do not know their module, and pickle may take the script that imported one for it."""
    if not isinstance(value, np.ufunc):
        return None
    is_scipys = getattr(sys.modules.get("scipy.special"), value.__name__, None) is value
    return f"scipy.special:{value.__name__}" if is_scipys else None


def pickle_whole(value: object, tracks_classes: bool = False) -> tuple[bytes, str, set[str]]:
    """Gives the pickle, its digest, and the names of the files that its code came from.

    The user's own modules go as they are in memory, and installed libraries by their names.
    """
    stream, digested = io.BytesIO(), io.BytesIO()
    registered = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as afterwards:
        for name, module in list(sys.modules.items()):
            if name not in registered and _is_users(module) and module.__name__ == name:
                cloudpickle.register_pickle_by_value(module)
                afterwards.callback(cloudpickle.unregister_pickle_by_value, module)
        pickler = _Pickler(stream, tracks_classes)
        pickler.dump(value)
        _DigestPickler(digested).dump(value)
    return stream.getvalue(), hashlib.sha256(digested.getvalue()).hexdigest(), pickler.code_files


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, value: object) -> object:
        return value


def _by_value(_: object, value: object) -> Any:
    if isinstance(value, (FunctionType, type)) and _is_sent_whole(value):
        return unpickle, (pickle_whole(value, tracks_classes=True)[0],)
    return NotImplemented


def unpickle(data: bytes) -> Any:
    """The functions belong to no module here, so multiprocessing is told to send them whole."""
    ForkingPickler.reducer_override = _by_value  # type: ignore[method-assign]
    return _Unpickler(io.BytesIO(data)).load()

import collections
import os
import subprocess
from pathlib import Path

import pytest

# Open MPI leaks by design, from modules that it has unloaded by the time of the report.
# test_unit.py and test_leaks.py turn the check back on.
SANITIZER_OPTIONS = "verify_asan_link_order=0:allocator_may_return_null=1:detect_leaks=0"
os.environ["ASAN_OPTIONS"] = SANITIZER_OPTIONS
# A race ends the run at once. Open MPI's own threads use atomics that ThreadSanitizer cannot see.
os.environ["TSAN_OPTIONS"] = "halt_on_error=1:ignore_noninstrumented_modules=1:atexit_sleep_ms=0"


# Each case of these reaches code of its own.
NEVER_THINNED = {"test_unit.py", "test_fuzz_targets.py", "test_leaks.py", "test_conformance.py"}
SHARES = 6


def share_of_commit() -> int:
    """The commit's hash decides, which a shallow clone has too. Outside a repository it is 0."""
    try:
        name = subprocess.check_output(
            ["git", "rev-parse", "HEAD"], cwd=Path(__file__).parent, stderr=subprocess.DEVNULL
        )
    except (OSError, subprocess.CalledProcessError):
        return 0
    return int(name, 16) % SHARES


def pytest_addoption(parser):
    parser.addoption(
        "--thin",
        type=int,
        choices=range(SHARES),
        nargs="?",
        const=share_of_commit(),
        help="run this sixth of each test's cases; by default the commit decides which",
    )


def pytest_collection_modifyitems(config, items):
    """A test with fewer than six cases keeps one too."""
    share = config.getoption("thin")
    if share is None:
        return
    cases = collections.defaultdict(list)
    for item in items:
        cases[item.path, item.originalname].append(item)
    kept = {item for own in cases.values() for item in own[share % len(own) :: SHARES]}
    items[:] = [item for item in items if item in kept or item.path.name in NEVER_THINNED]


def pytest_terminal_summary(terminalreporter, config):
    if (share := config.getoption("thin")) is not None:
        terminalreporter.write_line(
            f"This run took a sixth of the cases; --thin={share} repeats it."
        )


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    if hasattr(config, "workerinput"):  # Only the process that leads the others has the totals.
        return
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    failed = len(stats.get("failed", [])) + len(stats.get("error", []))
    print(f"{len(stats.get('passed', []))} passed, {failed} failed")

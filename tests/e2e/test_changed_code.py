"""A result is never continued, or called complete, once a file that its plug-in loaded changes."""

import os
import shutil
import sys
import sysconfig

import h5py
import pytest
from numpy.testing import assert_array_equal

from support.runner import cells, compile_c, job_text, launch

REST = {
    "study": {"n": 3, "replications": 2, "trace": "yes"},
    "space": {"points": 4},
    "time": {"kernel": "constant"},
}
MINE = {"acquisition": "plugin", "plugin": "mine.py"}

PLUGIN = """\ufeff# This comment ends in a backslash \\
import first, elsewhere, library
import ctypes, importlib.util, pathlib, runpy, shutil, tempfile
here = pathlib.Path(__file__).parent
ctypes.CDLL(here / "compiled.so")
with tempfile.TemporaryDirectory() as folder:
    runpy.run_path(shutil.copy(here / "last.py", folder))

def choose(view):
    if view.step == 3:
        import late
        spec = importlib.util.spec_from_file_location("any", here / "by path.py")
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
    return 0
"""
USED = {
    "first.py": "from größe import inner",
    "größe/inner.py": "import last",
    "last.py": "",
    "late.py": "",
    "by path.py": "",
    "../path/elsewhere.py": "",
}
UNUSED = {
    "unused.py": "",
    "../path/library/__init__.py": "",
    "../path/library-1.0.dist-info/RECORD": "library/__init__.py,,",
}


def run(folder, *options, path="path"):
    variables = {"PYTHONPATH": str(folder.parent / path)}
    return launch(folder, "job.cfg", *options, environment=variables)


def build(folder, value):
    (folder / "compiled.c").write_text(f"int value = {value};")
    compile_c(folder / "compiled.c", folder / "compiled.so", "-shared", "-fPIC")


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    other = {"other.py": "def choose(view): return 1"}
    job = job_text(**REST, policy_mine=MINE, policy_other=MINE | {"plugin": "other.py"})
    for name, text in ({"mine.py": PLUGIN, "job.cfg": job} | other | USED | UNUSED).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    build(folder, 1)
    done = run(folder)
    assert done.returncode == 0, done.stderr
    return folder


def assert_refused(done, name):
    assert done.returncode == 2, name
    assert f"{os.path.basename(name)}, which" in done.stderr
    assert done.stderr.endswith("add --redo policy=mine\n")


@pytest.mark.long
def test_a_change_in_any_file_that_was_loaded_is_noticed_and_no_other(project):
    for name, text in USED.items():
        (project / name).write_text(text + "# changed", encoding="utf-8")
        assert_refused(run(project), name)
        (project / name).write_text(text, encoding="utf-8")
    for name, text in UNUSED.items():
        (project / name).write_text(text + "# changed")
    assert "is complete already" in run(project).stderr
    build(project, 2)
    assert_refused(run(project), "compiled.so")
    assert "discarded 1 cell" in run(project, "--redo=policy=mine").stderr
    assert "is complete already" in run(project).stderr


def test_a_project_may_move_but_another_file_may_not_take_a_modules_place(project):
    moved = shutil.move(project, project.parent / "moved")
    (moved / "mine.py").rename(moved / "renamed.py")
    (moved / "job.cfg").write_text((moved / "job.cfg").read_text().replace("mine.py", "renamed.py"))
    shutil.copytree(project.parent / "path", project.parent / "other")
    assert "is complete already" in run(moved, path="other").stderr
    (project.parent / "other/elsewhere.py").write_text("# changed")
    assert_refused(run(moved, path="other"), "elsewhere.py")
    shutil.copytree(moved, copy := moved.parent / "copy")
    (copy / "by path.py").write_text("# changed")
    assert_refused(run(copy), "by path.py")
    (copy / "by path.py").write_text("")
    (copy / "late").mkdir()
    (copy / "late/__init__.py").write_text("# A package comes before a module of its name.")
    assert_refused(run(copy), "late.py")
    (moved / "library.py").write_text("")
    assert_refused(run(moved), "library.py")


EXTENSION = """
#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "fast", .m_doc = DOC};
PyMODINIT_FUNC PyInit_fast(void) { return PyModuleDef_Init(&module); }
"""


def test_a_compiled_module_counts(tmp_path):
    (tmp_path / "fast.c").write_text(EXTENSION)
    (tmp_path / "mine.py").write_text("import fast\ndef choose(view): return 0")
    (tmp_path / "job.cfg").write_text(job_text(**REST, policy_mine=MINE))
    for text in "ab":
        options = ["-shared", "-fPIC", f"-I{sysconfig.get_path('include')}", f'-DDOC="{text}"']
        compile_c(tmp_path / "fast.c", tmp_path / "fast.so", *options)
        done = run(tmp_path)
    assert_refused(done, "fast.so")


def write_simple(folder, source):
    (folder / "helper.py").write_text("CHOICE = 0")
    (folder / "mine.py").write_text(source)
    (folder / "job.cfg").write_text(job_text(**REST, policy_mine=MINE))


def test_an_edit_within_a_second_is_not_hidden_by_cached_bytecode(tmp_path):
    write_simple(tmp_path, "import helper\ndef choose(view): return helper.CHOICE")
    helper = tmp_path / "helper.py"
    assert os.spawnl(os.P_WAIT, sys.executable, sys.executable, "-m", "py_compile", helper) == 0
    before = helper.stat()
    helper.write_text("CHOICE = 3")
    os.utime(helper, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run(tmp_path).returncode == 0
    assert_array_equal(cells(h5py.File(tmp_path / "job.h5"))[0]["choice"], 3)


@pytest.mark.parametrize("early", ["import helper", ""])
def test_a_module_that_changes_during_the_run_is_not_used(tmp_path, early):
    source = (
        f"import os, subprocess\n{early}\n"
        "def choose(view):\n"
        "    import helper\n"
        "    if helper.CHOICE == 0:\n"
        "        subprocess.run('echo CHOICE = 1 > helper.py', shell=True)\n"
        "        os._exit(1)\n"
        "    return helper.CHOICE"
    )
    write_simple(tmp_path, source)
    done = run(tmp_path)
    assert (done.returncode, "has changed since" in done.stderr) == (1, True)
    with h5py.File(tmp_path / "job.h5") as results:
        assert cells(results)[0]["failure"][1] == -1  # It is pending, and not lost to the study.


def test_a_file_that_is_run_at_every_step_may_not_change_between_them(tmp_path):
    source = (
        "import runpy, subprocess\n"
        "def choose(view):\n"
        "    subprocess.run(f'echo CHOICE = {view.step} > helper.py', shell=True)\n"
        "    return runpy.run_path('helper.py')['CHOICE']"
    )
    write_simple(tmp_path, source)
    done = run(tmp_path)
    assert (done.returncode, '"helper.py" differs' in done.stderr) == (1, True)


def test_shards_that_ran_different_code_do_not_merge(tmp_path):
    write_simple(tmp_path, "def choose(view): return __import__('helper').CHOICE")
    for index in range(2):
        (tmp_path / "helper.py").write_text(f"CHOICE = {index}")
        assert run(tmp_path, f"--shard={index}/2").returncode == 0
    done = launch(tmp_path, "--merge", "all.h5", "job.0-of-2.h5", "job.1-of-2.h5")
    assert (done.returncode, '"helper.py" differs' in done.stderr) == (2, True)


def test_editing_one_of_two_identical_plugins_leaves_the_other_alone(tmp_path):
    for choice, name in enumerate("ab"):
        (tmp_path / name).mkdir()
        write_simple(tmp_path / name, "import helper\ndef choose(view): return helper.CHOICE")
        (tmp_path / name / "helper.py").write_text(f"CHOICE = {choice}")
    policies = {f"policy_{name}": MINE | {"plugin": f"{name}/mine.py"} for name in "ab"}
    (tmp_path / "job.cfg").write_text(job_text(**REST, **policies))
    assert run(tmp_path).returncode == 0
    (tmp_path / "a/mine.py").write_text("def choose(view): return 3")
    assert "discarded 1 cell" in run(tmp_path, "--redo=policy=a").stderr
    (tmp_path / "b/helper.py").write_text("CHOICE = 2")
    assert run(tmp_path).stderr.endswith("add --redo policy=b\n")

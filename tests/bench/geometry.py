"""Spaces, beside GeometricKernels and SciPy. `--check` reads, builds and factors a space."""

import time
from pathlib import Path

import numpy as np
from geometric_kernels import spaces
from geometric_kernels.kernels import MaternKarhunenLoeveKernel
from scipy import sparse
from scipy.sparse.linalg import eigsh
from timing import heading, row, seconds_and_megabytes

from support import shapes
from support.runner import job_text
from support.spaces import covariance_at

POINTS, NU, LENGTHSCALE = 2000, 2.5, 0.6
KERNEL = shapes.kernel_keys(NU, LENGTHSCALE)


def time_space(folder: Path, **keys: object) -> tuple[float, float]:
    job = job_text(study={"n": 2}, space=keys, time={"kernel": "markov", "epsilon": 1})
    return seconds_and_megabytes(folder, job, "--check")


def manifolds(folder: Path) -> None:
    heading("Space", "Levels", "GeometricKernels, s", "tvbo_mc, s", "Ratio", "Largest difference")
    turns = shapes.rotations(3, POINTS)
    cases = [
        ("S²", spaces.Hypersphere(2), 25, turns[:, 0], {"domain": "sphere"}),
        ("SO(3)", spaces.SpecialOrthogonal(3), 20, turns, {"domain": "so"}),
        ("SU(3)", spaces.SpecialUnitary(3), 19, shapes.unitaries(3, POINTS), {"domain": "su"}),
    ]
    for name, space, levels, points, domain in cases:
        kernel = MaternKarhunenLoeveKernel(space, levels)
        parameters = {"nu": np.array([NU]), "lengthscale": np.array([LENGTHSCALE])}
        started = time.perf_counter()
        expected = kernel.K(parameters, points, points)
        theirs = time.perf_counter() - started

        keys = {**domain, **KERNEL, "max_eigenvalue": space.get_eigenvalues(levels).max() + 1e-9}
        keys |= {"matrix_size": 3} if points.ndim == 3 else {}
        error = np.abs(covariance_at(folder, points[:200], **keys) - expected[:200, :200]).max()
        shapes.save_points(folder / "points.txt", points)
        ours, _ = time_space(folder, points_file="points.txt", **keys)
        row(name, levels, f"{theirs:.1f}", f"{ours:.2f}", f"{theirs / ours:.1f}", f"{error:.0e}")


def meshes(folder: Path) -> None:
    heading("Vertices", "Eigenpairs", "eigsh, s", "tvbo_mc, s", "Ratio", "Peak MB")
    vertices, triangles = shapes.sphere_mesh(50_000)
    vertices *= [1.3, 1, 0.8]
    shapes.save_mesh(folder / "mesh.obj", vertices, triangles)
    stiffness, mass = shapes.stiffness_and_mass(vertices, triangles)
    for count in (50, 200, 500):
        started = time.perf_counter()
        eigenvalues, _ = eigsh(stiffness, count, sparse.diags(mass).tocsc(), sigma=-0.01)
        theirs = time.perf_counter() - started
        cut = {"max_eigenvalue": eigenvalues.max() + 1e-6}
        ours, megabytes = time_space(folder, domain="mesh", file="mesh.obj", **KERNEL, **cut)
        timings = f"{theirs:.1f}", f"{ours:.1f}", f"{theirs / ours:.1f}"
        row(f"{len(vertices):,}", count, *timings, f"{megabytes:.0f}")

"""Points, graphs and meshes for the tests and benchmarks, and their kernels by the textbook."""

from pathlib import Path

import numpy as np
from scipy import sparse, stats
from scipy.spatial import ConvexHull


def weights(eigenvalues: np.ndarray, nu: float, lengthscale: float, dimension: int) -> np.ndarray:
    if nu == np.inf:
        return np.exp(-(lengthscale**2) * eigenvalues / 2)
    return (1 + lengthscale**2 * eigenvalues / (2 * nu)) ** (-nu - dimension / 2)


def kernel_keys(nu: float, lengthscale: float) -> dict[str, object]:
    smoothness = {} if nu == np.inf else {"kernel": "matern", "nu": nu}
    return {**smoothness, "lengthscale": lengthscale}


def rotations(n: int, count: int, seed: int = 1) -> np.ndarray:
    return stats.special_ortho_group.rvs(n, count, random_state=seed)


def unitaries(n: int, count: int, seed: int = 1) -> np.ndarray:
    matrices = stats.unitary_group.rvs(n, count, random_state=seed)
    return matrices / np.linalg.det(matrices)[:, None, None] ** (1 / n)


def save_points(path: Path, points: np.ndarray, digits: int = 17) -> Path:
    rows = np.ascontiguousarray(points).reshape(len(points), -1).view(float)
    np.savetxt(path, rows, f"%.{digits}g")
    return path


def sphere_mesh(count: int) -> tuple[np.ndarray, np.ndarray]:
    """The hull of a Fibonacci spiral."""
    height, angle = 1 - (2 * np.arange(count) + 1) / count, np.arange(count) * np.pi * (5**0.5 - 1)
    radius = np.sqrt(1 - height**2)
    vertices = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), height])
    return vertices, ConvexHull(vertices).simplices


def save_mesh(path: Path, vertices: np.ndarray, triangles: np.ndarray) -> Path:
    with path.open("w") as file:
        np.savetxt(file, vertices, "v %.17g %.17g %.17g")
        np.savetxt(file, triangles + 1, "f %d %d %d")
    return path


def stiffness_and_mass(
    vertices: np.ndarray, triangles: np.ndarray
) -> tuple[sparse.csc_matrix, np.ndarray]:
    """Linear finite elements: S_ij = e_i·e_j / 4A, for the edges e opposite corners i and j."""
    corners = vertices[triangles]
    edges = np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)
    areas = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1) / 2
    local = edges @ edges.transpose(0, 2, 1) / (4 * areas[:, None, None])
    rows, columns = np.repeat(triangles, 3, axis=1), np.tile(triangles, 3)
    stiffness = sparse.csc_matrix((local.ravel(), (rows.ravel(), columns.ravel())))
    return stiffness, np.bincount(triangles.ravel(), np.repeat(areas / 3, 3))

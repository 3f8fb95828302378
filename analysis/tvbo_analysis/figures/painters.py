"""Colours a square, a torus, a sphere or a mesh by a value at each candidate."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from numpy.typing import NDArray

Array = NDArray[Any]
PIXELS = 160  # along the shorter side of a flat map


@dataclass(frozen=True)
class Painter:
    paint: Callable[[Any, xr.Dataset, Array, int], ScalarMappable]
    """Takes the axes, the cell, a value for each candidate, and a candidate to face."""
    place: Callable[[Array], Array] | None = None
    """Where points fall on a flat map."""
    projection: str | None = None
    view: str = ""


def _nearest(pixels: Array, points: Array) -> Array:
    """For each pixel, its candidate. A row at a time, to bound the memory."""
    half_norms = (points**2).sum(axis=1) / 2
    return np.array([(row @ points.T - half_norms).argmax(axis=1) for row in pixels])


def _paint_square(axes: Axes, cell: xr.Dataset, values: Array, _facing: int) -> ScalarMappable:
    points, is_torus = cell["points"].to_numpy(), cell.attrs["space_domain"] == "torus"
    side = 2 * np.pi if is_torus else 1
    ticks = side * (np.arange(PIXELS) + 0.5) / PIXELS
    pixels = np.stack(np.meshgrid(ticks, ticks), axis=-1)
    if is_torus:  # on circles, so that distances wrap round
        pixels, points = (np.concatenate([np.cos(a), np.sin(a)], -1) for a in (pixels, points))
    name = "angle" if is_torus else "x"
    axes.set(xlabel=f"{name}₁", ylabel=f"{name}₂")
    return axes.imshow(values[_nearest(pixels, points)], extent=(0, side, 0, side), origin="lower")


def _longitude_latitude(points: Array) -> Array:
    x, y, z = points.T
    return np.column_stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])


def _paint_sphere(axes: Axes, cell: xr.Dataset, values: Array, _facing: int) -> ScalarMappable:
    edges = np.linspace(-np.pi, np.pi, 2 * PIXELS + 1), np.linspace(-np.pi, np.pi, PIXELS + 1) / 2
    east, north = np.meshgrid(*((edge[1:] + edge[:-1]) / 2 for edge in edges))
    across = np.cos(north)
    pixels = np.stack([across * np.cos(east), across * np.sin(east), np.sin(north)], axis=-1)
    axes.set(xlabel="longitude, −180° to 180°", ylabel="latitude", xticks=[])
    axes.set_yticks(np.radians([-60, -30, 0, 30, 60]))
    nearest = _nearest(pixels, cell["points"].to_numpy())
    return axes.pcolormesh(*edges, values[nearest], rasterized=True)


def _paint_mesh(
    side: int, axes: Any, cell: xr.Dataset, values: Array, facing: int
) -> ScalarMappable:
    points = cell["points"].to_numpy()
    if "triangles" in cell:
        triangles = cell["triangles"].to_numpy()
        colours = axes.plot_trisurf(*points.T, triangles=triangles, cmap="viridis", rasterized=True)
        colours.set_array(values[triangles].mean(axis=1))
        colours.autoscale()
    else:
        colours = axes.scatter(*points.T, c=values, depthshade=False, rasterized=True)
    towards = side * (points[[facing]] - points.mean(axis=0))
    azimuth, elevation = np.degrees(_longitude_latitude(towards)[0])
    axes.view_init(elevation, azimuth)
    sizes = np.ptp(points, axis=0)
    axes.set_box_aspect(np.maximum(sizes, sizes.max() / 10), zoom=0.9)
    axes.set(xlabel="x", ylabel="y", zlabel="z")
    axes.locator_params(nbins=3)
    return cast(ScalarMappable, colours)


def painters_for(cell: xr.Dataset) -> list[Painter]:
    """One for each view of the cell's domain; none if it is not a surface."""
    match cell.attrs["space_domain"], cell.sizes["axis"]:
        case "cube" | "torus", 2:
            return [Painter(_paint_square, np.asarray)]
        case "sphere", 3:
            return [Painter(_paint_sphere, _longitude_latitude, "hammer")]
        case "mesh", 3:
            sides = {"front": 1, "back": -1}
            return [Painter(partial(_paint_mesh, s), None, "3d", view) for view, s in sides.items()]
    return []

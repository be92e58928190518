"""Drawing a unit with three inputs as a plane that cuts the unit cube.

A still picture has no depth, so the cut is drawn where it meets the cube's edges, the edges are bold on the side where
the unit fires, and the view is chosen so that the plane is not seen edge on.
"""

from fractions import Fraction
from itertools import combinations, product

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from tcircuit.plots.plane import STYLES, Plane, draw_point, name_text

_CORNERS = list(product((0, 1), repeat=3))
_EDGES = [(a, b) for a, b in combinations(_CORNERS, 2) if sum(x != y for x, y in zip(a, b, strict=True)) == 1]
_DEPTHS = [(0.4, 0.3), (-0.4, 0.3), (0.3, 0.4), (-0.3, 0.4)]  # where the second axis points on the page
_REACH = 0.16  # how far beyond the cube a plane is drawn that only touches it
COLOUR = STYLES[0][0]

Points = NDArray[np.float64]


def draw_cube(axes: Axes, space: Plane) -> None:
    (line,) = space.lines
    bias, *weights = line.on_bits(space.bipolar)
    sums = {corner: bias + sum(w * x for w, x in zip(weights, corner, strict=True)) for corner in _CORNERS}
    scale = max(map(abs, weights)) or 1
    normal = np.array([float(weight / scale) for weight in weights])
    # The line of sight is (-x, 1, -y). The first view is the usual one, and is kept unless another is clearly better.
    facing = [abs(normal @ (-x, 1, -y)) for x, y in _DEPTHS]
    depth = next(d for d, seen in zip(_DEPTHS, facing, strict=True) if seen >= min(max(facing), 0.35))
    view, sight = np.array([(1, 0), depth, (0, 1)]), normal @ (-depth[0], 1, -depth[1])

    def stroke(start: object, end: object, total: Fraction) -> None:
        fires = total > 0 or (total == 0 and not line.strict)
        colour, width = (COLOUR, 2.6) if fires else ("0.55", 0.9)
        is_behind = total != 0 and (total > 0) == (sight > 0)
        axes.plot(
            *(np.array([start, end], float) @ view).T, color=colour, linewidth=width, zorder=1 if is_behind else 3
        )

    for a, b in _EDGES:
        if sums[a] * sums[b] < 0:
            cut = np.add(a, np.subtract(b, a) * float(sums[a] / (sums[a] - sums[b])))
            stroke(a, cut, sums[a])
            stroke(cut, b, sums[b])
            axes.plot(*cut @ view, "D", markersize=3.5, color=COLOUR, zorder=4)
        else:
            stroke(a, b, sums[a] + sums[b])
    low, high = min(sums.values()), max(sums.values())
    if low <= 0 <= high and any(weights):
        outline = _section(normal, float(bias / scale), 0 if low < 0 < high else _REACH) @ view
        axes.fill(*outline.T, facecolor=("#bcdcf0", 0.72), edgecolor=COLOUR, linewidth=0.9, zorder=2)

    middle = np.full(3, 0.5) @ view
    for corner, value in space.values.items():
        x, y = np.array(corner) @ view
        draw_point(axes, (x, y), value, space.labels.get(corner, ""), x > middle[0], 11, 9 if y > middle[1] else -9)
    _draw_key(axes, space, view)
    axes.update_datalim(middle + np.array([(-1.15, -1.15), (1.15, 0.9)]))
    axes.set(aspect="equal", xmargin=0, ymargin=0)
    axes.set_axis_off()


def _section(normal: Points, bias: float, reach: float) -> Points:
    """The corners, in order, of the plane's part in a cube that is larger by `reach` all round."""
    points = []
    for a, b in np.array(_EDGES) * (1 + 2 * reach) - reach:
        here, there = a @ normal + bias, b @ normal + bias
        if here * there <= 1e-12 and abs(here - there) > 1e-12:
            points.append(a + (b - a) * np.clip(here / (here - there), 0, 1))
    flat = np.delete(np.array(points) - np.mean(points, 0), np.argmax(abs(normal)), 1)
    return np.array(points)[np.argsort(np.arctan2(*flat.T))]


def _draw_key(axes: Axes, space: Plane, view: Points) -> None:
    """An arrow for each axis, towards true, beside an edge that runs its way."""
    is_left = view[1, 0] < 0
    starts = (0, -0.26), (-0.3 if is_left else 1.3, -0.08), (1.36 if is_left else -0.36, 0)
    for k, (name, start, along) in enumerate(zip(space.axes, starts, view, strict=True)):
        tail, tip = start + 0.25 * along, start + 0.75 * along
        axes.annotate("", tuple(tip), tuple(tail), arrowprops={"arrowstyle": "-|>", "color": "0.3"})
        offset = [(0, -0.09), (-0.07 if is_left else 0.07, -0.07), (0.09 if is_left else -0.09, 0)][k]
        side = "center" if k != 1 else "right" if is_left else "left"
        turn = 90 if k == 2 and len(name) > 3 else 0
        x, y = (tail + tip) / 2 + offset
        axes.text(x, y, name_text(name), ha=side, va="center", rotation=turn, fontsize=11)

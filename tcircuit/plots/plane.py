"""Drawing units with two inputs as lines across the unit square.

A true point is filled and a false one hollow, lines differ in their dashes, and the side on which a unit fires has
an arrow, so nothing depends on colour.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import compress, cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from tcircuit.model.names import shown
from tcircuit.model.tabulation import UNSPECIFIED

STYLES = list(zip(["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#666666"], ["-", "--", "-.", ":", "-"], strict=True))
_MARGIN = 0.55  # around the unit square, in its own widths

Corner = tuple[int, ...]


class Line(NamedTuple):
    label: str
    weights: Sequence[Fraction]  # the bias, then one for each axis
    strict: bool = True  # whether a sum of 0 fails to fire

    def on_bits(self, bipolar: Sequence[bool]) -> list[Fraction]:
        """The weights for axes that run from 0 to 1, where those that are `bipolar` stand for -1 to +1."""
        bias, *weights = self.weights
        return [bias - sum(compress(weights, bipolar)), *(w * (1 + b) for w, b in zip(weights, bipolar, strict=True))]


class Plane(NamedTuple):
    title: str
    axes: Sequence[str]
    lines: list[Line]
    values: dict[Corner, int]  # of the corners that occur: 0, 1 or UNSPECIFIED
    labels: dict[Corner, str]
    bipolar: Sequence[bool] = (False, False)  # by axis
    key: Mapping[int, str] = {}  # what each of the values means
    note: str = ""


def draw_plane(axes: Axes, plane: Plane, size: int) -> list[Line2D]:
    across, up = (("-1", "+1") if is_bipolar else ("0", "1") for is_bipolar in plane.bipolar)
    limits = -_MARGIN, 1 + _MARGIN
    axes.set(xlim=limits, ylim=limits, aspect="equal")
    axes.set_xticks((0, 1), across, fontsize=size)
    axes.set_yticks((0, 1), up, fontsize=size)
    axes.set_xlabel(name_text(plane.axes[0]), fontsize=size, labelpad=0)
    axes.set_ylabel(name_text(plane.axes[1]), fontsize=size, labelpad=6, rotation=0 if len(plane.axes[1]) < 4 else 90)
    axes.set_title(plane.title, fontsize=size)
    axes.plot((0, 1, 1, 0, 0), (0, 0, 1, 1, 0), color="0.85", linewidth=0.8, zorder=1)
    handles = [_draw_line(axes, line, plane.bipolar, *style) for line, style in zip(plane.lines, cycle(STYLES))]
    for corner, value in plane.values.items():
        draw_point(axes, corner, value, plane.labels.get(corner, ""), bool(corner[0]), size)
    return handles


def point_style(value: int) -> dict[str, Any]:
    marker, face = ("X", "0.6") if value == UNSPECIFIED else ("o", "black" if value else "white")
    return {"marker": marker, "color": "black", "markerfacecolor": face}


def draw_point(axes: Axes, at: Sequence[float], value: int, label: str, is_right: bool, size: int, up: int = 0) -> None:
    axes.plot(*at, markersize=size + 1, zorder=5, **point_style(value))
    if label:
        offset, side = ((10, up), "left") if is_right else ((-10, up), "right")
        text = axes.annotate(label, (at[0], at[1]), offset, textcoords="offset points", ha=side, va="center", zorder=6)
        text.set_path_effects([withStroke(linewidth=2, foreground="white")])  # lines may pass behind it


def _draw_line(axes: Axes, line: Line, bipolar: Sequence[bool], colour: str, dashes: Any) -> Line2D:
    """Shade the part of the frame where the sum is positive, and draw its edge."""
    exact = line.on_bits(bipolar)
    scale = max(map(abs, exact)) or 1
    bias, *weights = (float(weight / scale) for weight in exact)
    normal = np.array(weights)
    if not any(exact):  # the sum is 0 everywhere, so the comparison alone decides
        bias = float(not line.strict)
    frame = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (1 + 2 * _MARGIN) - _MARGIN
    sums = (frame @ normal + bias).tolist()
    region, ends = [], []
    for k, (here, there) in enumerate(zip(sums, [*sums[1:], sums[0]], strict=True)):
        region += [frame[k]] if here > 0 else []
        if (here > 0) != (there > 0):
            ends.append(frame[k] + (frame[(k + 1) % 4] - frame[k]) * here / (here - there))
            region.append(ends[-1])
    if region:
        axes.fill(*np.transpose(region), color=colour, alpha=0.11, linewidth=0)
    if ends:
        axes.plot(*np.transpose(ends), color=colour, linestyle=dashes, linewidth=2)
        middle = np.average(ends, 0, (0.7, 0.3))  # from the very middle, the arrow would often point at a corner
        tip = middle + 0.17 * normal / np.hypot(*normal)
        axes.annotate(
            "", tuple(tip), tuple(middle), arrowprops={"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0}
        )
    return Line2D([], [], color=colour, linestyle=dashes, linewidth=2)


def name_text(name: str) -> str:
    return plain_text(shown(name), 20)


def plain_text(text: str, limit: int) -> str:
    """Text in which Matplotlib finds no mathematics."""
    return (text if len(text) <= limit else text[: limit - 1] + "…").replace("$", r"\$")

"""Examples with two features at their own coordinates, and a line or the two convex hulls among them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from tcircuit.errors import InputError
from tcircuit.explanation import Explanation
from tcircuit.model.dataset import Dataset
from tcircuit.plots.plane import STYLES, name_text, plain_text, point_style
from tcircuit.units.hulls import named_point

BLUE, ORANGE = STYLES[0][0], STYLES[1][0]
_MOST_LABELS = 4

Key = list[tuple[Any, str]]  # a legend's handles, and what each means


class Cloud(NamedTuple):
    axes: Sequence[str]
    points: NDArray[np.float64]
    labels: NDArray[np.bool_]
    meanings: Sequence[str]  # of a false point and of a true one
    are_bits: bool = False

    @classmethod
    def of_data(cls, data: Dataset, k: int) -> "Cloud":
        meanings = [f"{name_text(data.outputs[k])} = {plain_text(value, 24)}" for value in data.classes[k]]
        return cls(data.inputs, np.asarray(data.numerators / data.denominator, float), data.labels[:, k], meanings)

    @property
    def frame(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The middle of the picture, and half its width and height."""
        low, high = self.points.min(0), self.points.max(0)
        spans = np.where(high > low, high - low, np.maximum(abs(high), 1))
        return (low + high) / 2, spans * (1.05 if self.are_bits else 0.75 if len(self.points) < 20 else 0.6)

    @property
    def key(self) -> Key:
        marks = [(Line2D([], [], linestyle="", **point_style(value)), self.meanings[value]) for value in (1, 0)]
        return [mark for mark, present in zip(marks, (self.labels, ~self.labels), strict=True) if present.any()]


def draw_cloud(axes: Axes, cloud: Cloud, size: int) -> None:
    middle, reach = cloud.frame
    axes.set(xlim=(middle[0] - reach[0], middle[0] + reach[0]), ylim=(middle[1] - reach[1], middle[1] + reach[1]))
    axes.set_box_aspect(1)
    axes.tick_params(labelsize=size)
    for axis, name, values in zip((axes.xaxis, axes.yaxis), cloud.axes, cloud.points.T, strict=True):
        axis.set_label_text(name_text(name), fontsize=size)
        axis.set_major_locator(MaxNLocator(size // 2, steps=[1, 2, 5, 10]))
        if cloud.are_bits:
            axis.set_ticks(np.unique(values))
    for value in (0, 1):
        mark: dict[str, Any] = {"markersize": size if len(cloud.points) < 20 else size / 2.5, "markeredgewidth": 0.7}
        axes.plot(*cloud.points[cloud.labels == value].T, linestyle="", zorder=4, **mark, **point_style(value))


def draw_boundary(axes: Axes, cloud: Cloud, weights: Sequence[Fraction], strict: bool, band: Fraction | None) -> Key:
    """The line on which the sum is 0, a shade where the unit fires, and the edges of any dead band."""
    middle, reach = cloud.frame
    scale = max(map(abs, weights)) or 1
    bias, *rest = (float(weight / scale) for weight in weights)
    # In a picture that runs from -1 to 1, the sum is height + normal·point.
    normal, height = np.array(rest) * reach, bias + np.dot(rest, middle)
    shade: dict[str, Any] = {"color": BLUE, "alpha": 0.13, "linewidth": 0}
    edge: dict[str, Any] = {"color": BLUE, "linestyle": ":", "linewidth": 1.2}
    if length := np.hypot(*normal):
        across, along = normal / length, np.array([-normal[1], normal[0]]) / length

        def ends(level: float, beyond: float = 0) -> NDArray[np.float64]:
            foot = across * (np.clip((level - height) / length, -2, 2) + beyond)
            return np.array([middle + reach * (foot + 2 * sign * along) for sign in (-1, 1)])

        axes.fill(*np.vstack([ends(0), ends(0, 4)[::-1]]).T, **shade)
        axes.plot(*ends(0).T, color=BLUE, linewidth=2)
        for level in (-band, band) if band else ():
            axes.plot(*ends(float(level / scale)).T, **edge)
    elif bias > 0 or (not bias and not strict):
        axes.axhspan(*axes.get_ylim(), **shade)
    key: Key = [(Line2D([], [], color=BLUE, linewidth=2), "the sum is 0"), (Patch(**shade), "the unit fires")]
    return key + [(Line2D([], [], **edge), "edge of the dead band")] * bool(band)


def of_explanation(explanation: Explanation, data: Dataset) -> Figure:
    if len(data.inputs) != 2:
        raise InputError(
            f"data are drawn with two features, and these have {len(data.inputs)}; choose two with --inputs"
        )
    outputs = explanation.outputs[:_MOST_LABELS]
    figure = Figure((5.0 * len(outputs), 6.2), layout="constrained")
    for k, output in enumerate(outputs):
        axes, cloud = figure.add_subplot(1, len(outputs), k + 1), Cloud.of_data(data, k)
        draw_cloud(axes, cloud, 10)
        title, key = name_text(output.name), cloud.key
        if output.unit:
            numbers = [-output.unit.threshold, *(output.unit.weights.get(name, 0) for name in data.inputs)]
            key += draw_boundary(axes, cloud, list(map(Fraction, numbers)), True, None)
            title += f" is linearly separable\n{plain_text(output.formula or '', 60)}"
        elif output.witness and output.point:
            for side, (colour, dashes), value in zip(output.witness.sides, STYLES, ("true", "false"), strict=False):
                corners = np.array(list(map(named_point, [*side, next(iter(side))])), float)
                style: dict[str, Any] = {
                    "color": colour,
                    "linestyle": dashes,
                    "marker": "s",
                    "markerfacecolor": "none",
                    "markersize": 14,
                }
                key.append((axes.plot(*corners.T, **style)[0], f"{value} examples whose mean is the point"))
            star = axes.plot(*map(float, output.point), "*", color=STYLES[2][0], markersize=13, zorder=6)
            key.append((star[0], "a point in both convex hulls"))
            title += " is not linearly separable"
        axes.set_title(title, fontsize=11)
        place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.12), "labelspacing": 0.8}
        axes.legend(*zip(*key, strict=True), frameon=False, fontsize=9, **place)
    return figure

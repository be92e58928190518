"""What the plots show: units with two inputs as lines across the unit square, and training epoch by epoch.

A true point is filled and a false one hollow, lines differ in their dashes, and the side on which a unit fires has
an arrow, so nothing depends on colour.
"""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import cycle
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from tcircuit.circuit import Circuit
from tcircuit.describe import formula_of
from tcircuit.errors import InputError
from tcircuit.evaluation import all_rows
from tcircuit.explanation import Explanation
from tcircuit.learning import LearnedUnit, Learning
from tcircuit.learning.result import readable
from tcircuit.network import Network, Output, Unit
from tcircuit.tabulation import UNSPECIFIED, output_names, values_on
from tcircuit.write.names import shown

_STYLES = list(zip(["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#666666"], ["-", "--", "-.", ":", "-"], strict=True))
_MARGIN = 0.55  # around the unit square, in its own widths
_MOST_PLANES, _MOST_FRAMES, _MOST_LABELLED_INPUTS = 6, 12, 3
_CORNERS = [(0, 0), (0, 1), (1, 0), (1, 1)]

Corner = tuple[int, int]


class _Line(NamedTuple):
    label: str
    weights: Sequence[Fraction]  # the bias, then one for each axis


class _Plane(NamedTuple):
    title: str
    axes: Sequence[str]
    lines: list[_Line]
    values: dict[Corner, int]  # of the corners that occur: 0, 1 or UNSPECIFIED
    labels: dict[Corner, str]
    bipolar: bool = False


def of_explanation(explanation: Explanation) -> Figure:
    source = explanation.source
    if isinstance(source, Network):
        network = source
    elif all(units := [output.unit for output in explanation.outputs]) and len(source.inputs) == 2:
        network = _one_layer(source, [unit for unit in units if unit])
    elif len(source.inputs) == 2:  # the hidden layer shows how the points are brought to where a line will do
        from tcircuit.synth.flow import synthesize
        from tcircuit.synth.options import Options

        network = synthesize(source, Options("two-level"))
    else:
        raise InputError(f"a function is drawn in the plane, so it needs two inputs, and this has {len(source.inputs)}")
    planes = _planes(network, {unit.name: _with_bias(unit) for unit in network.units}, source)
    if not planes:
        raise InputError("no unit of this network reads just two signals, so none can be drawn in the plane")
    figure = Figure((4.2 * min(3, len(planes)), 4.9 * ceil(len(planes) / 3)), layout="constrained")
    _draw_planes(figure, planes)
    return figure


def of_learning(learning: Learning) -> Figure:
    units = learning.units
    planes: list[_Plane] = []
    frames = _frames(units[0], learning.settings.bipolar) if len(units) == 1 else []
    if not frames and learning.network and learning.compiled:
        weights = {unit.name: (unit.bias, *unit.training.weights) for unit in units}
        planes = _planes(learning.network, weights, learning.network, learning.settings.bipolar)
    across = ceil(len(frames) / ceil(len(frames) / 6)) if frames else min(3, len(planes))
    height = 2.35 * ceil(len(frames) / across) + 0.5 if frames else 4.9 * ceil(len(planes) / 3)
    figure = Figure((max(7.0, (2.0 if frames else 4.2) * across), height + 3.2), layout="constrained")
    if not height:
        _draw_epochs(figure, learning)
        return figure
    top, bottom = map(figure.add_subfigure, figure.add_gridspec(2, 1, height_ratios=(height, 3.2)))
    if frames:
        names = ", ".join(map(_text, units[0].sources))
        top.suptitle(
            f"The boundary of {_text(units[0].name)} as the {learning.settings.rule} rule moves (bias, {names})"
        )
        for k, (frame, cause) in enumerate(frames):
            _draw_frame(top.add_subplot(ceil(len(frames) / across), across, k + 1), frame, cause)
    else:
        _draw_planes(top, planes)
    _draw_epochs(bottom, learning)
    return figure


def _one_layer(circuit: Circuit, units: list[Unit]) -> Network:
    """Each output's unit, reading both inputs, under a name that no input has."""
    names = [unit.name + "'" * (unit.name in circuit.inputs) * max(map(len, circuit.inputs)) for unit in units]
    wired = (
        Unit(name, dict.fromkeys(circuit.inputs, 0) | dict(u.weights), u.threshold)
        for name, u in zip(names, units, strict=True)
    )
    return Network(circuit.inputs, tuple(wired), tuple(map(Output, circuit.outputs, names)))


def _with_bias(unit: Unit) -> tuple[Fraction, ...]:
    return Fraction(1, 2) - unit.threshold, *map(Fraction, unit.weights.values())


def _planes(
    network: Network, weights: dict[str, tuple[Fraction, ...]], source: Circuit | Network, bipolar: bool = False
) -> list[_Plane]:
    """One plane for each pair of signals that some units read."""
    position = {name: k for k, name in enumerate(network.layers)}
    readers: dict[tuple[str, ...], list[Unit]] = defaultdict(list)
    for unit in network.units:
        fits_inputs = len(network.inputs) == 2 and unit.weights and set(unit.weights) <= set(network.inputs)
        if fits_inputs or len(unit.weights) == 2:
            readers[network.inputs if fits_inputs else tuple(sorted(unit.weights, key=position.__getitem__))].append(
                unit
            )
    planes = []
    for pair, units in list(readers.items())[:_MOST_PLANES]:
        lines = []
        for unit in units[: len(_STYLES)]:
            bias, *rest = weights[unit.name]
            by_source = dict(zip(unit.weights, rest, strict=True))
            numbers = (bias, *(by_source.get(name, Fraction(0)) for name in pair))
            lines.append(
                _Line(f"{_text(unit.name)} = {_plain(formula_of(unit), 40)}:  {_inequality(numbers, pair)}", numbers)
            )
        space = "Input space" if set(pair) <= set(network.inputs) else "Hidden space"
        marked, values, labels = _points(network, source, pair, units[0])
        planes.append(_Plane(f"{space}: filled where {_text(marked)} = 1", pair, lines, values, labels, bipolar))
    return planes


def _points(
    network: Network, source: Circuit | Network, pair: Sequence[str], unit: Unit
) -> tuple[str, dict[Corner, int], dict[Corner, str]]:
    """The signal that fills the points, which is the only output if the pair decides it; its values; their rows."""
    values = {
        c: int(sum(unit.weights.get(n, 0) * x for n, x in zip(pair, c, strict=True)) >= unit.threshold)
        for c in _CORNERS
    }
    if len(network.inputs) > _MOST_LABELLED_INPUTS:
        return unit.name, values, {}
    rows = all_rows(len(network.inputs))
    landed: dict[Corner, list[int]] = defaultdict(list)
    for k, (x, y) in enumerate(network.evaluate(rows, pair).tolist()):
        landed[x, y].append(k)
    labels = {corner: "\n".join(f"{k:0{len(network.inputs)}b}" for k in ks) for corner, ks in landed.items()}
    output = values_on(source, rows)[:, 0].tolist()
    if len(network.outputs) == 1 and all(len({output[k] for k in ks}) == 1 for ks in landed.values()):
        return output_names(source)[0], {corner: output[ks[0]] for corner, ks in landed.items()}, labels
    return unit.name, {corner: values[corner] for corner in landed}, labels


def _frames(unit: LearnedUnit, bipolar: bool) -> list[tuple[_Plane, Corner | None]]:
    """The start and the updates, or an even choice of them, each with the row that caused it."""
    training = unit.training
    if len(unit.sources) != 2 or not training.steps:
        return []
    values = {(int(step.row[0]), int(step.row[1])): step.target for step in training.steps}
    states = [("start", training.start, None), *(
        (f"update {k}, on {step.row}", step.weights, (int(step.row[0]), int(step.row[1])))
        for k, step in enumerate((step for step in training.steps if step.changed), 1)
    )]  # fmt: skip
    if len(states) > _MOST_FRAMES:  # most of the movement comes early
        chosen = np.geomspace(1, len(states) - 1, _MOST_FRAMES - 1).round().astype(int)
        states = [states[0], *(states[max(k, int(at))] for k, at in enumerate(chosen, 1))]
    if states[-1][1] != (last := (training.bias, *training.weights)):
        states[-1] = "end", last, None
    frames = []
    for title, weights, cause in states:
        numbers = ", ".join(readable(weight, 2) for weight in weights)
        frames.append((_Plane(f"{title}\n({numbers})", unit.sources, [_Line("", weights)], values, {}, bipolar), cause))
    return frames


def _draw_planes(figure: Any, planes: Sequence[_Plane]) -> None:
    for k, plane in enumerate(planes):
        axes = figure.add_subplot(ceil(len(planes) / 3), min(3, len(planes)), k + 1)
        handles = _draw_plane(axes, plane, 11)
        labels = [line.label for line in plane.lines]
        axes.legend(handles, labels, loc="upper center", bbox_to_anchor=(0.5, -0.14), frameon=False, fontsize=9)


def _draw_frame(axes: Axes, frame: _Plane, cause: Corner | None) -> None:
    _draw_plane(axes, frame, 9)
    if cause:
        axes.plot(*cause, "s", markersize=17, markerfacecolor="none", color=_STYLES[1][0], markeredgewidth=1.5)


def _draw_plane(axes: Axes, plane: _Plane, size: int) -> list[Line2D]:
    ticks, limits = ("-1", "+1") if plane.bipolar else ("0", "1"), (-_MARGIN, 1 + _MARGIN)
    axes.set(xlim=limits, ylim=limits, aspect="equal")
    axes.set_xticks((0, 1), ticks, fontsize=size)
    axes.set_yticks((0, 1), ticks, fontsize=size)
    axes.set_xlabel(_text(plane.axes[0]), fontsize=size, labelpad=0)
    axes.set_ylabel(_text(plane.axes[1]), fontsize=size, labelpad=6, rotation=0 if len(plane.axes[1]) < 4 else 90)
    axes.set_title(plane.title, fontsize=size)
    axes.plot((0, 1, 1, 0, 0), (0, 0, 1, 1, 0), color="0.85", linewidth=0.8, zorder=1)
    handles = [_draw_line(axes, line, plane.bipolar, *style) for line, style in zip(plane.lines, cycle(_STYLES))]
    for (x, y), value in plane.values.items():
        marker, face = ("X", "0.6") if value == UNSPECIFIED else ("o", "black" if value else "white")
        axes.plot(x, y, marker, markersize=size + 1, color="black", markerfacecolor=face, zorder=5)
        if label := plane.labels.get((x, y)):
            side = "left" if x else "right"
            axes.annotate(label, (x, y), (11 if x else -11, 0), textcoords="offset points", ha=side, va="center")
    return handles


def _draw_line(axes: Axes, line: _Line, bipolar: bool, colour: str, dashes: Any) -> Line2D:
    """Shade the part of the frame where the sum is positive, and draw its edge."""
    scale = max(map(abs, line.weights)) or 1
    bias, *weights = (float(weight / scale) for weight in line.weights)
    normal = np.array(weights) * (1 + bipolar)
    bias -= sum(weights) * bipolar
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
        middle = np.mean(ends, 0)
        tip = middle + 0.17 * normal / np.hypot(*normal)
        axes.annotate(
            "", tuple(tip), tuple(middle), arrowprops={"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0}
        )
    return Line2D([], [], color=colour, linestyle=dashes, linewidth=2)


def _draw_epochs(figure: Any, learning: Learning) -> None:
    """Mistakes by epoch, and beside them the error where the rule has one, for the units that took longest."""
    units = sorted(learning.units, key=lambda unit: -unit.epochs)[: 1 if learning.is_end_to_end else len(_STYLES)]
    has_errors = any(unit.training.errors for unit in units)
    for k, title in enumerate(["mistakes", "mean squared error"][: 1 + has_errors]):
        axes = figure.add_subplot(1, 1 + has_errors, k + 1)
        histories = [unit.training.errors if k else unit.training.mistakes for unit in units]
        longest, lines = max(map(len, histories), default=0), []
        for history, (colour, dashes), marker in zip(histories, _STYLES, "os^vD", strict=False):
            style = {"color": colour, "linestyle": dashes, "marker": marker if longest <= 40 else None}
            lines += axes.plot(range(1, len(history) + 1), history, clip_on=False, **style)
        is_cut = any(unit.epochs > len(unit.training.mistakes) for unit in units)
        axes.set(xlabel=f"epoch (the first {longest:,})" if is_cut else "epoch", ylabel=title, ylim=(0, None))
        axes.set_title(f"{learning.settings.rule}: {title} by epoch", fontsize=11)
        axes.spines[["top", "right"]].set_visible(False)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        if longest > 200:
            axes.set_xscale("log")
        if not k:
            axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        if len(units) > 1 and not k:
            title = f"the slowest {len(units)} of {len(learning.units):,}" if len(units) < len(learning.units) else ""
            axes.legend(lines, [_text(unit.name) for unit in units], frameon=False, title=title)


def _inequality(weights: Sequence[Fraction], names: Sequence[str]) -> str:
    terms = [(weight, _text(name)) for weight, name in zip(weights[1:], names, strict=True)] + [(weights[0], "")]
    text = " ".join(
        ("− " if weight < 0 else "+ ") + (name if abs(weight) == 1 and name else f"{readable(abs(weight), 2)} {name}")
        for weight, name in terms
        if weight
    )
    return f"{text.removeprefix('+ ').strip() or 0} > 0"


def _text(name: str) -> str:
    return _plain(shown(name), 20)


def _plain(text: str, limit: int) -> str:
    """Text in which Matplotlib finds no mathematics."""
    return (text if len(text) <= limit else text[: limit - 1] + "…").replace("$", r"\$")

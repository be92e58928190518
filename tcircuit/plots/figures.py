"""What the plots show: the planes of a network, a boundary as it moves, and training epoch by epoch."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import compress
from math import ceil
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tcircuit.errors import InputError
from tcircuit.explanation import Explanation
from tcircuit.learning import LearnedUnit, Learning
from tcircuit.learning.result import readable
from tcircuit.learning.settings import Fire
from tcircuit.learning.training import in_signals
from tcircuit.model.circuit import Circuit
from tcircuit.model.evaluation import all_rows
from tcircuit.model.network import Network, Unit
from tcircuit.model.tabulation import output_names, values_on
from tcircuit.plots.plane import STYLES, Corner, Line, Plane, draw_frame, draw_planes, name_text, plain_text
from tcircuit.units.describe import formula_of

_MOST_PLANES, _MOST_FRAMES, _MOST_LABELLED_INPUTS = 6, 12, 3
_CORNERS = [(0, 0), (0, 1), (1, 0), (1, 1)]


def of_explanation(explanation: Explanation) -> Figure:
    source, network, bipolar = explanation.source, explanation.network(), explanation.bipolar
    weights = {name: in_signals(list(ws.values()), t, [bipolar] * len(ws)) for name, ws, t in network.units}
    planes = _planes(network, weights, source, bipolar)
    if not planes:
        raise InputError("no unit of this network reads just two signals, so none can be drawn in the plane")
    figure = Figure((4.2 * min(3, len(planes)), 5.2 * ceil(len(planes) / 3)), layout="constrained")
    draw_planes(figure, planes)
    return figure


def of_learning(learning: Learning) -> Figure:
    units = learning.units
    planes: list[Plane] = []
    frames = _frames(units[0]) if len(units) == 1 else []
    if not frames and learning.network and learning.compiled:
        weights = {unit.name: (unit.bias, *unit.training.weights) for unit in units}
        signed = {name for unit in units for name in compress(unit.sources, unit.bipolar)}
        settings = learning.settings
        core = learning.network.core
        planes = _planes(core, weights, core, settings.bipolar, settings.fire, signed)
    across = ceil(len(frames) / ceil(len(frames) / 6)) if frames else min(3, len(planes))
    height = 2.35 * ceil(len(frames) / across) + 0.5 if frames else 5.2 * ceil(len(planes) / 3)
    figure = Figure((max(7.0, (2.0 if frames else 4.2) * across), height + 3.2), layout="constrained")
    if not height:
        _draw_epochs(figure, learning)
        return figure
    grid = figure.add_gridspec(2, 1, height_ratios=(height, 3.2), hspace=0.05)
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    if frames:
        names = ", ".join(map(name_text, units[0].sources))
        top.suptitle(
            f"The {learning.settings.rule} rule learning {name_text(units[0].name)}, with weights (bias, {names})"
        )
        for k, (frame, cause) in enumerate(frames):
            draw_frame(top.add_subplot(ceil(len(frames) / across), across, k + 1), frame, cause)
    else:
        draw_planes(top, planes)
    _draw_epochs(bottom, learning)
    return figure


def _planes(
    network: Network,
    weights: dict[str, tuple[Fraction, ...]],
    source: Circuit | Network,
    bipolar: bool = False,
    fire: Fire = "gt",
    signed: Collection[str] = (),  # inputs that are -1 and +1 though the other signals are not
) -> list[Plane]:
    """One plane for each pair of signals that hidden units read, and one for each output unit that reads two."""
    ends = {source for _, source in network.outputs}
    position = {name: k for k, name in enumerate(network.layers)}
    readers: dict[tuple[tuple[str, ...], str], list[Unit]] = defaultdict(list)
    for unit in network.units:
        fits_inputs = len(network.inputs) == 2 and unit.weights and set(unit.weights) <= set(network.inputs)
        if fits_inputs or len(unit.weights) == 2:
            pair = network.inputs if fits_inputs else tuple(sorted(unit.weights, key=position.__getitem__))
            readers[pair, unit.name if unit.name in ends else ""].append(unit)
    planes = []
    for (pair, _), units in list(readers.items())[:_MOST_PLANES]:
        lines = []
        for unit in units[: len(STYLES)]:
            bias, *rest = weights[unit.name]
            by_source = dict(zip(unit.weights, rest, strict=True))
            numbers = (bias, *(by_source.get(name, Fraction(0)) for name in pair))
            meaning = f"{name_text(unit.name)} = {plain_text(formula_of(unit, bipolar), 40)}"
            lines.append(Line(f"{meaning}:  {_sum(numbers, pair)} {'>' if fire == 'gt' else '≥'} 0", numbers))
        space = "Input space" if set(pair) <= set(network.inputs) else "Hidden space"
        marked, values, labels = _points(network, source, pair, units[0], bipolar)
        title = f"{space}: filled where {name_text(marked)} = {'+1' if bipolar else '1'}"
        planes.append(Plane(title, pair, lines, values, labels, [bipolar or name in signed for name in pair]))
    return planes


def _points(
    network: Network, source: Circuit | Network, pair: Sequence[str], unit: Unit, bipolar: bool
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
    labels = {c: "\n".join(_row_text(f"{k:0{len(network.inputs)}b}", bipolar) for k in ks) for c, ks in landed.items()}
    output = values_on(source, rows)[:, 0].tolist()
    if len(network.outputs) == 1 and all(len({output[k] for k in ks}) == 1 for ks in landed.values()):
        return output_names(source)[0], {corner: output[ks[0]] for corner, ks in landed.items()}, labels
    return unit.name, {corner: values[corner] for corner in landed}, labels


def _row_text(row: str, bipolar: bool) -> str:
    return row.replace("0", "−").replace("1", "+") if bipolar else row


def _frames(unit: LearnedUnit) -> list[tuple[Plane, Corner | None]]:
    """The start and the updates, or an even choice of them, each with the row that caused it."""
    training = unit.training
    if len(unit.sources) != 2 or not training.steps:
        return []
    values = {(int(step.row[0]), int(step.row[1])): step.target for step in training.steps}
    states = [("start", training.start, None), *(
        (f"update {k}, on {_row_text(step.row, all(unit.bipolar))}", step.weights, (int(step.row[0]), int(step.row[1])))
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
        plane = Plane(f"{title}\n({numbers})", unit.sources, [Line("", weights)], values, {}, unit.bipolar)
        frames.append((plane, cause))
    return frames


def _draw_epochs(figure: Any, learning: Learning) -> None:
    """Mistakes by epoch, and beside them the error where the rule has one, for the units that took longest."""
    units = sorted(learning.units, key=lambda unit: -unit.epochs)[: 1 if learning.is_end_to_end else len(STYLES)]
    has_errors = any(unit.training.errors for unit in units)
    for k, title in enumerate(["mistakes", "mean squared error"][: 1 + has_errors]):
        axes = figure.add_subplot(1, 1 + has_errors, k + 1)
        histories = [unit.training.errors if k else unit.training.mistakes for unit in units]
        longest, lines = max(map(len, histories), default=0), []
        for history, (colour, dashes), marker in zip(histories, STYLES, "os^vD", strict=False):
            style = {"color": colour, "linestyle": dashes, "marker": marker if longest <= 40 else None}
            lines += axes.plot(range(1, len(history) + 1), history, clip_on=False, **style)
        is_cut = any(unit.epochs > len(unit.training.mistakes) for unit in units)
        axes.set(xlabel=f"epoch (the first {longest:,})" if is_cut else "epoch", ylabel=title, ylim=(0, None))
        axes.set_title(f"{learning.settings.rule}: {title} by epoch", fontsize=11)
        axes.spines[["top", "right"]].set_visible(False)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        if longest > 200 and learning.settings.rule in ("lms", "eg"):  # nearly all of their progress comes early
            axes.set_xscale("log")
        if not k:
            axes.yaxis.set_major_locator(MaxNLocator(integer=True))
            axes.set_ylim(0, max(1, axes.get_ylim()[1]))
        if len(units) > 1 and not k:
            title = f"the slowest {len(units)} of {len(learning.units):,}" if len(units) < len(learning.units) else ""
            axes.legend(lines, [name_text(unit.name) for unit in units], frameon=False, title=title)


def _sum(weights: Sequence[Fraction], names: Sequence[str]) -> str:
    terms = [(weight, name_text(name)) for weight, name in zip(weights[1:], names, strict=True)] + [(weights[0], "")]
    text = " ".join(
        ("− " if weight < 0 else "+ ") + (name if abs(weight) == 1 and name else f"{readable(abs(weight))} {name}")
        for weight, name in terms
        if weight
    )
    return text.removeprefix("+ ").strip() or "0"

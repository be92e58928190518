"""A network's units in the spaces of what they read: lines across a square, and planes through a cube."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from math import ceil
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from tcircuit.errors import InputError
from tcircuit.explanation import Explanation
from tcircuit.model.circuit import Circuit
from tcircuit.model.evaluation import all_rows
from tcircuit.model.network import Network, Output, Unit
from tcircuit.model.tabulation import UNSPECIFIED, output_names, values_on
from tcircuit.plots import cube
from tcircuit.plots.plane import STYLES, Corner, Line, Plane, draw_plane, name_text, plain_text, point_style
from tcircuit.units.describe import words_of
from tcircuit.units.display import Display

_MOST_SPACES, _MOST_LABELLED_INPUTS, _MOST_LABELS = 6, 3, 4
_LEGEND_WIDTH = 48  # characters
WIDTH, HEIGHT = 4.2, 5.6  # inches for each space


def of_explanation(explanation: Explanation, source: Circuit | Network) -> Figure:
    spaces = spaces_of(Display(_network(explanation, source), bipolar=explanation.bipolar), source)
    if not spaces:
        raise InputError("no unit of this network reads just two or three signals, so none can be drawn")
    down, across = grid_of(spaces)
    figure = Figure((WIDTH * across, HEIGHT * down), layout="constrained")
    draw_spaces(figure, spaces)
    return figure


def _network(explanation: Explanation, source: Circuit | Network) -> Network:
    """The source if it is a network, or else a network for its function."""
    if isinstance(source, Network):
        return source
    if len(source.inputs) not in (2, 3):
        raise InputError(f"a function is drawn with two or three inputs, and this has {len(source.inputs)}")
    units = [unit for output in explanation.outputs if (unit := output.unit)]
    if len(units) < len(source.outputs):
        from tcircuit.synth.flow import synthesize
        from tcircuit.synth.options import Options

        return synthesize(source, Options("two-level"))  # its hidden layer moves the points until one unit will do
    primes = "'" * max(map(len, source.inputs))  # so that no unit has an input's name
    wired = [Unit(n + primes * (n in source.inputs), dict.fromkeys(source.inputs, 0) | dict(w), t) for n, w, t in units]
    return Network(source.inputs, tuple(wired), tuple(map(Output, source.outputs, (unit.name for unit in wired))))


def spaces_of(display: Display, source: Circuit | Network) -> list[Plane]:
    """A space for each unit that reads two or three signals. Hidden units share a square, a few at a time.

    `source` gives the function, with any don't cares.
    """
    network = display.network
    ends, position = {name for _, name in network.outputs}, {name: k for k, name in enumerate(network.layers)}
    readers: dict[tuple[tuple[str, ...], str], list[Unit]] = defaultdict(list)
    for unit in network.units:
        is_first = len(network.inputs) in (2, 3) and unit.weights and set(unit.weights) <= set(network.inputs)
        axes = network.inputs if is_first else tuple(sorted(unit.weights, key=position.__getitem__))
        if len(axes) in (2, 3):
            readers[axes, unit.name if unit.name in ends or len(axes) == 3 else ""].append(unit)
    step = len(STYLES)
    parts = [(axes, units[k : k + step]) for (axes, _), units in readers.items() for k in range(0, len(units), step)]
    spaces = [_space(display, source, axes, units) for axes, units in parts[:_MOST_SPACES]]
    if spaces and (left := sum(bool(unit.weights) for unit in network.units) - sum(len(s.lines) for s in spaces)):
        spaces[-1] = spaces[-1]._replace(note=f"{spaces[-1].note} Units not drawn: {left:,}.".strip())
    return spaces


def _space(display: Display, source: Circuit | Network, axes: Sequence[str], units: Sequence[Unit]) -> Plane:
    network, given = display.network, [name in display.network.inputs for name in axes]
    title = "Input space" if all(given) else "Inputs and hidden units" if any(given) else "Hidden space"
    marked, values, labels = _points(display, source, axes, units)
    signs = ("−1", "+1") if display.bipolar else ("0", "1")
    states = {1: f"= {signs[1]}", 0: f"= {signs[0]}", UNSPECIFIED: "is left open"}
    key = {value: f"{name_text(marked)} {state}" for value, state in states.items() if value in values.values()}
    note = f"Points are labelled with the rows of {' '.join(map(name_text, network.inputs))}." if labels else ""
    note += " Numbers are rounded." * (display.spelling == "rounded")
    lines = [_line(display, unit, axes) for unit in units]
    return Plane(title, axes, lines, values, labels, [display.bipolar] * len(axes), key, note.strip())


def _line(display: Display, unit: Unit, axes: Sequence[str]) -> Line:
    weights, bias, strict, _ = display.numbers(unit)
    numbers = [Fraction(number) for number in (bias, *(weights.get(name, 0) for name in axes))]
    total = ""
    for weight, name in [*zip(numbers[1:], map(name_text, axes), strict=True), (numbers[0], "")]:
        if weight:
            factors = [display.spell(abs(weight))] * (abs(weight) != 1 or not name) + [name] * bool(name)
            total += (f" {'+−'[weight < 0]} " if total else "−" * (weight < 0)) + "·".join(factors)
    meaning = f"{name_text(unit.name)} = {plain_text(words_of(unit) or '', 90)}"
    where = f"fires where {total or 0} {'>' if strict else '≥'} 0"
    return Line("\n".join(textwrap.fill(part, _LEGEND_WIDTH) for part in (meaning, where)), numbers, strict)


def _points(
    display: Display, source: Circuit | Network, axes: Sequence[str], units: Sequence[Unit]
) -> tuple[str, dict[Corner, int], dict[Corner, str]]:
    """The signal that fills the points, its value at each corner that occurs, and the rows that land there."""
    network, (name, weights, threshold) = display.network, units[0]
    values = {
        corner: int(sum(weights.get(axis, 0) * x for axis, x in zip(axes, corner, strict=True)) >= threshold)
        for corner in product((0, 1), repeat=len(axes))
    }
    if len(network.inputs) > _MOST_LABELLED_INPUTS:
        return name, values, {}
    rows = all_rows(len(network.inputs))
    landed: dict[Corner, list[int]] = defaultdict(list)
    for k, corner in enumerate(network.evaluate(rows, axes).tolist()):
        landed[tuple(corner)].append(k)
    texts = ["".join(("−+" if display.bipolar else "01")[bit] for bit in row) for row in rows.tolist()]
    labels = {corner: _stacked([texts[k] for k in ks]) for corner, ks in landed.items()}
    # A square shows the only output, if its axes decide it. A cube has one plane, so it shows that plane's unit.
    ends = [k for k, (_, end) in enumerate(network.outputs) if end == name]
    for k in ends[:1] or [0] * (len(network.outputs) == 1 and len(axes) == 2):
        output = values_on(source, rows)[:, k].tolist()
        found = {corner: {output[row] for row in ks} - {UNSPECIFIED} for corner, ks in landed.items()}
        if all(len(seen) <= 1 for seen in found.values()):
            return output_names(source)[k], {c: min(seen, default=UNSPECIFIED) for c, seen in found.items()}, labels
    return name, {corner: values[corner] for corner in landed}, labels


def _stacked(rows: Sequence[str]) -> str:
    step = ceil(len(rows) / _MOST_LABELS)
    return "\n".join(" ".join(rows[k : k + step]) for k in range(0, len(rows), step))


def grid_of(spaces: Sequence[Plane]) -> tuple[int, int]:
    """How many spaces go down, and how many across."""
    down = ceil(len(spaces) / 3)
    return down, ceil(len(spaces) / max(down, 1))


def draw_spaces(figure: Any, spaces: Sequence[Plane]) -> None:
    for k, space in enumerate(spaces):
        axes = figure.add_subplot(*grid_of(spaces), k + 1)
        handles: list[object]
        if is_square := len(space.axes) == 2:
            lines = draw_plane(axes, space, 11)
            handles = [(Patch(color=line.get_color(), alpha=0.15, linewidth=0), line) for line in lines]
        else:
            cube.draw_cube(axes, space)
            axes.set_title(space.title, fontsize=11)
            handles = [Line2D([], [], color=cube.COLOUR, linewidth=2.6)]
        handles += [Line2D([], [], linestyle="", markersize=8, **point_style(value)) for value in space.key]
        side = "A unit fires on the shaded side of its line." if is_square else "Edges are bold where the unit fires."
        axes.legend(
            handles,
            [*(line.label for line in space.lines), *space.key.values()],
            title="\n".join(textwrap.fill(part, _LEGEND_WIDTH + 6) for part in (side, space.note) if part),
            loc="upper center",
            bbox_to_anchor=(0.5, -0.13 * is_square),
            alignment="left",
            handleheight=1.5,
            frameon=False,
            fontsize=9,
            title_fontsize=9,
        )

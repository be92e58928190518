"""The network as a picture, laid out by Graphviz: one column for each layer, from left to right.

A register is a delay box. It stands after its next value, as a unit would, unless that closes a loop. Then it stands
before its readers, and its next value comes back to it as feedback.

Nodes have generated ids, so a name is only ever text in a label. The live page finds them by those ids.
"""

import html
import re
import textwrap
from itertools import pairwise
from math import isqrt
from typing import NamedTuple

import graphviz
import networkx as nx

from tcircuit.errors import InputError
from tcircuit.model.names import shown
from tcircuit.model.network import Network, Unit
from tcircuit.model.state import Register
from tcircuit.units.describe import words_of
from tcircuit.units.display import Display
from tcircuit.write import WriteOptions, timing_of
from tcircuit.write.layout import PITCH, render

MAX_NODES = 250
MAX_WIRES = 600
MAX_SPAN = 2_500  # layers crossed by all wires together, which is what layout takes its time over

_INK, _MUTED, _BLUE, _RED, _GREEN = "#1b2430", "#4b5563", "#1f5fa8", "#c2410c", "#15803d"
# The named fonts have equal widths, so an SVG file fits its boxes on any system.
_FONT = {"fontname": "Arial,Liberation Sans,Helvetica,sans-serif", "fontsize": "14", "fontcolor": _INK}
_GRAPH = _FONT | {"rankdir": "LR", "nodesep": "0.3", "pad": "0.2", "margin": "0", "bgcolor": "white", "nslimit": "20"}
_NODE = _FONT | {"shape": "box", "style": "rounded,filled", "color": _INK, "fillcolor": "#eef3fa", "penwidth": "1.3"}
_EDGE = _FONT | {"fontsize": "13", "penwidth": "1.4", "arrowsize": "0.75", "color": _BLUE, "fontcolor": _BLUE}
_INHIBITING = {"style": "dashed", "arrowhead": "odot", "color": _RED, "fontcolor": _RED}
_DELAY = {"shape": "rect", "style": "filled", "color": _GREEN, "fillcolor": "#eaf6ee", "margin": "0.1,0.04"}
_LINE = 26  # characters
_MOST_ORDERED = 12  # nodes of a column. Among more, few crossings matter more than their order
_DPI, _MOST_PIXELS = 200, 6_000


class _Plan(NamedTuple):
    columns: dict[str, int]  # of each input, register and unit
    last: int  # the column of the outputs
    loops: set[str]  # the registers that are fed back


def dot(network: Network, options: WriteOptions, notes: list[str]) -> str:
    return _describe(network, options)[0]


def svg(network: Network, options: WriteOptions, notes: list[str]) -> bytes:
    return render(*_describe(network, options), "svg")


def pdf(network: Network, options: WriteOptions, notes: list[str]) -> bytes:
    """Without the date, so that every run writes the same file. Blanks keep the offsets of what follows."""
    content = render(*_describe(network, options), "pdf")
    return re.sub(rb"/CreationDate \(D:[\dZ+'-]+\)", lambda date: b" " * len(date[0]), content)


def png(network: Network, options: WriteOptions, notes: list[str]) -> bytes:
    return render(*_describe(network, options, dpi=str(_DPI), size=str(_MOST_PIXELS // _DPI)), "png")


def is_readable(network: Network) -> bool:
    if len(network.layers) + len(network.outputs) > MAX_NODES or network.size.wires > MAX_WIRES:
        return False
    columns, last, _ = _plan(network)
    span = sum(columns[name] - columns[source] for name, weights, _ in network.units for source in weights)
    return span + sum(last - 1 - columns[source] for _, source in network.outputs) <= MAX_SPAN


def _plan(network: Network) -> _Plan:
    graph, nexts = network.graph, {name: source for name, source, _ in network.registers}
    loops = {name for name, source in nexts.items() if source not in nexts and nx.has_path(graph, name, source)}
    graph.remove_edges_from((nexts[name], name) for name in loops)
    for name, source in nexts.items():  # a shift register stays in a row, so a ring of registers is cut only once
        if source in nexts and nx.has_path(graph, name, source):
            loops.add(name)
            graph.remove_edge(source, name)
    columns: dict[str, int] = {}
    for name in nx.topological_sort(graph):
        columns[name] = max((columns[source] + 1 for source in graph.pred[name]), default=0)
    columns |= {name: min((columns[reader] - 1 for reader in graph.succ[name]), default=0) for name in loops}
    return _Plan(columns, max(columns.values(), default=0) + 1, loops)


def _describe(network: Network, options: WriteOptions, **settings: str) -> tuple[str, list[list[str]]]:
    """The DOT source, and the nodes of each column."""
    if not is_readable(network):
        nodes = len(network.layers) + len(network.outputs)
        wires = network.size.wires + len(network.registers) + len(network.outputs)
        cure = "draw one output with --only OUTPUT, or write" if len(network.outputs) > 1 else "write"
        raise InputError(
            f"a diagram of {nodes:,} nodes and {wires:,} edges at depth {network.size.depth:,} "
            f"would be too large to read; {cure} .html or .graphml"
        )
    graph, (column_of, last, loops) = network.graph, _plan(network)
    display = Display(network, options.show, options.bipolar)
    ids = {name: f"n{k}" for k, name in enumerate(graph)}
    picture = graphviz.Digraph("network")
    picture.attr(label=f"<<br/>{_caption(display)}>", **_GRAPH, **settings)
    picture.attr("node", **_NODE)
    picture.attr("edge", **_EDGE)
    columns: list[list[str]] = [[] for _ in range(last + 1)]

    def add(node: str, column: int, label: str, **look: str) -> None:
        picture.node(node, f"<{label}>", id=node, **look)
        columns[column].append(node)

    is_round = all(len(shown(name)) <= 3 for name in network.inputs)
    look = {"shape": "circle", "fixedsize": "true", "width": "0.6"} if is_round else {}
    for name in network.inputs:
        add(ids[name], 0, _bold(name), fillcolor="white", **look)
    for register in network.registers:
        add(ids[register.name], column_of[register.name], _delay_label(register, display), **_DELAY)
    for unit in network.units:
        height = (PITCH * len(unit.weights) + 8) / 72
        add(ids[unit.name], column_of[unit.name], _label(unit, display), height=f"{height:.2f}", margin="0.16,0.05")
    for k, (name, source) in enumerate(network.outputs):
        add(f"o{k}", -1, _bold(name), shape="plaintext", style="rounded", width="0", height="0.35", margin="0.08,0")
        span = last - column_of[source]
        picture.edge(ids[source], f"o{k}", id=f"{ids[source]}-o{k}", minlen=str(span), color=_INK)
    weights = {unit.name: display.numbers(unit).weights for unit in network.units}
    for source, name in graph.edges:
        tail, head, span = ids[source], ids[name], column_of[name] - column_of[source]
        if name in weights:
            weight = weights[name][source]
            look = {"label": _typeset(display.spell(weight, signed=True)), **(_INHIBITING if weight < 0 else {})}
        else:
            look = {"color": _GREEN}
        place = {"constraint": "false"} if name in loops else {"minlen": str(span)}
        picture.edge(tail, head, id=f"{tail}-{head}", **place, **look)
    for column in columns:
        picture.body.append(f"\t{{rank=same {' '.join(column)}}}\n")
    for column in (columns[0], *(column for column in columns[1:-1] if len(column) <= _MOST_ORDERED)):
        for upper, lower in pairwise(column):  # keeps them in the order of the reports
            picture.edge(upper, lower, style="invis")
    return picture.source, columns


def _caption(display: Display) -> str:
    network, lines = display.network, [display.rule]
    if network.registers:
        lines.append(f"A delay gives what it was given one {'tick' if network.timing else 'step'} before.")
    if network.timing:
        lines.append(f"{timing_of(network.timing).capitalize()}.")
    return "<br/>".join(_small(line, 100) for line in lines)


def _bold(name: str) -> str:
    return f"<b>{_lines(shown(name), max(_LINE, 2 * isqrt(len(name))))}</b>"


def _label(unit: Unit, display: Display) -> str:
    """What the unit computes is given if it is short, since the wires have its numbers anyway."""
    words = words_of(unit)
    rows = [_small(words, _LINE + 4)] if words and len(words) <= 3 * _LINE else []
    rows.append(_lines(f"{display.show} {_typeset(display.level(unit))}"))
    if len(display.signs) > 1:
        rows.append(_small(f"fires on {display.sign(unit).replace('>=', '≥')}"))
    return _stacked(_bold(unit.name), *rows)


def _delay_label(register: Register[str], display: Display) -> str:
    initial = ("−1", "+1")[register.initial] if display.bipolar else register.initial
    return _stacked(_bold(register.name), _small("delay"), _small(f"starts at {initial}"))


def _stacked(*rows: str) -> str:
    cells = "".join(f"<tr><td>{row}</td></tr>" for row in rows)
    return f'<table border="0" cellspacing="0" cellpadding="1">{cells}</table>'


def _small(text: str, width: int = _LINE) -> str:
    return f'<font point-size="12" color="{_MUTED}">{_lines(text, width, 3)}</font>'


def _typeset(number: str) -> str:
    return number.replace("-", "−")


def _lines(text: str, width: int = _LINE, most: int | None = None) -> str:
    """Text for an HTML-like label, where Graphviz would also expand `\\N` and its like."""
    lines = textwrap.wrap(text, width, break_on_hyphens=False, max_lines=most, placeholder="…")
    return "<br/>".join(html.escape(line).replace("\\", "\\\\") for line in lines)

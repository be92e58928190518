"""Where the parts of a diagram go. Graphviz orders and spaces each column, and the wires are routed here.

Left to itself, Graphviz puts a weight wherever there is room, often nearer another wire than its own. So each wire
ends in a level stretch of its own that carries the weight, and a signal that skips layers crosses them as one line.
Feedback takes no part in the layout. It drops behind its source, runs back below everything, and rises to its target.
"""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from threading import Lock
from typing import NamedTuple

import pygraphviz

# Lengths are in points, and a point of the plane is a complex number.
PITCH = 21  # between the wires that enter a unit
_ARROW, _DIGIT, _LEAST_GAP, _MOST_GAP, _INCH = 9, 8, 26, 260, 72
_TRACK, _CORNER, _CLEARANCE = 12, 8, 26  # of feedback: between its lines, round its turns, and below the lowest node
_MIXED = {"color": "#7b8694", "style": "solid"}  # a line that goes on to wires of several kinds
_lock = Lock()


class _Wire(NamedTuple):
    tail: str
    head: str
    attributes: dict[str, str]


def render(source: str, columns: Sequence[Sequence[str]], format: str) -> bytes:
    """Draw a DOT graph whose nodes stand in the given columns. An edge with `constraint=false` is feedback."""
    with _lock, _quietly():
        graph = pygraphviz.AGraph(string=source)
        column_of = {node: k for k, column in enumerate(columns) for node in column}
        backward = [edge for edge in graph.edges() if edge.attr.get("constraint") == "false"]
        loops = [_Wire(str(edge[0]), str(edge[1]), dict(edge.attr)) for edge in backward]
        graph.delete_edges_from(backward)
        wires = _split_skips(graph, column_of)
        graph.layout("dot")
        _route(graph, column_of, wires, loops)
        return bytes(graph.draw(format=format, prog="nop2"))


def _split_skips(graph: pygraphviz.AGraph, column_of: dict[str, int]) -> list[_Wire]:
    """Replace the edges by bare ones between neighbouring columns, with a waypoint in each column crossed."""
    wires, trunks = [], dict[str, _Wire]()
    for edge in graph.edges():
        source, head = map(str, edge)
        if column_of[source] == column_of[head]:
            continue
        tail = source
        look = {key: edge.attr[key] or "" for key in _MIXED}
        for column in range(column_of[source] + 1, column_of[head]):
            waypoint = f"{source}_{column}"
            column_of[waypoint] = column
            trunk = trunks.setdefault(waypoint, _Wire(tail, waypoint, {"id": f"{source}-{waypoint}", "dir": "none"}))
            is_alike = all(trunk.attributes.get(key, value) == value for key, value in look.items())
            trunk.attributes.update(look if is_alike else _MIXED)
            tail = waypoint
        wires.append(_Wire(tail, head, dict(edge.attr)))
        graph.delete_edge(edge)
    graph.add_nodes_from(trunks, shape="point", style="invis", width=0, height=0, label="")
    wires += trunks.values()
    for tail, head, attributes in wires:  # a heavy edge is kept level
        graph.add_edge(tail, head, weight=4 if tail in trunks and "label" not in attributes else 1)
    graph.graph_attr["splines"] = "none"
    return wires


def _route(
    graph: pygraphviz.AGraph, column_of: Mapping[str, int], wires: Sequence[_Wire], loops: Sequence[_Wire]
) -> None:
    nodes = {str(node): node.attr for node in graph}
    level = {name: float(node["pos"].split(",")[1]) for name, node in nodes.items()}
    width = {name: float(node["width"]) * _INCH for name, node in nodes.items()}
    count = max(column_of.values(), default=0) + 1
    breadth, stretch, gap = [0.0] * count, [0.0] * count, [0.0] * count
    for name, column in column_of.items():
        breadth[column] = max(breadth[column], width[name])
    for tail, head, attributes in wires:
        k = column_of[head]
        stretch[k] = max(stretch[k], 2 * _ARROW + _DIGIT * len(attributes.get("label", "")))
        gap[k] = max(gap[k], min(_LEAST_GAP + abs(level[tail] - level[head]) / 2, _MOST_GAP))
    after, before = Counter[int](), Counter[int]()  # the room that feedback takes on either side of each column
    tracks = []
    for wire in sorted(loops, key=lambda wire: (column_of[wire.tail] - column_of[wire.head], level[wire.head])):
        after[column_of[wire.tail]] += _TRACK
        before[column_of[wire.head]] += _TRACK
        tracks.append((wire, after[column_of[wire.tail]], before[column_of[wire.head]]))
    for k in before:
        stretch[k] = max(stretch[k], _ARROW)
    left = [0.0]
    for k in range(1, count):
        left.append(left[-1] + breadth[k - 1] + after[k - 1] + gap[k] + before[k] + stretch[k])
    for name, k in column_of.items():
        if nodes[name]["shape"] == "box":
            width[name] = breadth[k]
        nodes[name].update(pos=_point(left[k] + width[name] / 2 + level[name] * 1j), width=width[name] / _INCH)

    graph.delete_edges_from(graph.edges())
    entering: dict[str, list[_Wire]] = {}
    for wire in sorted(wires, key=lambda wire: level[wire.tail]):
        entering.setdefault(wire.head, []).append(wire)
    for head, arrivals in entering.items():
        k = column_of[head]
        for slot, (tail, _, attributes) in enumerate(arrivals):
            y = (level[head] + PITCH * (slot - (len(arrivals) - 1) / 2)) * 1j
            bend = left[k - 1] + breadth[k - 1] + level[tail] * 1j
            start = bend - (breadth[k - 1] - width[tail]) * (nodes[tail]["shape"] != "point")
            landing, end = left[k] - stretch[k] + y, left[k] + y
            has_arrow = attributes.get("dir") != "none"
            tip = end - _ARROW if has_arrow else end + breadth[k]
            path = _spline([start, bend + after[k - 1], landing - before[k], tip])
            place = {"pos": f"e,{_point(end)} " * has_arrow + path, "lp": _point((landing + end - _ARROW) / 2 + 9.5j)}
            graph.add_edge(tail, head, **attributes, **place)
    floor = min((level[name] - float(node["height"]) * _INCH / 2 for name, node in nodes.items()), default=0)
    for lane, ((tail, head, attributes), out, back) in enumerate(tracks):  # the shortest loops are innermost
        j, k, y = column_of[tail], column_of[head], (floor - _CLEARANCE - _TRACK * lane) * 1j
        drop, rise = left[j] + breadth[j] + out, left[k] - stretch[k] - back
        start, end = left[j] + width[tail] + level[tail] * 1j, left[k] + level[head] * 1j
        path = _rounded([start, drop + level[tail] * 1j, drop + y, rise + y, rise + level[head] * 1j, end - _ARROW])
        graph.add_edge(tail, head, **attributes, pos=f"e,{_point(end)} {path}")
    graph.graph_attr.update(splines="true", bb="", lp="")


def _spline(points: Sequence[complex]) -> str:
    """Cubic curves that pass through each point on the level."""
    controls = [points[0]]
    for a, b in pairwise(points):
        if abs(b - a) > 1:
            controls += [a + (b - a).real * 0.4, b - (b - a).real * 0.4, b]
    return " ".join(map(_point, controls))


def _rounded(points: Sequence[complex]) -> str:
    """Straight lines, as cubic curves, that turn a round corner at each inner point."""
    controls = [points[0]]
    for a, corner, b in zip(points, points[1:], points[2:], strict=False):
        entry, leaving = (corner + (other - corner) / abs(other - corner) * _CORNER for other in (a, b))
        controls += [controls[-1], entry, entry, corner, corner, leaving]
    return " ".join(map(_point, [*controls, controls[-1], points[-1], points[-1]]))


def _point(point: complex) -> str:
    return f"{point.real:.2f},{point.imag:.2f}"


@contextmanager
def _quietly() -> Iterator[None]:
    """The font library in Graphviz's wheel complains, straight to standard error, of a newer system's settings."""
    with ExitStack() as stack:
        # Closed standard streams, as under pythonw, are filled for the while: the picture's own file would otherwise
        # take the number 2, and the complaints with it.
        while (sink := stack.enter_context(open(os.devnull, "wb")).fileno()) <= 2:
            pass
        saved = stack.enter_context(open(os.dup(2), "wb")).fileno()
        stack.callback(os.dup2, saved, 2)
        os.dup2(sink, 2)
        yield

"""Pictures of learning: a boundary as it moves, the spaces of a learned network, and the mistakes as they were made."""

import textwrap
from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from tcircuit.learning import LearnedUnit, Learning, Training
from tcircuit.learning.examples import Weights
from tcircuit.learning.settings import LEAST_SQUARES
from tcircuit.learning.spelling import Spelling
from tcircuit.model.circuit import Circuit
from tcircuit.model.cones import cone
from tcircuit.model.convert import as_circuit
from tcircuit.model.dataset import Dataset
from tcircuit.plots import spaces
from tcircuit.plots.plane import STYLES, name_text, plain_text
from tcircuit.plots.scatter import ORANGE, Cloud, draw_boundary, draw_cloud
from tcircuit.units.display import Display
from tcircuit.units.hulls import named_point
from tcircuit.units.phrasing import formula_of_table

_MOST_FRAMES, _MOST_PHRASED_INPUTS, _MOST_NAMED = 12, 8, 3
_LEAST_WIDTH, _CURVES_HEIGHT = 8.0, 3.4  # inches


class Frame(NamedTuple):
    title: str
    weights: Weights
    cause: str | None = None  # the example that moved the line there


def of_results(results: Sequence[Learning]) -> Figure:
    first, is_alone = results[0], len(results) == 1
    frames = _frames(first) if is_alone and len(first.units) == 1 else []
    planes = []
    if is_alone and not frames and first.network and len(first.inputs) > 1:
        planes = spaces.spaces_of(Display(first.network.core, bipolar=first.settings.bipolar), first.network.core)
    if frames:
        across = ceil(len(frames) / (down := ceil(len(frames) / 6)))
        width = max(_LEAST_WIDTH, 2.1 * across)
        height = (min(3.5, width / across) + 0.7) * down + 1.1
    else:
        down, across = spaces.grid_of(planes)
        width, height = max(_LEAST_WIDTH, spaces.WIDTH * across), (spaces.HEIGHT + 1) * down
    figure = Figure((width, height + _CURVES_HEIGHT + 0.5), layout="constrained")
    *others, last = (result.settings.rule for result in results)
    rules = f"{', '.join(others)} and {last}" if others else last
    title = f"The {rules} {'rule' if is_alone else 'rules'} learning", plain_text(_subject(first), 200)
    lines = [" ".join(title)] if sum(map(len, title)) < width * 10 else title
    figure.suptitle("\n".join(textwrap.fill(line, int(width * 10)) for line in lines))
    bottom: Any = figure
    if height:
        grid = figure.add_gridspec(2, 1, height_ratios=(height, _CURVES_HEIGHT), hspace=0.05)
        top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
        if frames:
            _draw_frames(top, first, frames, (down, across))
        else:
            spaces.draw_spaces(top, planes)
    _draw_curves(bottom, results)
    return figure


def _subject(result: Learning) -> str:
    """The function, as it was typed or else in a few words."""
    source = result.source
    if isinstance(source, Dataset):
        return f"{', '.join(source.outputs)} from {len(source):,} examples"
    assert source
    circuit = as_circuit(source)
    among = f", among {len(circuit.inputs):,} inputs" * (len(circuit.inputs) > _MOST_PHRASED_INPUTS)
    if circuit.reading and not circuit.listing and len(circuit.reading) <= _MOST_NAMED:
        return "; ".join(circuit.reading) + among
    parts = [_phrase(circuit.core, k) for k in range(min(_MOST_NAMED, len(circuit.outputs)))]
    return (
        "; ".join(parts)
        + f" and {len(circuit.outputs) - len(parts):,} more" * (len(circuit.outputs) > len(parts))
        + among
    )


def _phrase(circuit: Circuit, k: int) -> str:
    part = cone(circuit, [k])
    formula = len(part.inputs) <= _MOST_PHRASED_INPUTS and formula_of_table(*part.tables()[0], part.inputs, False)
    return circuit.outputs[k] + (f" = {formula}" if formula and not formula.startswith("[") else "")


def _frames(result: Learning) -> list[Frame]:
    """The start and the updates, or a choice of them."""
    training, settings = result.units[0].training, result.settings
    if len(training.weights) != 2 or not (training.corners or isinstance(result.source, Dataset)):
        return []
    has_cause = not settings.batch and settings.rule != "lms-direct"
    frames = [Frame("start", training.start)]
    steps = [step for step in training.steps if step.changed]
    if len(steps) >= _MOST_FRAMES:  # most of the movement comes early
        numbers = [step.updates for step in steps]
        chosen = np.searchsorted(numbers, np.geomspace(numbers[0], numbers[-1], _MOST_FRAMES - 1).round())
        steps = [steps[max(k, int(at))] for k, at in enumerate(chosen)]
    frames += [Frame(f"update {step.updates:,}", step.weights, step.row if has_cause else None) for step in steps]
    if frames[-1].weights != (last := (training.bias, *training.weights)) or training.updates >= _MOST_FRAMES:
        frames[_MOST_FRAMES - 1 :] = [Frame(f"update {training.updates:,}, the last", last)]
    return frames


def _cloud(result: Learning, unit: LearnedUnit) -> Cloud:
    if isinstance(result.source, Dataset):
        return Cloud.of_data(result.source, 0)
    rows, labels = (np.array(column) for column in zip(*unit.training.corners.items(), strict=True))
    signs = ("−1", "+1") if unit.has_bipolar_target else ("0", "1")
    meanings = [f"{name_text(unit.name)} should be {sign}" for sign in signs]
    return Cloud(unit.sources, _signals(rows, unit), labels, meanings, True)


def _draw_frames(figure: Any, result: Learning, frames: Sequence[Frame], grid: tuple[int, int]) -> None:
    unit, settings = result.units[0], result.settings
    cloud, spelling = _cloud(result, unit), Spelling.of([result])
    square: dict[str, Any] = {"marker": "s", "markerfacecolor": "none", "color": ORANGE, "markeredgewidth": 1.5}
    for k, (title, weights, cause) in enumerate(frames):
        axes = figure.add_subplot(*grid, k + 1)
        numbers = f"({', '.join(spelling(weight, unit.training.places) for weight in weights)})"
        axes.set_title(f"{title}\n{textwrap.fill(numbers, 26)}", fontsize=9)
        draw_cloud(axes, cloud, 9)
        key = cloud.key + draw_boundary(axes, cloud, weights, settings.fire == "gt", settings.band)
        if cause:
            axes.plot(
                *_signals(np.array(named_point(cause), float), unit),
                markersize=16 if len(cloud.points) < 20 else 8,
                zorder=5,
                **square,
            )
    if any(frame.cause for frame in frames):
        key.append((Line2D([], [], linestyle="", markersize=11, **square), "the example that moved the line"))
    title = f"Above each frame are the weights (bias, {', '.join(map(name_text, unit.sources))})."
    style = {"loc": "outside lower center", "ncols": 3, "frameon": False, "fontsize": 9, "title_fontsize": 9}
    figure.legend(*zip(*key, strict=True), title=title, **style)


def _signals(bits: Any, unit: LearnedUnit) -> Any:
    return np.where(unit.bipolar, 2.0 * bits - 1, bits)


def _draw_curves(figure: Any, results: Sequence[Learning]) -> None:
    """A curve for each rule or, with one rule, for the units that took longest."""
    first, labels, trainings = results[0], [], []
    for result in results:
        slowest = sorted(result.units, key=lambda unit: -unit.epochs)
        for unit in slowest[: 1 if result.is_end_to_end or len(results) > 1 else len(STYLES)]:
            name = "the network" if result.is_end_to_end else name_text(unit.name)
            label = result.settings.rule + f": {name}" * (len(result.units) > 1)
            labels.append(label if len(results) > 1 else name)
            trainings.append(unit.training)
    has_errors = any(training.errors for training in trainings)
    axes = figure.add_subplot(1, 1 + has_errors, 1)
    if count := first.settings.stream:
        lines = _draw_stream(axes, trainings, count)
    else:
        is_early = any(result.settings.rule in LEAST_SQUARES for result in results)  # nearly all their progress is
        lines = _draw_epochs(axes, trainings, [training.mistakes for training in trainings], "mistakes", is_early)
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set_ylim(0, max(1, axes.get_ylim()[1]))
        if has_errors:
            errors = [training.errors for training in trainings]
            _draw_epochs(figure.add_subplot(1, 2, 2), trainings, errors, "mean squared error", is_early)
    if len(labels) > 1:
        is_cut = len(results) == 1 and len(labels) < len(first.units)
        title = f"the slowest {len(labels)} of {len(first.units):,}" * is_cut
        axes.legend(lines, labels, frameon=False, title=title, fontsize=9)


def _style(k: int) -> dict[str, Any]:
    colour, dashes = STYLES[k % len(STYLES)]
    return {"color": colour if k < len(STYLES) else "black", "linestyle": dashes, "clip_on": False}


def _draw_stream(axes: Axes, trainings: Sequence[Training], count: int) -> list[Line2D]:
    lines = []
    for k, training in enumerate(trainings):
        total = len(training.streamed)
        lines += axes.step([0, *training.streamed, count], [*range(total + 1), total], where="post", **_style(k))
        axes.annotate(f"{total:,}", (count, total), (5, 0), textcoords="offset points", va="center")
    axes.set(xlabel="random examples shown", ylabel="mistakes so far", xlim=(0, count), ylim=(0, None))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    return lines


def _draw_epochs(
    axes: Axes, trainings: Sequence[Training], histories: Sequence[Sequence[float]], what: str, is_early: bool
) -> list[Line2D]:
    longest, lines = max(map(len, histories), default=0), []
    for k, history in enumerate(histories):
        marker = "os^vDPX"[k] if len(history) <= 40 else None
        lines += axes.plot(range(1, len(history) + 1), history, marker=marker, in_layout=False, **_style(k))
    is_cut = any(training.epochs > len(training.mistakes) for training in trainings)
    axes.set(xlabel=f"epoch (the first {longest:,})" if is_cut else "epoch", ylabel=what, ylim=(0, None))
    axes.set_title(f"{what} by epoch", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if longest > 200 and is_early:
        axes.set_xscale("log")
    return lines

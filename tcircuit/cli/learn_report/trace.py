"""The steps of a training, as they are worked by hand."""

from collections.abc import Iterator

from tcircuit.cli.console import columns
from tcircuit.cli.learn_report.spelling import MOST_WEIGHTS, Speller, listed
from tcircuit.learning.rule import MOST_STEPS
from tcircuit.learning.settings import LEAST_SQUARES
from tcircuit.units.describe import quote

_MOST_SHOWN = 120  # without --full


def trace_lines(spell: Speller) -> Iterator[str]:
    (result, unit, _, full), steps = spell, spell.unit.training.steps
    shown = steps if full else steps[:_MOST_SHOWN]
    # A dead band has a third output, which Fausett writes as 0.
    is_signed = unit.has_bipolar_target or result.settings.rule in LEAST_SQUARES or result.settings.band is not None
    signs = {0: "-1", 1: "+1", None: "0"} if is_signed else {0: "0", 1: "1", None: ""}
    inputs = unit.sources[: len(unit.bipolar)]
    is_spread = len(inputs) < MOST_WEIGHTS
    heads = ["epoch", *(map(quote, inputs) if is_spread else ["row"]), "sum", "output", "target"]
    rows = [[*heads, "weights after"], [""] * len(heads) + [spell.vector(unit.training.start)]]
    for epoch, row, total, output, target, changed, weights, _ in shown:
        cells, after = spell.cells(row) if is_spread else [row], spell.vector(weights) if changed else ""
        rows.append([str(epoch or "stream"), *cells, spell.number(total), signs[output], signs[target], after])
    yield f"Training {quote(unit.name)}, whose weights are ({listed(['bias', *map(quote, unit.sources)], full)}):"
    yield from columns(rows, right=range(len(heads)))
    if len(shown) < len(steps):
        yield f"... the first {len(shown)} steps. Add --full for more."
    elif len(steps) >= MOST_STEPS:
        yield f"... a trace keeps its first {len(steps):,} steps."

"""Why a training failed, on which rows, and what to try."""

from collections.abc import Iterator
from itertools import compress

from tcircuit.cli.console import count, shorten, typeset
from tcircuit.cli.learn_report.spelling import Speller
from tcircuit.learning import Learning
from tcircuit.learning.settings import LEAST_SQUARES
from tcircuit.learning.spelling import Spelling
from tcircuit.model.dataset import Dataset
from tcircuit.units.describe import quote

_MOST_MISSES = 8
_PERCEPTRON = "The perceptron rule finds weights that are right on every row whenever there are any."


def failure_lines(spell: Speller) -> Iterator[str]:
    settings, training, name = spell.result.settings, spell.unit.training, quote(spell.unit.name)
    weights, epochs = spell.vector(training.shown), count(training.epochs, "epoch")
    rows = "at least " * training.sampled + count(training.wrong, "row")
    step = "--alpha" if settings.rule in ("winnow", "eg") else "--rate"
    if training.outcome == "cycle":
        yield f"{name}: a cycle. After {epochs} the weights are back at {weights}, so training would never end."
    elif settings.rule == "hebb":
        yield f"{name}: the one pass ends at {weights}, which is wrong on {rows}:"
    elif training.outcome == "settled":
        yield f"{name}: the weights settle at {weights}, which is wrong on {rows}:"
    elif training.outcome == "diverged":
        yield f"{name}: the weights grew without bound. A smaller {step} may help."
    else:
        cure = "" if training.witness else f" Try a larger --max-epochs, or another {step}."
        yield f"{name}: still wrong on {rows} after {epochs}.{cure}"
    if training.outcome in ("settled", "limit"):
        yield from _misses(spell)
    if training.witness:
        yield from _impossibility(spell)
    elif settings.no_bias:
        yield "With no bias the boundary passes through the origin, and there may be no right weights."
    elif settings.rule == "hebb":
        if not spell.unit.has_bipolar_target:
            cure = "Write the labels as -1 and +1" if isinstance(spell.result.source, Dataset) else "Try --bipolar"
            yield f"A target of 0 teaches nothing under this rule. {cure}."
        yield from ("The hebb rule never looks at its own mistakes.", _PERCEPTRON)
    elif training.outcome == "settled" and settings.rule in LEAST_SQUARES:
        yield from (f"The {settings.rule} rule minimises the squared error, not the mistakes.", _PERCEPTRON)


def _impossibility(spell: Speller) -> Iterator[str]:
    witness = spell.unit.training.witness
    assert witness
    true, false = witness.sides
    terms = ([f"{times}×" * (times > 1) + spell.row(row) for row, times in side.items()] for side in (true, false))
    text = " = ".join(" + ".join(side) or "0" for side in terms)
    text = typeset(text if spell.full else shorten(text, 400))
    needs_bias = sum(true.values()) != sum(false.values())
    which = "With no bias, no" if needs_bias else "No"
    yield f"{which} weights can be right. The true rows on the left add up to the false rows on the right: {text}."
    yield "Both sides have the same total under any weights, so one cannot be above 0 and the other not."
    if needs_bias:
        yield "Leave out --no-bias."
    elif isinstance(spell.result.source, Dataset):
        yield "Give the unit more features with --products, or take the least squared error with --rule lms-direct."
    elif not spell.unit.compiled:
        yield "Leave out --single to learn a network, or give the unit more features with --products."


def end_to_end_lines(result: Learning, spelling: Spelling, full: bool) -> Iterator[str]:
    training = result.units[0].training
    if training.outcome == "diverged":
        yield "The weights grew without bound. A smaller --rate may help."
        return
    yield (
        f"After {count(training.epochs, 'epoch')} the thresholded network is wrong on {count(training.wrong, 'row')}, "
        f"and the logistic one has a mean squared error of {training.errors[-1]:.3g}."
    )
    signed = {name for unit in result.units for name in compress(unit.sources, unit.bipolar)}
    bipolar = tuple(result.settings.bipolar or name in signed for name in result.inputs)
    for unit in result.units:  # whose misses are rows of the network's inputs
        lines = _misses(Speller(result, unit._replace(bipolar=bipolar), spelling, full))
        yield from (f"  {quote(unit.name)},{line[1:]}" for line in lines)
    if not result.settings.no_bias:
        yield "Right weights exist for this wiring. Another --seed or --rate, or more --max-epochs, may find some."


def _misses(spell: Speller) -> Iterator[str]:
    misses, band = spell.unit.training.misses, spell.result.settings.band
    shown = misses if spell.full else misses[:_MOST_MISSES]
    for row, target, total in shown:
        wanted, where = "true" if target else "false", ", in the dead band" * (band is not None and abs(total) <= band)
        yield f"  row {spell.row(row)} should be {wanted}, but its sum is {spell.number(total)}{where}"
    if len(shown) < len(misses):
        yield "  ... add --full for more"

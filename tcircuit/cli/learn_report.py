"""A training as a course would print it: the steps, the weights beside the compiled ones, and why it ended."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import compress
from math import floor

from tcircuit.cli import report
from tcircuit.cli.console import columns, count, say, shorten, typeset
from tcircuit.learning import LearnedUnit, Learning, Settings
from tcircuit.learning.result import readable, spelled
from tcircuit.learning.rule import MOST_STEPS, PLACES_SHOWN
from tcircuit.learning.training import in_signals
from tcircuit.model.network import Unit
from tcircuit.units.describe import comparison_of, formula_of, quote

_MOST_STEPS = 120  # of a trace, without --full
_MOST_WEIGHTS, _MOST_MISSES, _MOST_FAILURES = 9, 8, 5
_MOST_PLACES = 10
_LEAST_SQUARES = ("lms", "eg", "lms-direct")


def say_learning(result: Learning, show: str, full: bool) -> None:
    settings, units = result.settings, result.units
    is_listed = full or len(units) <= report.MOST_UNITS
    if settings.trace:
        for unit in units if is_listed else units[:1]:
            say(*_trace(unit, settings, full), "")
    if units and is_listed:
        say(*_table(result, show, full), "")
    if len(units) == 1 and (bound := units[0].training.bound) and bound.is_widest:
        widest = _vector(bound.separator, Settings(), full)
        theorem = (
            f"The convergence theorem allows β·|w*|²/α² = {readable(bound.updates)} updates: β = {bound.beta}, "
            f"and the\nmaximum-margin separator w* = {widest} has α = {readable(bound.alpha)}."
        )
        say(typeset(theorem), "")
    if not units:
        say("Each output is a copy of an input, so the network has no unit to train. Add --single to train one.", "")
    failures = [unit for unit in units if not unit.converged]
    if failures and result.is_end_to_end:
        say(*_end_to_end_failure(result, full), "")
    else:
        for unit in failures if full else failures[:_MOST_FAILURES]:
            say(*_failure(unit, settings, full), "")
    if result.network and result.network.registers:
        kept = count(len(result.network.registers), "register")
        say(f"The network keeps its {kept}, which the units learned to read as inputs.")
    say(_verdict(result, len(failures)) + " Add --full to list the units." * (not is_listed))


def _verdict(result: Learning, failures: int) -> str:
    units, rule = result.units, result.settings.rule
    if failures:
        what = "the network" if result.is_end_to_end else f"{failures:,} of {count(len(units), 'unit')}"
        return f"Failed: the {rule} rule did not learn {quote(units[0].name) if len(units) == 1 else what}."
    updates = units[0].updates if result.is_end_to_end and units else sum(unit.updates for unit in units)
    work = count(updates, "update")
    if units and (len(units) == 1 or result.is_end_to_end):
        work += f" and {count(units[0].epochs, 'epoch')}"
    return f"The {rule} rule learned {count(len(units), 'unit')} in {work}. Proved {result.proof}."


def _table(result: Learning, show: str, full: bool) -> list[str]:
    settings = result.settings
    fires = ">" if settings.fire == "gt" else ">="
    learned = {unit.name: unit for unit in result.network.units} if result.network else {}
    rows: list[dict[str, str]] = []
    for unit in result.units:
        training = unit.training
        row = {"unit": quote(unit.name), "reads": _listed(list(map(quote, unit.sources)), full)}
        if unit.compiled:
            bias, *rest = in_signals(list(unit.compiled.weights.values()), unit.compiled.threshold, unit.bipolar)
            weights = list(map(str, rest))
            # The bias lies midway between two sums, which bipolar signals put 2 apart.
            least = Fraction(1 + any(unit.bipolar), 2) - bias
            row["compiled"] = (
                f"({_listed([readable(bias), *weights], full)})"
                if show == "bias"
                else f"({_listed(weights, full)}) >= {least}"
            )
        column = "learned" if result.equivalent else "last weights"
        if show == "bias":
            row[column] = _vector([training.bias, *training.weights], settings, full, training.places)
        else:
            level = _number(-training.bias, settings, training.places)
            row[column] = f"{_vector(training.weights, settings, full, training.places)} {fires} {level}"
        if result.is_end_to_end:  # unlike the other rules, it is free to give a unit another job
            row["computes"] = shorten(_computes(learned[unit.name], unit.bipolar), 48) if learned else ""
        else:
            bound = training.bound
            row["updates"] = f"{training.updates:,}"
            row["bound"] = f"{floor(bound.updates):,}{'*' * (not bound.is_widest)}" if bound else ""
            row["epochs"] = f"{training.epochs:,}"
            row["counterexamples"] = f"{training.examples:,}" if training.sampled else ""
            row["outcome"] = "" if result.equivalent else training.outcome
        rows.append(row)
    heads = [head for head in rows[0] if any(row[head] for row in rows)]
    numeric = [k for k, head in enumerate(heads) if head in ("updates", "bound", "epochs", "counterexamples")]
    lines = columns([heads, *([row[head] for head in heads] for row in rows)], right=numeric)
    if show == "bias":
        lines.append(f"The bias comes first. A unit fires when bias + weighted sum {fires} 0.")
    if settings.bipolar:
        lines.append("Signals are -1 and +1.")
    elif signed := {name for unit in result.units for name in compress(unit.sources, unit.bipolar)}:
        names = _listed([quote(name) for name in result.inputs if name in signed], full)
        lines.append(f"Signals are 0 and 1, but -1 and +1 for {names}, as in the table.")
    if any(row.get("bound", "").endswith("*") for row in rows):
        lines.append("* From a separator that need not have the maximum margin, so the bound holds but may be loose.")
    return lines


def _computes(unit: Unit, bipolar: Sequence[bool]) -> str:
    """The unit in words or, where those would be long, its comparison in the signals that it reads."""
    formula = formula_of(unit, any(bipolar))
    if all(bipolar) or not any(bipolar) or formula != comparison_of(unit, True):
        return formula
    bias, *weights = map(int, in_signals(list(unit.weights.values()), unit.threshold, bipolar))
    return comparison_of(Unit(unit.name, dict(zip(unit.weights, weights, strict=True)), 1 - bias))


def _trace(unit: LearnedUnit, settings: Settings, full: bool) -> Iterator[str]:
    training, steps = unit.training, unit.training.steps
    shown = steps if full else steps[:_MOST_STEPS]
    signs = ("-1", "+1") if unit.has_bipolar_target or settings.rule in _LEAST_SQUARES else ("0", "1")
    inputs = unit.sources[: len(steps[0].row)] if steps else ()
    is_spread = len(inputs) < _MOST_WEIGHTS

    def cells(row: str) -> list[str]:
        return report.row_cells(row, unit.bipolar) if is_spread else [row]

    # As in a trace by hand, decimals, unless something like 1/3 was given and they would not be exact.
    numbers = (settings.rate, *training.start)
    is_decimal = all(10**_MOST_PLACES % n.denominator == 0 for n in numbers if isinstance(n, Fraction))

    def spell(number: Fraction) -> str:
        return (
            readable(number, _MOST_PLACES)
            if is_decimal and settings.rule == "perceptron"
            else _number(number, settings)
        )

    def vector(weights: Sequence[Fraction]) -> str:
        return f"({_listed(list(map(spell, weights)), full)})"

    heads = ["epoch", *(map(quote, inputs) if is_spread else ["row"]), "sum", "output", "target"]
    rows = [[*heads, "weights after"], [""] * len(heads) + [vector(training.start)]]
    for step in shown:
        after = vector(step.weights) if step.changed else ""
        total = spell(step.sum)
        rows.append([str(step.epoch), *cells(step.row), total, signs[step.output], signs[step.target], after])
    yield f"Training {quote(unit.name)}, whose weights are ({_listed(['bias', *map(quote, unit.sources)], full)}):"
    yield from columns(rows, right=range(len(heads)))
    if len(shown) < len(steps):
        yield f"... the first {len(shown)} steps. Add --full for more."
    elif len(steps) >= MOST_STEPS:
        yield f"... a trace keeps its first {len(steps):,} steps."


def _failure(unit: LearnedUnit, settings: Settings, full: bool) -> Iterator[str]:
    training, name = unit.training, quote(unit.name)
    weights, epochs = _vector([training.bias, *training.weights], settings, full), count(training.epochs, "epoch")
    rows = "at least " * training.sampled + count(training.wrong, "row")
    step = "--alpha" if settings.rule in ("winnow", "eg") else "--rate"
    if training.outcome == "cycle":
        yield f"{name}: a cycle. After {epochs} the weights are back at {weights}, so training would never end."
    elif training.outcome == "settled":
        yield f"{name}: the weights settle at {weights}, which is wrong on {rows}:"
    elif training.outcome == "diverged":
        yield f"{name}: the weights grew without bound. A smaller {step} may help."
    else:
        cure = "" if training.witness else f" Try a larger --max-epochs, or another {step}."
        yield f"{name}: still wrong on {rows} after {epochs}.{cure}"
    if training.outcome in ("settled", "limit"):
        yield from _misses(unit, unit.bipolar, full)
    if witness := training.witness:
        text = report.equation(witness, unit.bipolar)
        text = typeset(text if full else shorten(text, 400))
        yield f"No weights can be right. The true rows on the left add up to the false rows on the right: {text}."
        yield "Both sides have the same total under any weights, so one cannot be above 0 and the other not."
        if not unit.compiled:
            yield "Leave out --single to learn a network, or give the unit more features with --products."
    elif training.outcome == "settled" and settings.rule in _LEAST_SQUARES:
        yield f"The {settings.rule} rule minimises the squared error, not the mistakes."
        yield "The perceptron rule finds weights that are right on every row whenever there are any."


def _end_to_end_failure(result: Learning, full: bool) -> Iterator[str]:
    training = result.units[0].training
    if training.outcome == "diverged":
        yield "The weights grew without bound. A smaller --rate may help."
        return
    yield (
        f"After {count(training.epochs, 'epoch')} the thresholded network is wrong on {count(training.wrong, 'row')}, "
        f"and the logistic one has a mean squared error of {training.errors[-1]:.3g}."
    )
    signed = {name for unit in result.units for name in compress(unit.sources, unit.bipolar)}
    bipolar = [result.settings.bipolar or name in signed for name in result.inputs]
    for unit in result.units:
        yield from (f"  {quote(unit.name)},{line[1:]}" for line in _misses(unit, bipolar, full))
    yield "Right weights exist for this wiring. Another --seed or --rate, or more --max-epochs, may find some."


def _misses(unit: LearnedUnit, bipolar: Sequence[bool], full: bool) -> Iterator[str]:
    misses = unit.training.misses
    shown = misses if full else misses[:_MOST_MISSES]
    for row, target, total in shown:
        wanted = "true" if target else "false"
        yield f"  row {report.row_text(row, bipolar)} should be {wanted}, but its sum is {readable(total)}"
    if len(shown) < len(misses):
        yield "  ... add --full for more"


def _number(number: Fraction, settings: Settings, places: int | None = PLACES_SHOWN) -> str:
    """With no `places`, the number exactly."""
    if settings.rule == "perceptron" and number.denominator < 10**6:
        return str(number)
    return spelled(number) if places is None else readable(number, places)


def _vector(numbers: Sequence[Fraction], settings: Settings, full: bool, places: int | None = PLACES_SHOWN) -> str:
    return f"({_listed([_number(number, settings, places) for number in numbers], full)})"


def _listed(items: Sequence[str], full: bool) -> str:
    return ", ".join(items if full or len(items) <= _MOST_WEIGHTS else [*items[:4], f"... {len(items) - 4:,} more"])

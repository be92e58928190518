"""A training as a course would print it: the steps, the weights beside the compiled ones, and why it ended."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import compress
from math import floor

from tcircuit.cli import report
from tcircuit.cli.console import columns, count, say, shorten, typeset
from tcircuit.cli.learn_report.failure import end_to_end_lines, failure_lines
from tcircuit.cli.learn_report.spelling import MOST_WEIGHTS, Speller, listed
from tcircuit.cli.learn_report.trace import trace_lines
from tcircuit.learning import Learning
from tcircuit.learning.rule import PLACES_SHOWN
from tcircuit.learning.spelling import Spelling
from tcircuit.learning.training import in_signals
from tcircuit.model.dataset import Dataset
from tcircuit.units.describe import quote, words_of

_MOST_FAILURES, _MOST_LARGEST = 5, 3
_COUNTS = ("stream mistakes", "updates", "bound", "epochs", "counterexamples")


def say_learning(results: Sequence[Learning], show: str, full: bool) -> None:
    """Several results are those of several rules on one source."""
    first, units, spelling = results[0], results[0].units, Spelling.of(results)
    is_listed = full or len(units) <= report.MOST_UNITS
    for result in results if first.settings.trace else ():
        for unit in result.units[: None if is_listed else 1]:
            say(
                *[f"The {result.settings.rule} rule."] * (len(results) > 1),
                *trace_lines(Speller(result, unit, spelling, full)),
                "",
            )
    if units and is_listed:
        say(*_table(results, spelling, show, full), "")
    if len(units) == len(results) == 1 and (bound := units[0].training.bound) and bound.is_widest:
        *widest, alpha, updates = (spelling(n, PLACES_SHOWN) for n in (*bound.separator, bound.alpha, bound.updates))
        theorem = (
            f"The convergence theorem allows β·|w*|²/α² = {updates} updates: β = {spelling(bound.beta)}, "
            f"and the\nmaximum-margin separator w* = ({listed(widest, full)}) has α = {alpha}."
        )
        say(typeset(theorem), "")
    if not units:
        say("Each output is a copy of an input, so the network has no unit to train. Add --single to train one.", "")
    for result in results:
        failures = [unit for unit in result.units if not unit.converged]
        label = [f"With {result.settings.rule}:"] * (len(results) > 1)
        if failures and result.is_end_to_end:
            say(*label, *end_to_end_lines(result, spelling, full), "")
        else:
            for unit in failures if full else failures[:_MOST_FAILURES]:
                say(*label, *failure_lines(Speller(result, unit, spelling, full)), "")
    if first.network and first.network.registers:
        kept = count(len(first.network.registers), "register")
        say(f"The network keeps its {kept}, which the units learned to read as inputs.")
    say("\n".join(map(_verdict, results)) + " Add --full to list the units." * (not is_listed))


def _verdict(result: Learning) -> str:
    units, rule = result.units, result.settings.rule
    if failures := sum(not unit.converged for unit in units):
        what = "the network" if result.is_end_to_end else f"{failures:,} of {count(len(units), 'unit')}"
        return f"Failed: the {rule} rule did not learn {quote(units[0].name) if len(units) == 1 else what}."
    updates = units[0].updates if result.is_end_to_end and units else sum(unit.updates for unit in units)
    work = count(updates, "update")
    if units and (len(units) == 1 or result.is_end_to_end) and not result.settings.stream:
        work += f" and {count(units[0].epochs, 'epoch')}"
    claim = f"Proved {result.proof}."
    if isinstance(result.source, Dataset):
        claim = f"Checked exactly on the {count(len(result.source), 'listed example')}, and on no other point."
    return f"The {rule} rule learned {count(len(units), 'unit')} in {work}. {claim}"


def _table(results: Sequence[Learning], spelling: Spelling, show: str, full: bool) -> list[str]:
    has_failed = not all(result.converged for result in results)
    rows = []
    for result in results:
        for unit in result.units:
            row: dict[str, str] = {"rule": result.settings.rule} if len(results) > 1 else {}
            row |= _weights(Speller(result, unit, spelling, full), show, "last weights" if has_failed else "learned")
            row |= _work(Speller(result, unit, spelling, full), has_failed)
            rows.append(row)
    heads = [head for head in rows[0] if any(row[head] for row in rows)]
    numeric = [k for k, head in enumerate(heads) if head in _COUNTS]
    wrapped = [k for k, head in enumerate(heads) if head in ("reads", "compiled", "learned", "last weights")]
    lines = columns([heads, *([row[head] for head in heads] for row in rows)], right=numeric, wrap=wrapped)
    lines += _conventions(results, spelling, show, full)
    if any(row["bound"].endswith("*") for row in rows):
        lines.append("* From a separator that need not have the maximum margin, so the bound holds but may be loose.")
    return lines


def _weights(spell: Speller, show: str, heading: str) -> dict[str, str]:
    unit = spell.unit
    row = {"unit": quote(unit.name), "reads": listed(list(map(quote, unit.sources)), spell.full)}
    if unit.compiled:
        bias, *weights = in_signals(list(unit.compiled.weights.values()), unit.compiled.threshold, unit.bipolar)
        # The bias lies midway between two sums, which bipolar signals put 2 apart.
        least = Fraction(1 + any(unit.bipolar), 2) - bias
        row["compiled"] = spell.vector([bias, *weights]) if show == "bias" else f"{spell.vector(weights)} >= {least}"
    bias, *weights = unit.training.shown
    if not unit.compiled and not spell.full and len(weights) > MOST_WEIGHTS:  # the first few would say little
        largest = sorted(zip(unit.sources, weights, strict=True), key=lambda term: -abs(term[1]))[:_MOST_LARGEST]
        terms = "".join(f"{quote(name)} {'+' * (weight > 0)}{spell.number(weight)}, " for name, weight in largest)
        level = spell.number(bias if show == "bias" else -bias)
        return row | {"reads": count(len(weights), "input"), heading: f"{show} {level}; largest {terms}..."}
    comparison = f"{spell.vector(weights)} {_sign(spell.result)} {spell.number(-bias)}"
    return row | {heading: spell.vector([bias, *weights]) if show == "bias" else comparison}


def _work(spell: Speller, has_failed: bool) -> dict[str, str]:
    result, training, bound = spell.result, spell.unit.training, spell.unit.training.bound
    row = dict.fromkeys(("computes", *_COUNTS, "outcome"), "")
    if result.is_end_to_end:  # unlike the other rules, it is free to give a unit another job
        if result.network:
            unit = next(unit for unit in result.network.units if unit.name == spell.unit.name)
            row["computes"] = shorten(words_of(unit) or "", 48)
        return row
    row |= {"updates": f"{training.updates:,}", "outcome": training.outcome * has_failed}
    if result.settings.stream:  # what comes after the stream serves only the proof
        return row | {"stream mistakes": f"{len(training.streamed):,}"}
    row["bound"] = f"{floor(bound.updates):,}{'*' * (not bound.is_widest)}" if bound else ""
    return row | {"epochs": f"{training.epochs:,}", "counterexamples": f"{training.examples:,}" * training.sampled}


def _conventions(results: Sequence[Learning], spelling: Spelling, show: str, full: bool) -> list[str]:
    first, settings, lines = results[0], results[0].settings, []
    if show == "bias":
        kept = ", and is kept at 0" * settings.no_bias
        lines.append(f"The bias comes first{kept}. A unit fires when bias + weighted sum {_sign(first)} 0.")
    if banded := next((result for result in results if result.settings.band is not None), None):
        band = banded.settings.band or Fraction(0)
        sums = f"from {spelling(-band)} to {spelling(band)}" if band else "of 0"
        lines.append(f"In training, a sum {sums} counts as a mistake whatever the target.")
    if settings.bipolar:
        lines.append("Signals are -1 and +1.")
    elif signed := {name for unit in first.units for name in compress(unit.sources, unit.bipolar)}:
        names = listed([quote(name) for name in first.inputs if name in signed], full)
        lines.append(f"Signals are 0 and 1, but -1 and +1 for {names}, as in the table.")
    if settings.stream:
        rest = "counterexamples" if any(unit.training.sampled for unit in first.units) else "all the rows"
        lines.append(f"The stream has {count(settings.stream, 'random example')}, each as likely true as false.")
        lines.append(f"Training then went on with {rest}, and the updates count both parts.")
    return lines


def _sign(result: Learning) -> str:
    return ">" if result.settings.fire == "gt" else ">="

"""`tcircuit explain`: whether one unit is enough and why, or what each unit of a network computes."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path

from tcircuit import plots
from tcircuit.cli import options, report
from tcircuit.cli.console import columns, count, print_json, say, shorten, typeset
from tcircuit.errors import UndecidedError
from tcircuit.explanation import Explanation, OutputExplanation, explain
from tcircuit.model.dataset import Dataset
from tcircuit.model.network import Network, Unit
from tcircuit.units.describe import comparison_of, numbers_of, places_of, quote
from tcircuit.units.display import Spelling, spell
from tcircuit.units.hulls import named_point, total_of
from tcircuit.units.witness import Witness
from tcircuit.write.files import protect
from tcircuit.write.table import state_in_words

_MOST_ARGUED = 4  # outputs; more get a line each
_MOST_SPELLED = 12  # inputs
_MOST_TABLE_INPUTS = 6


def add_arguments(parser: ArgumentParser) -> None:
    options.add_source(parser)
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw the decision lines, or the data, as .svg, .png or .pdf"
    )


def run(args: Namespace) -> int:
    if args.plot:
        protect([args.source], [args.plot])
        plots.check_path(args.plot)
    source = options.read_examples(args)
    result = explain(source, args.bipolar)
    step = result.source
    if args.plot:
        result.plot(args.plot)
    if args.json:
        print_json(result.as_json())
    else:
        report.say_reading(source, args.full)
        if isinstance(step, Dataset):
            say("\n\n".join("\n".join(_of_data(output, step, args.full)) for output in result.outputs))
        elif isinstance(step, Network):
            if not isinstance(source, Network):
                say("The table gives its states no codes, so this is the network that it compiles to.", "")
            say(*_network(result, step, result.bipolar, args.full))
        else:
            say("\n\n".join(_function(result, args.bipolar, args.full)))
        if result.whole:
            say("", state_in_words(result.whole, result.bipolar, len(step.outputs) > len(source.outputs)))
        report.say_written([args.plot] if args.plot else [])
    is_open = not isinstance(step, Network) and any(output.threshold_function is None for output in result.outputs)
    return UndecidedError.exit_status if is_open else 0


def _function(result: Explanation, bipolar: bool, full: bool) -> Iterator[str]:
    if full or len(result.outputs) <= _MOST_ARGUED:
        for output in result.outputs:
            if output.unit:
                yield "\n".join(_enough(output.unit, output.smallest, bipolar, full))
            elif output.witness:
                yield "\n".join(_not_enough(output.name, output.witness, result.source.inputs, bipolar))
            else:
                yield f"{quote(output.name)}: undecided. Neither one unit nor a witness against one was found."
        return
    shown = result.outputs[: report.MOST_UNITS]
    rows = [[quote(output.name), *_in_brief(output, bipolar)] for output in shown]
    yield "\n".join(columns([["output", "one unit?", "why"], *rows]))
    answers = Counter(output.threshold_function for output in result.outputs)
    undecided = f", and {answers[None]:,} undecided" * bool(answers[None])
    yield (
        f"One unit is enough for {answers[True]:,} of {count(len(result.outputs), 'output')}{undecided}. "
        "Add --full for every argument."
    )


def _in_brief(output: OutputExplanation, bipolar: bool) -> tuple[str, str]:
    if output.unit:
        return "yes", shorten(comparison_of(output.unit, bipolar), 90)
    return ("no", shorten(_equation(output.witness, bipolar), 90)) if output.witness else ("undecided", "")


def _equation(witness: Witness, bipolar: bool) -> str:
    return typeset(report.equation(witness, [bipolar] * len(witness.true_rows[0])))


def _enough(unit: Unit, is_smallest: bool, bipolar: bool, full: bool) -> Iterator[str]:
    name, typed = quote(unit.name), comparison_of(unit, bipolar)
    if not unit.weights:
        value = (("0", "1"), ("-1", "+1"))[bipolar][unit.threshold <= 0]
        yield f"{name} is always {value}: one unit with no inputs is enough."
        return
    yield f"{name} is a threshold function: one unit is enough."
    yield f"    {name} = {typed if full else shorten(typed, 400)}"
    if full or len(unit.weights) <= _MOST_SPELLED:
        weights = ", ".join(f"{quote(source)} {weight:+}" for source, weight in unit.weights.items())
        signals = " for signals of -1 and +1" * bipolar
        yield f"The weights are {weights}, and the bias is {numbers_of(unit, 'bias', bipolar)}{signals}."
        yield "The unit fires when bias + weighted sum > 0."
    total = sum(map(abs, unit.weights.values()))
    if is_smallest:
        yield f"No integer weights are smaller: their absolute values add up to {total:,}."
    else:
        yield "There may be smaller integer weights."


def _not_enough(name: str, witness: Witness, inputs: Sequence[str], bipolar: bool) -> Iterator[str]:
    """The argument by contradiction that a course gives for XOR."""
    true, false = witness.sides
    size = sum(true.values())
    used = [k for k in range(len(inputs)) if bipolar or any(row[k] == "1" for row in true)]
    order = " ".join(map(quote, inputs)) if len(inputs) <= _MOST_SPELLED else "the inputs in their order"
    yield f"{quote(name)} is not a threshold function: one unit is not enough."
    yield f"With rows written as {order}, {size} true rows add up, column by column, to {size} false rows:"
    yield f"    {_equation(witness, bipolar)}"
    if len(used) > _MOST_SPELLED:
        yield "So the two sides have the same total weighted sum, whatever the weights. But a unit would need that"
        yield "total to be above its threshold on the left, and not on the right. No such unit exists."
        return

    def total(rows: Mapping[str, int]) -> str:
        signal = {"0": -1 if bipolar else 0, "1": 1}
        terms = [(sum(n * signal[row[k]] for row, n in rows.items()), f"w({quote(inputs[k])})") for k in used]
        return " ".join(
            ("- " if times < 0 else "+ ") + typeset(f"{abs(times)}·") * (abs(times) > 1) + term
            for times, term in [(sum(rows.values()), "bias"), *terms]
            if times
        ).removeprefix("+ ")

    yield "Suppose that a unit computes it, firing when bias + weighted sum > 0. Then:"
    texts = {row: report.row_text(row, [bipolar] * len(row)) for row in (*true, *false)}
    lines = [
        [f"    {texts[row]} is {value}, so", total({row: 1}), sign, f"(used {times} times)" * (times > 1)]
        for rows, value, sign in ((true, "true", " > 0"), (false, "false", "<= 0"))
        for row, times in rows.items()
    ]
    yield from columns(lines)
    yield f"Adding the true rows gives {total(true)} > 0."
    yield f"Adding the false rows gives {total(false)} <= 0."
    yield "These contradict each other, so no such unit exists."


def _of_data(output: OutputExplanation, data: Dataset, full: bool) -> Iterator[str]:
    name, boundary = quote(output.name), {1: "threshold", 2: "line", 3: "plane"}.get(len(data.inputs), "hyperplane")
    if output.formula:
        yield f"{name} is linearly separable: one unit is enough."
        yield f"    {name} = {output.formula if full else shorten(output.formula, 400)}"
        yield f"Checked exactly on the {count(len(data), 'listed example')}. None lies on the boundary."
    elif output.witness and output.point:
        sides = output.witness.sides
        size, total = sum(sides[0].values()), total_of(sides[0])
        spelling: Spelling = "fraction" if places_of(Fraction(1, data.denominator)) is None else "decimal"

        def text(point: Iterable[Fraction]) -> str:
            cells = f"({', '.join(spell(value, spelling) for value in point)})"
            return cells if full else shorten(cells, 400)

        # A point that has no decimals is given as a quotient, so that the report has one spelling of its numbers.
        is_short = spelling == "fraction" or all(places_of(value) is not None for value in output.point)
        point = text(output.point) if is_short else f"{text(total)} / {size}"
        yield f"{name} is not linearly separable: one unit is not enough."
        yield f"The point {point} lies in the convex hulls of both classes. It is the mean of"
        for value, side in zip(("true", "false"), sides, strict=True):
            terms = [typeset(f"{times}×") * (times > 1) + text(named_point(row)) for row, times in side.items()]
            if len(terms) > _MOST_SPELLED and not full:
                terms[_MOST_SPELLED:] = [f"... {len(terms) - _MOST_SPELLED:,} more (add --full)"]
            yield f"    the {value} examples {' + '.join(terms)}"
        yield f"A {boundary} with all true examples on one side has their means there too, and likewise the false ones."
        yield "No point is on both sides. The two means were checked exactly."
    else:
        yield f"{name}: undecided. The data are too large for the exact search; try learn --single."


def _network(result: Explanation, network: Network, bipolar: bool, full: bool) -> Iterator[str]:
    def cut(formula: str | None) -> str:
        return (formula or "") if full else shorten(formula or "", 400)

    units = result.units if full else result.units[: report.MOST_UNITS]
    rows = [[quote(u.name), cut(u.formula), cut(u.function) * (u.function != u.formula)] for u in units]
    if rows:
        yield from columns([["unit", "computes", "which is" * any(row[2] for row in rows)], *rows], wrap=[1, 2])
        yield from _more(len(result.units) - len(units), "unit")
        yield ""
    inputs = len(network.inputs)
    if result.codes and (full or (inputs <= _MOST_TABLE_INPUTS and len(result.units) <= report.MOST_UNITS)):
        yield from report.table_lines(network, 1 << inputs, bipolar=bipolar)
        if result.hidden:
            codes = count(len({code.hidden for code in result.codes}), "different code")
            yield f"The hidden units give the {count(len(result.codes), 'row')} {codes}."
        yield ""
    outputs = result.outputs if full else result.outputs[: report.MOST_UNITS]
    for output in outputs:
        yield f"{quote(output.name)} = {cut(output.formula)}"
        if output.unit and output.unit.weights:
            yield f"    One unit is enough: {_in_brief(output, bipolar)[1]}"
        elif output.witness:
            yield f"    One unit is not enough: true rows add up to false rows, {_in_brief(output, bipolar)[1]}"
    yield from _more(len(result.outputs) - len(outputs), "output")


def _more(number: int, noun: str) -> list[str]:
    return [f"... and {count(number, f'more {noun}')}. Add --full for all of them."] if number else []

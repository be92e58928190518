"""Whether a network is within the user's limits and, when none is, whether any could be."""

from collections.abc import Iterable
from random import Random

from tcircuit.circuit import Circuit
from tcircuit.errors import LimitError, UndecidedError
from tcircuit.network import Size
from tcircuit.synth.options import Options
from tcircuit.synth.weights import identify

_MOST_INPUTS_TABULATED = 16
_ROWS_PER_INPUT = 64


def excesses(size: Size, options: Options) -> dict[str, int]:
    """The limits that a network breaks, by option."""
    limits = {
        "--max-depth": (size.depth, options.max_depth),
        "--max-fanin": (size.max_fanin, options.max_fanin),
        "--max-weight": (size.max_weight, options.max_weight),
    }
    return {option: limit for option, (figure, limit) in limits.items() if limit is not None and figure > limit}


def failure(circuit: Circuit, options: Options, sizes: Iterable[Size]) -> LimitError:
    """The error for a search whose networks, of these sizes, all break a limit."""
    nearest = min(sizes, key=lambda size: (len(excesses(size, options)), size.depth, size), default=None)
    if nearest is None:
        return LimitError("no network of this shape was found, though one may exist; try --shape compact")
    broken = " and ".join(f"{option} {limit}" for option, limit in excesses(nearest, options).items())
    if reason := obstacle(circuit, options):
        verdict = f"the limits cannot be met: {reason}"
    elif options.shape == "gates":
        verdict = f"the gates shape mirrors the source, which exceeds {broken}; --shape compact may meet the limits"
    else:
        verdict = f"no network within {broken} was found, though one may exist"
    figures = (
        f"{nearest.units:,} unit{'s' * (nearest.units != 1)}, depth {nearest.depth:,}, "
        f"fan-in {nearest.max_fanin:,} and largest weight {nearest.max_weight:,}"
    )
    return LimitError(f"{verdict}. The nearest network has {figures}", bool(reason), nearest._asdict())


def obstacle(circuit: Circuit, options: Options) -> str | None:
    """A proof in words that no network is within the limits, if an easy one exists."""
    depth = min(filter(None, (options.max_depth, 2 * (options.shape == "two-level"))), default=None)
    if options.max_fanin and (depth or options.max_fanin == 1):
        reach = options.max_fanin ** min(depth or 1, 64)
        for name, support in zip(circuit.outputs, _least_supports(circuit), strict=True):
            if support > reach:
                return f"{name} depends on at least {support:,} inputs, and an output can reach only {reach:,}"
    if depth == 1 and len(circuit.inputs) <= _MOST_INPUTS_TABULATED:
        for name, (on, off) in zip(circuit.outputs, circuit.tables(), strict=True):
            try:
                if identify(on, off, len(circuit.inputs), options.max_weight) is None:
                    return f"no single unit{' within the weight limit' * bool(options.max_weight)} computes {name}"
            except UndecidedError:
                continue
    return None


def _least_supports(circuit: Circuit) -> list[int]:
    """For each output, how many inputs are seen to change it. Block k of the rows flips input k of block -1."""
    count, random, block = len(circuit.inputs), Random(0), (1 << _ROWS_PER_INPUT) - 1
    if count > 2048:
        return [0] * len(circuit.outputs)
    repeat = sum(1 << _ROWS_PER_INPUT * k for k in range(count + 1))
    # The last two rows, all zeros and all ones, are where a wide OR or AND is sensitive.
    bases = [random.getrandbits(_ROWS_PER_INPUT - 2) | 1 << _ROWS_PER_INPUT - 1 for _ in range(count)]
    columns = [base * repeat ^ block << _ROWS_PER_INPUT * (k + 1) for k, base in enumerate(bases)]
    values = circuit.simulate(columns, _ROWS_PER_INPUT * (count + 1), circuit.drivers + circuit.dont_cares)
    supports = []
    for value, free in zip(values, values[len(circuit.outputs) :], strict=False):
        changes = (value ^ (value & block) * repeat) & ~(free | (free & block) * repeat)
        supports.append(sum(changes >> _ROWS_PER_INPUT * (k + 1) & block != 0 for k in range(count)))
    return supports

"""Calling the function, and making a circuit of what it returns."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

from tcircuit.errors import InputError, UndecidedError
from tcircuit.model.buses import Port, overlaps
from tcircuit.model.circuit import Circuit
from tcircuit.model.network import listed
from tcircuit.model.order import depth_first
from tcircuit.read import ReadOptions, limits
from tcircuit.read.file import File
from tcircuit.read.integers.lowering import Lowering
from tcircuit.read.integers.symbols import STALE, Symbol, Value, as_value, bounds
from tcircuit.read.integers.trace import ACTIVE, Kind, Trace, error_at
from tcircuit.read.objects.names import by_output, result_names
from tcircuit.read.words.bits import ONE, ZERO, BitGraph, Op, Word, Z
from tcircuit.read.words.gates import Gates


def from_integers(function: Callable[..., Any], options: ReadOptions) -> Circuit:
    trace, signature = Trace(), _signature(function)
    widths = _widths(signature, options.widths)
    symbols = {name: Symbol(trace, Kind.INPUT, (), 0, (1 << bits) - 1) for name, bits in widths.items()}
    results = _results(_call(function, signature, symbols, trace), options.outputs, list(widths))
    kept = _kept(trace, options.keep, [*widths, *results])
    if any(isinstance(value, Symbol) and value.trace is not trace for value in (*results.values(), *kept.values())):
        raise InputError(STALE)

    bits = BitGraph(File(getattr(function, "__name__", "the function"), b""), Z + 1)
    lowering = Lowering(bits, trace.symbols, [*results.values(), *kept.values(), *(f for f, *_ in trace.faults)])
    design = _Design(bits, {name: lowering.word(symbol) for name, symbol in symbols.items()})
    design.refuse([(lowering.word(fault)[0], error, cure) for fault, error, cure in trace.faults])
    values = [*results.items(), *kept.items()]
    words = design.narrowed([(name, lowering.word(value), bounds(value)[0] < 0) for name, value in values])
    return replace(design.circuit(words[: len(results)], words[len(results) :]), read_with={"widths": widths})


def _kept(trace: Trace, keep: Sequence[str], ports: Sequence[str]) -> dict[str, Value]:
    """Only the names that are asked for get bits, since the others must not cut a sum in two."""
    if unknown := [name for name in keep if not overlaps(name, [*trace.named, *ports])]:
        raise InputError(f"the function names no value {listed(unknown)}; it names {listed(trace.named)}")
    kept = {name: values for name, values in trace.named.items() if overlaps(name, keep)}
    if repeated := [name for name, values in kept.items() if len(values) > 1]:
        raise InputError(f"several values are named {listed(repeated)}; give each a name of its own to keep it")
    return {name: value for name, (value,) in kept.items()}


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    try:
        return inspect.signature(function)
    except (TypeError, ValueError):  # some built-in functions do not tell
        return inspect.signature(lambda *values: None)


def _widths(signature: inspect.Signature, given: Any) -> dict[str, int]:
    """By parameter, in the function's own order. One number is the width of every parameter that has no default."""
    own = {n: p for n, p in signature.parameters.items() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    required = [name for name, parameter in own.items() if parameter.default is parameter.empty]
    widths = dict(given) if isinstance(given, Mapping) else dict.fromkeys(required, given)
    if missing := [name for name in required if name not in widths]:
        raise InputError(f"widths gives no width for the parameter {listed(missing)}")
    if len(own) == len(signature.parameters) and (unknown := [name for name in widths if name not in own]):
        raise InputError(f"the function has no parameter {listed(unknown)}; it has {listed(own)}")
    for name, bits in widths.items():
        if not isinstance(name, str) or not name.isidentifier():
            raise InputError(f'widths goes by the names of parameters, as in {{"a": 8}}, not by {name!r}')
        if (
            isinstance(bits, bool)
            or not isinstance(number := as_value(bits), int)
            or not 0 < number <= limits.WORD_BITS
        ):
            raise InputError(f"the width of {name!r} must be from 1 to {limits.WORD_BITS:,} bits, not {bits!r:.60}")
    if sum(map(int, widths.values())) > limits.PORTS:
        raise InputError(f"more inputs than the limit of {limits.PORTS:,}")
    return {name: int(widths[name]) for name in [*own, *widths] if name in widths}


def _call(function: Callable[..., Any], signature: inspect.Signature, symbols: dict[str, Symbol], trace: Trace) -> Any:
    """Names that are no parameters go to `**keywords` or, failing that, to `*arguments`."""
    kinds, left = [p.kind for p in signature.parameters.values()], dict(symbols)
    by_position = [p for p in signature.parameters.values() if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    arguments = [left.pop(parameter.name, parameter.default) for parameter in by_position]
    if inspect.Parameter.VAR_KEYWORD not in kinds:
        arguments += [left.pop(name) for name in list(left) if name not in signature.parameters]
    token = ACTIVE.set(trace)
    try:
        result = function(*arguments, **left)
    except Exception as error:
        place = error.__traceback__
        while place and place.tb_next and place.tb_next.tb_frame.f_globals.get("__package__") != __package__:
            place = place.tb_next
        own = error if isinstance(error, InputError) else error_at(place, f"the function failed: {error!r}")
        raise trace.failure or own from (None if error in (trace.failure, own) else error)
    finally:
        ACTIVE.reset(token)
    if trace.failure:  # the function caught it, and then went a way that ints would not
        raise trace.failure
    return result


def _results(returned: Any, outputs: Sequence[str] | None, inputs: Sequence[str]) -> dict[str, Value]:
    results, values = by_output(returned), {}
    for name, key in result_names(list(results), outputs, inputs).items():
        if (value := as_value(results[key])) is None:
            cure = "is a `return` missing?" if returned is None else "return one, or a flat tuple or dict of them"
            raise InputError(f"the result {name!r} is a {type(results[key]).__name__}, not a whole number; {cure}")
        values[name] = value
    return values


class _Design:
    """Asks a solver what ranges cannot settle, and makes the gates."""

    def __init__(self, bits: BitGraph, inputs: Mapping[str, Word]) -> None:
        self._bits, self._ports = bits, [Port(name, "input", (len(word) - 1, 0)) for name, word in inputs.items()]
        self._inputs = [pair for port in self._ports for pair in zip(port.bits, inputs[port.name], strict=True)]

    def _gates(self, roots: Iterable[int]) -> Gates:
        order = depth_first(roots, self._bits.reads.__getitem__, len(self._bits.reads))
        return Gates(self._bits, list(order), self._inputs)

    def refuse(self, faults: Sequence[tuple[int, InputError, str]]) -> None:
        """Raise the first error that Python could meet."""
        gates = self._gates(node for node, *_ in faults)
        possible = gates.possible([gates.values[node] for node, *_ in faults])
        for node, error, cure in (fault for fault in faults if gates.values[fault[0]] in possible):
            try:
                if (row := gates.example(gates.values[node])) is None:
                    continue
                numbers = {port.name: port.number([row.get(bit, 0) for bit in port.bits]) for port in self._ports}
                shown = ", as with " + ", ".join(f"{n}={v if v < 1 << 64 else hex(v)}" for n, v in numbers.items())
            except UndecidedError:
                shown = ", as far as a solver can tell"
            raise InputError(f"{error.cause}{shown:.300}; {cure}", error.file, error.line, error.column, error.text)

    def narrowed(self, words: Sequence[tuple[str, Word, bool]]) -> list[tuple[Port, Word]]:
        """Each word without the top bits that are proved needless, and signed only if it can be negative."""
        signs = self._possible([word[-1] if is_signed else ZERO for _, word, is_signed in words])
        sizes = self._highest_possible([self._beyond(word, is_signed) for _, word, is_signed in words])
        narrow = []
        for (name, word, _), is_negative, size in zip(words, signs, sizes, strict=True):
            size = size + is_negative or 1
            narrow.append((Port(name, "output", (size - 1, 0) if size > 1 else None, is_negative), word[:size]))
        return narrow

    def _beyond(self, word: Word, is_signed: bool) -> list[int]:
        """For each bit but the sign, a node that is true where it, or one above it, differs from the sign."""
        differing = [self._bits.gate(Op.XOR, bit, word[-1]) for bit in word[:-1]] if is_signed else word
        if len(word) == 1:  # it stays, whether or not it can be 1
            return [ONE] * len(differing)
        return list(accumulate(reversed(differing), partial(self._bits.gate, Op.OR)))[::-1]

    def _highest_possible(self, chains: Sequence[Sequence[int]]) -> list[int]:
        """How many nodes of each chain may be true, where each implies those before it. By bisection, top first."""
        spans = [(0, len(chain)) for chain in chains]
        probes = {k: len(chain) for k, chain in enumerate(chains) if chain}
        while probes:
            answers = self._possible([chains[k][count - 1] for k, count in probes.items()])
            for (k, count), is_possible in zip(probes.items(), answers, strict=True):
                spans[k] = (count, spans[k][1]) if is_possible else (spans[k][0], count - 1)
            probes = {k: (least + most + 1) // 2 for k, (least, most) in enumerate(spans) if least < most}
        return [least for least, _ in spans]

    def _possible(self, nodes: Sequence[int]) -> list[bool]:
        gates = self._gates(nodes)
        possible = gates.possible([gates.values[node] for node in nodes])
        return [gates.values[node] in possible for node in nodes]

    def circuit(self, outputs: Sequence[tuple[Port, Word]], kept: Sequence[tuple[Port, Word]]) -> Circuit:
        gates = self._gates(node for _, word in (*outputs, *kept) for node in word)

        def literals(words: Sequence[tuple[Port, Word]]) -> list[tuple[str, int]]:
            return [
                (bit, gates.values[node]) for port, word in words for bit, node in zip(port.bits, word, strict=True)
            ]

        gates.builder.signals.update(literals(kept))
        return gates.builder.build(literals(outputs), ports=[*self._ports, *(port for port, _ in outputs)])

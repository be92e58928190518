"""Links the statements of a program: finds its ports, and an order in which each name is defined before it is read."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tcircuit.model.network import listed
from tcircuit.model.order import LoopError, depth_first, fanin_cone
from tcircuit.model.state import Register
from tcircuit.read import limits
from tcircuit.read.formula.delays import with_delays
from tcircuit.read.formula.tokens import TIME_LETTERS
from tcircuit.read.formula.tree import NO_TIME, Declaration, Definition, Fault, Initial, Node, shorten
from tcircuit.read.operators import default_outputs, natural


class Program(NamedTuple):
    inputs: list[str]
    outputs: list[str]
    definitions: dict[str, Definition]  # as written
    order: list[str]  # each name after those that it reads
    declarations: list[Declaration]
    registers: list[Register[str]]
    times: dict[str, tuple[str, int]]  # as in `delays.State`


def link(
    declarations: list[Declaration], written: list[Definition], initials: list[Initial], given: Sequence[str] | None
) -> Program:
    ports = {
        word: _distinct([name for kind, names in declarations if kind == word for name in names])
        for word in ("input", "output")
    }
    if not written and not ports["output"]:
        raise Fault("there is no formula; write one, such as `a xor b`")
    declared = _declared_inputs(ports["input"], given)
    assigned = _distinct([d.target for d in written if d.target], "assigned")
    for name in declared or ():
        if name in assigned:
            raise Fault(f"`{shorten(name)}` is an input, so it cannot be assigned; rename one", assigned[name].offset)

    if len(written) > 1:
        from tcircuit.read.formula.dont_cares import refuse_separate_dont_cares

        used = {node.data for d in written for node in d.formula.postorder() if node.kind == "name"}
        refuse_separate_dont_cares(written, used.union(ports["output"]))
    _check_minterms(written, len(declared or ()))
    written = [_with_parameters(definition, declared) for definition in written]
    reads = [_reads(definition) for definition in written]
    free = [node for names in reads for name, node in names.items() if name not in assigned]
    inputs = _inferred_inputs(written, free) if declared is None else declared
    if unknown := {node.data for node in free}.difference(inputs):
        raise _undeclared(next(node for node in free if node.data in unknown), inputs)

    signals = {*inputs, *assigned}
    names = _names_of(written, signals, ports["output"])
    definitions = dict(zip(names, written, strict=True))
    for name, node in ports["output"].items():
        if name not in signals and name not in definitions:
            raise Fault(f"output `{shorten(name)}` is never assigned; add `{shorten(name)} = ...`", node.offset)
    for node in (node for names_read in reads for node in names_read.values() if node.data in assigned):
        if (formula := definitions[node.data].formula).kind == "rows" and formula.data.free:
            cause = f"`{shorten(node.data)}` has don't cares, so what reads it has no one value"
            raise Fault(f"{cause}; give each function its own list of rows", node.offset)
    outputs = list(ports["output"]) or _unread(dict(zip(names, reads, strict=True)))
    definitions, registers, times = with_delays(inputs, definitions, initials)
    order = _ordered(dict(zip(definitions, map(_reads, written) if registers else reads, strict=True)))
    return Program(inputs, outputs, definitions, order, declarations, registers, times)


def _distinct(names: list[Node], verb: str = "listed") -> dict[str, Node]:
    seen: dict[str, Node] = {}
    for node in names:
        if seen.setdefault(node.data, node) is not node:
            raise Fault(f"`{shorten(node.data)}` is {verb} twice; remove or rename one", node.offset)
    return seen


def _declared_inputs(stated: dict[str, Node], given: Sequence[str] | None) -> list[str] | None:
    if given is None:
        return list(stated) or None
    if isinstance(given, str) or not all(isinstance(name, str) and name for name in given):
        raise Fault("the inputs must be a list of names, none of them empty")
    inputs = _distinct([Node("name", (), name) for name in given], "among the given inputs")
    for name, node in stated.items():
        if name not in inputs:
            raise Fault(f"input `{shorten(name)}` is missing from --inputs; add it there", node.offset)
    return list(inputs)


def _check_minterms(written: list[Definition], declared: int) -> None:
    """A row number is one token, but stands for a literal of every input."""
    wires = implied = 0
    for _, parameters, formula in written:
        if formula.kind == "rows":
            wires += (len(parameters or ()) or declared) * (len(formula.data.listed) + len(formula.data.free))
            implied += 0 if parameters else 2 * declared
            if wires > limits.WIRES or implied > limits.FORMULA_TOKENS:
                most = (
                    f"{limits.WIRES:,} wires" if wires > limits.WIRES else f"{limits.FORMULA_TOKENS:,} words and signs"
                )
                raise Fault(f"written out, the minterms are past the limit of {most}", formula.offset)


def _with_parameters(definition: Definition, declared: list[str] | None) -> Definition:
    """Row numbers need the names of their bits: those of the head, or else the declared inputs."""
    target, parameters, formula = definition
    if formula.kind != "rows":
        return definition
    if parameters is None and declared is None:
        raise Fault(
            "row numbers need their inputs in order; write a head, as in `f(a, b, c) = m(1, 2)`", formula.offset
        )
    parameters = parameters or [Node("name", (), name, formula.offset) for name in declared or ()]
    for row, token in (formula.data.listed | formula.data.free).items():
        if row > 1 and token[0] == "0" and len(token) == len(parameters) and set(token) == {"0", "1"}:
            cure = f"write {int(token, 2)} for that pattern of bits, or leave out the leading 0"
            raise Fault(f"row {shorten(token)} may be binary, and rows are read as decimal; {shorten(cure, 90)}", token)
        if row.bit_length() > len(parameters):
            cause = f"row {shorten(token)} needs {row.bit_length()} inputs, and there are {len(parameters)}"
            raise Fault(f"{cause}; rows count from 0 to {(1 << len(parameters)) - 1}", token)
    return Definition(target, parameters, formula)


def _reads(definition: Definition) -> dict[str, Node]:
    """The first mention of each name that a definition reads."""
    reads = _distinct(definition.parameters or [])
    for node in definition.formula.postorder():
        if node.kind == "name":
            reads.setdefault(node.data, node)
        elif node.kind == "number":
            if node.data not in ("0", "1"):
                cure = f'the constants are 0 and 1, and a name of digits is written "{shorten(node.data)}"'
                raise Fault(f"`{shorten(node.data)}` is no truth value; {cure}", node.offset)
            node.kind, node.data = "constant", int(node.data)
    return reads


def _inferred_inputs(written: list[Definition], free: list[Node]) -> list[str]:
    """The names in heads keep their order, so that a table's rows are numbered as the minterms are."""
    names = {node.data for node in free}
    first = dict.fromkeys(node.data for d in written for node in d.parameters or () if node.data in names)
    headless = [d for d in written if d.parameters is None]
    if first:
        # A name that only formulas under a head use, and no head lists, is a slip rather than another input.
        names &= {node.data for d in headless for node in d.formula.postorder() if node.kind == "name"}
    return [*first, *sorted(names - first.keys(), key=natural)]


def _undeclared(node: Node, inputs: list[str]) -> Fault:
    is_product = set(node.data) <= set(inputs)
    cure = "give --textbook to read it as a product" if is_product else "add it to them, or assign it"
    if len(inputs) == 1 and inputs[0] in TIME_LETTERS:
        cure += f"; {NO_TIME}, and none reads the future"
    return Fault(f"`{shorten(node.data)}` is not among the inputs, which are {listed(inputs)}; {cure}", node.offset)


def _names_of(written: list[Definition], signals: set[str], outputs: dict[str, Node]) -> list[str]:
    """The name that each definition defines. Bare formulas take the declared outputs that nothing assigns."""
    bare = [d for d in written if d.target is None]
    spare = [name for name in outputs if name not in signals]
    if outputs and len(spare) < len(bare):
        offset = next((node.offset for node in bare[-1].formula.postorder() if node.offset is not None), None)
        raise Fault("this formula is not among the declared outputs; assign it to one, as in `y = ...`", offset)
    fresh = iter(spare or default_outputs(len(bare), signals))
    return [d.target.data if d.target else next(fresh) for d in written]


def _unread(reads: dict[str, dict[str, Node]]) -> list[str]:
    """The names that nothing reads, and those of every loop that nothing outside it reads."""
    readers: dict[str, list[str]] = {name: [] for name in reads}
    for name, read in reads.items():
        for source in read.keys() & readers.keys():
            readers[source].append(name)

    def unreached(names: Iterable[str]) -> list[str]:
        """Those that no earlier one reads, however indirectly."""
        found, seen = [], set[str]()
        for name in names:
            if name not in seen:
                found.append(name)
                seen.update(fanin_cone([name], lambda name: [s for s in reads.get(name, ()) if s not in seen]))
        return found

    last = fanin_cone(unreached(reversed(unreached(reads))), readers.__getitem__)
    return [name for name in reads if name in last]


def _ordered(reads: dict[str, dict[str, Node]]) -> list[str]:
    """A depth-first order, which is the written one wherever that works."""
    names = list(reads)
    numbers = {name: k for k, name in enumerate(names)}
    sources = [sorted(numbers[name] for name in read if name in numbers) for read in reads.values()]
    try:
        return [names[k] for k in depth_first(range(len(names)), sources.__getitem__, len(names))]
    except LoopError as error:
        loop = [names[k] for k in error.gates]
        cause = f"a circuit has no loops without a delay, but {shorten(' reads '.join([*loop, loop[0]]), 120)}"
        cure = "give the new value a new name, or read the one of a step earlier, as in `q(t-1)`"
        raise Fault(f"{cause}; {cure}", reads[loop[-1]][loop[0]].offset) from None

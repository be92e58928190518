"""Turns a linked program into a circuit, gate for gate as it was written, or into the network that it types."""

from tcircuit.model.circuit import FALSE, TRUE, Circuit, CircuitBuilder
from tcircuit.model.network import Network, Output, Unit
from tcircuit.read.formula.program import Program
from tcircuit.read.formula.reading import reading_of
from tcircuit.read.formula.tree import Node, Rows, by_source
from tcircuit.read.operators import apply_operator


def build(program: Program, bipolar: bool) -> Circuit | Network:
    """A circuit carries its reading, whose units are spelled for -1 and +1 if `bipolar`."""
    definitions = program.definitions.values()
    kinds = {definition.formula.kind for definition in definitions}
    is_bare_name = kinds == {"name"} and all(definition.target is None for definition in definitions)
    return _network(program) if kinds <= {"comparison", "name"} and not is_bare_name else _circuit(program, bipolar)


def _network(program: Program) -> Network:
    sources = {name: name for name in _given(program)}
    units, numbers = [], {}
    for name in program.order:
        formula = program.definitions[name].formula
        if formula.kind == "name":
            sources[name] = sources[formula.data]
            continue
        read = [sources[operand.data] for operand in formula.operands]
        sources[name], numbers[name] = name, formula.data.numbers(read)
        units.append(Unit(name, by_source(read, formula.data.weights), formula.data.threshold))
    outputs = tuple(Output(name, sources[name]) for name in program.outputs)
    registers = tuple(register._replace(next=sources[register.next]) for register in program.registers)
    return Network(tuple(program.inputs), tuple(units), outputs, registers=registers, numbers=numbers)


def _given(program: Program) -> list[str]:
    """The signals that have their values when a step starts."""
    return [*program.inputs, *(register.name for register in program.registers)]


def _circuit(program: Program, bipolar: bool) -> Circuit:
    builder = CircuitBuilder(_given(program))
    literals = dict(builder.literals)
    dont_cares = {}
    for name in program.order:
        _, parameters, formula = program.definitions[name]
        before = len(builder.inputs) + len(builder)
        if formula.kind == "rows":
            rows: Rows = formula.data
            fanins = [literals[node.data] for node in parameters or ()]
            literals[name] = _terms(builder, fanins, list(rows.listed), rows.maxterms)
            dont_cares[name] = _terms(builder, fanins, list(rows.free), False)
        else:
            literals[name] = _formula(builder, formula, literals)
        builder.signals[name] = literals[name]
        if literals[name] >> 1 > before and not literals[name] & 1:
            builder.names[literals[name] >> 1] = name
    results = [*program.outputs, *(register.next for register in program.registers)]
    core = builder.build(((name, literals[name]) for name in results), dont_cares, reading_of(program, bipolar))
    return core.with_registers([register.initial for register in program.registers])


def _terms(builder: CircuitBuilder, fanins: list[int], rows: list[int], maxterms: bool) -> int:
    """The sum of the rows' minterms, or the product of their maxterms."""
    inner, outer = (builder.any_of, builder.all_of) if maxterms else (builder.all_of, builder.any_of)
    inverted = "1" if maxterms else "0"
    patterns = (f"{row:0{len(fanins)}b}" for row in rows)
    return outer([inner([f ^ (bit == inverted) for f, bit in zip(fanins, p, strict=False)]) for p in patterns])


def _formula(builder: CircuitBuilder, formula: Node, literals: dict[str, int]) -> int:
    values: list[int] = []
    for node in formula.postorder():
        if node.kind == "name":
            values.append(literals[node.data])
        else:
            first = len(values) - len(node.operands)
            values[first:] = [_gate(builder, node, values[first:])]
    return values[0]


def _gate(builder: CircuitBuilder, node: Node, fanins: list[int]) -> int:
    if node.kind == "constant":
        return TRUE if node.data else FALSE
    if node.kind == "comparison":
        return builder.threshold(fanins, node.data.weights, node.data.threshold)
    return apply_operator(builder, node.kind, fanins, node.data or 0)

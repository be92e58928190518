"""Verilog that cannot be rewritten to mean what it does in a simulator, and is refused."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from tcircuit.read.file import quoted
from tcircuit.read.verilog.design import Design
from tcircuit.read.verilog.indices import has_variable_index, is_range, memory_uses, selects
from tcircuit.read.verilog.module import Module, Wire, plain_name
from tcircuit.read.verilog.ordering import misordered
from tcircuit.read.verilog.processes import Process, Statement, counters_of
from tcircuit.read.verilog.rewriting import two_state_names
from tcircuit.read.verilog.sources import places
from tcircuit.read.verilog.stale import Hazard, stale_reads
from tcircuit.read.verilog.tokens import Tokens
from tcircuit.read.verilog.top import module_at
from tcircuit.read.verilog.yosys import NEWER, OutdatedError

_MENDED = (0, 37)  # from this version on, Yosys writes rightly at a variable index


def refuse_hazards(tokens: Tokens, processes: Sequence[Process], module: Module, design: Design) -> None:
    if module.version < _MENDED:
        writes = [s for p in processes for s in p.statements if has_variable_index(tokens, s)]
        found = _write_by_case(tokens, writes, module)
        if found := found or _first(tokens, design, _nested_writes(tokens, writes)):
            cause = f"Yosys {module.version[0]}.{module.version[1]} would misread this write at a variable index"
            error = design.sources.error(f"{cause}; {found.cause}, or {NEWER}", *tokens.places([found.name]))
            raise OutdatedError(error.cause, error.file, error.line)
    needed = [
        process
        for process in processes
        if any(design.needs(tokens.name(target.start)) for s in process.statements for target in s.targets)
    ]
    hazards = chain(_selects_from_words(tokens, counters_of(processes)), *(stale_reads(tokens, p) for p in needed))
    late = (hazard for hazard in misordered(tokens, processes) if _is_needed(tokens, design, hazard.name))
    if found := _first(tokens, design, hazards) or next(late, None):
        raise design.sources.error(found.cause, *tokens.places([found.name]))


def two_state_variable(tokens: Tokens, processes: Sequence[Process], design: Design) -> str | None:
    """One of a type such as `int` that is more than a loop counter, or a local of a constant function."""
    if not design.sources.is_system_verilog:
        return None
    built = {*design.wires_by_name, *(tokens.name(use.name) for use in memory_uses(tokens))} - counters_of(processes)
    return next((name for name in two_state_names(tokens, range(len(tokens.words))) if name in built), None)


def _first(tokens: Tokens, design: Design, hazards: Iterable[Hazard]) -> Hazard | None:
    """The first hazard whose name is no constant."""

    def varies(hazard: Hazard, wires: list[Wire]) -> bool:
        bits = ((index, node) for wire in wires for index, node in enumerate(wire.nodes, wire.offset))
        return design.varies(
            n for k, n in bits if k not in hazard.apart and (hazard.among is None or k in hazard.among)
        )

    for hazard in hazards:
        wires = design.wires_by_name.get(tokens.name(hazard.name), [])  # of any module, which is quicker to rule out
        if varies(hazard, wires) and varies(hazard, _own_wires(tokens, design, hazard.name)):
            return hazard
    return None


def _is_needed(tokens: Tokens, design: Design, position: int) -> bool:
    """Whether an output depends on the variable here, and not only on a namesake in another module."""
    if not design.needs(name := tokens.name(position)):
        return False
    wires = _own_wires(tokens, design, position)
    words = [wire for wire in design.wires_by_name[name] if not wire.place]  # of a memory, in whichever module
    if words and _declared_among(tokens, design.wires.values(), module_at(tokens, position)):  # it has an instance
        wires += words
    return any(node in design.needed for wire in wires for node in wire.nodes)


def _own_wires(tokens: Tokens, design: Design, position: int) -> list[Wire]:
    """Those that the name here stands for, in each instance of its module."""
    name = tokens.name(position)
    uses = [k for k in module_at(tokens, position) if tokens.name(k) == name]
    return _declared_among(tokens, design.wires_by_name.get(name, ()), uses)


def _declared_among(tokens: Tokens, wires: Iterable[Wire], positions: Iterable[int]) -> list[Wire]:
    lines = set(places(" ".join(tokens.places(list(positions)))))
    return [wire for wire in wires if lines.intersection(places(wire.place))]


def _write_by_case(tokens: Tokens, writes: Sequence[Statement], module: Module) -> Hazard | None:
    """Unless a vector is first assigned as a whole, Yosys writes part of it by a `case` on the index.

    An old one makes that right only for one bit of a vector whose indices start at 0.
    """
    offset = {plain_name(name) for name, wire in module.wires.items() if wire.offset}
    targets = [
        target.start
        for statement in writes
        for target in statement.targets
        if tokens.name(target.start) in offset or any(tokens[k] in ("+:", "-:") for k in target)
    ]
    for k, place in zip(targets, tokens.places(targets), strict=True):
        if module.integer_cases.intersection(places(place)):
            return Hazard(k, f"assign all of {quoted(tokens[k])} at the top of the block")
    return None


def _nested_writes(tokens: Tokens, writes: Sequence[Statement]) -> Iterator[Hazard]:
    """An old Yosys runs past the end of a struct's member, and writes part of a memory's word by such a `case`."""
    for statement in writes:
        for target in statement.targets:
            inner = [k + 2 for k in tokens.outermost(target.start, target.stop) if tokens[k] == "."]
            inner += [k for k in selects(tokens, target.start)[1:] if is_range(tokens, k)]
            for k in range(min(inner, default=target.stop), target.stop):
                if tokens.name(k) and tokens.name(k) not in statement.counters:
                    yield Hazard(k, "write to a vector of its own and then assign that")


def _selects_from_words(tokens: Tokens, counters: set[str]) -> Iterator[Hazard]:
    """Yosys numbers the bits of a word that it reads at a variable address from 0 up, however they were declared."""
    for use in memory_uses(tokens):
        starts = selects(tokens, use.name)
        if not use.ends_at_zero and len(starts) > use.dimensions:
            cause = (
                f"Yosys would misread this select from a word of {quoted(tokens[use.name])}, whose range is not [n:0]"
            )
            for k in range(starts[0], starts[use.dimensions]):
                if tokens.name(k) and tokens.name(k) not in counters:
                    yield Hazard(k, f"{cause}; copy the word to a vector first")

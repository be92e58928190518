"""Assignments that a simulator carries out later than the text has them, while Yosys keeps to the text's order."""

from collections.abc import Iterator

from tcircuit.read.file import quoted
from tcircuit.read.verilog.processes import Process, Statement
from tcircuit.read.verilog.stale import Hazard
from tcircuit.read.verilog.tokens import Tokens


def misordered(tokens: Tokens, process: Process) -> Iterator[Hazard]:
    writes: dict[str | None, list[tuple[int, Statement]]] = {}  # by variable: where it is a target, and of what
    for statement in process.statements:
        for target in statement.targets:
            writes.setdefault(tokens.name(target.start), []).append((target.start, statement))
    for own in writes.values():
        if tokens[process.start] == "initial":
            yield from _timed(tokens, own)
        if len({tokens[statement.operator] == "<=" for _, statement in own}) == 2:
            yield from _mixed(tokens, process, own)


def _timed(tokens: Tokens, writes: list[tuple[int, Statement]]) -> Iterator[Hazard]:
    """As in `initial begin reset = 1; #10 reset = 0; end`, of which Yosys keeps only the last value."""
    (first, _), (last, statement) = writes[0], writes[-1]
    if first < last and "#" in tokens.words[first : statement.stop]:
        cause = "is assigned again after a delay in an initial block, but a network has no time between its steps"
        yield Hazard(last, f"{quoted(tokens[last])} {cause}; make it an input, or count clock edges")


def _mixed(tokens: Tokens, process: Process, writes: list[tuple[int, Statement]]) -> Iterator[Hazard]:
    """Yosys lets `=` override an earlier `<=`, and shows what `<=` assigns to a read that follows both."""
    after = {True: 0, False: 0}  # by whether they are `<=`, what may follow the assignments
    for _, statement in writes:
        after[tokens[statement.operator] == "<="] |= _following(process, statement.stop)
    is_late = {k: tokens[statement.operator] == "<=" for k, statement in writes}
    name = tokens.name(writes[0][0])
    for k in range(process.start, process.stop):
        wrong = after[True] if k in is_late else after[True] & after[False]
        if tokens.name(k) == name and tokens[k - 1] != "." and not is_late.get(k) and wrong >> k - process.start & 1:
            cause = "is assigned by both `=` and `<=` in one block, which Yosys would misread here"
            yield Hazard(k, f"{quoted(tokens[k])} {cause}; use only one of them")


def _following(process: Process, position: int) -> int:
    """A bit for each token of the process, which is 1 if it may run after the one at `position`."""

    def mask(start: int, stop: int) -> int:
        return (1 << stop - process.start) - (1 << start - process.start)

    found = mask(min(position, process.stop), process.stop)
    for branch, end in process.branches:
        if position in branch:
            found &= ~mask(branch.stop, end)
    for loop in process.loops:
        if position in loop:
            found |= mask(loop.start, loop.stop)
    return found

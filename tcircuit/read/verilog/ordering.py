"""Assignments that a simulator carries out later than the text has them, while Yosys keeps to the text's order."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tcircuit.model.order import fanin_cone
from tcircuit.read.file import quoted
from tcircuit.read.verilog.processes import Process, Statement
from tcircuit.read.verilog.stale import Hazard
from tcircuit.read.verilog.tokens import Tokens
from tcircuit.read.verilog.top import modules_of

_DIRECTIONS = ("input", "output", "inout")
_TYPES = ("reg", "integer", "logic", "int", "bit", "byte")


class _Write(NamedTuple):
    name: int  # the position of the variable, which may be in a task that the statement calls
    statement: Statement
    is_late: bool  # as `<=` is


def misordered(tokens: Tokens, processes: Sequence[Process]) -> Iterator[Hazard]:
    tasks = _Tasks(tokens, processes)
    for process in processes:
        writes: dict[str | None, list[_Write]] = {}
        for statement in process.statements:
            for write in tasks.writes(statement):
                writes.setdefault(tokens.name(write.name), []).append(write)
        for own in writes.values():
            if tokens[process.start] == "initial":
                yield from _timed(tokens, own)
            if len({write.is_late for write in own}) == 2:
                yield from _mixed(tokens, process, own)
        yield from (hazard for statement in process.statements for hazard in tasks.late_results(statement))


class _Tasks:
    """What a statement assigns, itself or through the tasks that it calls."""

    def __init__(self, tokens: Tokens, processes: Sequence[Process]) -> None:
        self._tokens = tokens
        self._by_name: dict[str | None, list[tuple[Process, range]]] = {}  # each with its module
        modules = modules_of(tokens).values()
        for task in (process for process in processes if tokens[process.start] == "task"):
            name = task.start + 1 + (tokens[task.start + 1] in ("automatic", "static"))
            self._by_name.setdefault(tokens.name(name), []).extend((task, m) for m in modules if task.start in m)

    def writes(self, statement: Statement) -> Iterator[_Write]:
        reached = fanin_cone(
            [statement.start], lambda start: [s.start for t in self._called(start) for s in t.statements]
        )
        yield from self._own_writes(statement)
        for task in {task.start: task for start in sorted(reached) for task in self._called(start)}.values():
            declared = [k for s in task.statements if self._tokens[s.start] in _TYPES for k in range(s.start, s.stop)]
            local = {self._tokens.name(k) for k in (*declared, *(port for port, _ in self._ports(task)))}
            for write in (write for inner in task.statements for write in self._own_writes(inner)):
                if self._tokens.name(write.name) not in local:
                    yield write._replace(statement=statement)

    def late_results(self, statement: Statement) -> Iterator[Hazard]:
        """A task's output is copied back when it ends, which is before `<=` takes effect."""
        for task, port, argument in self._results(statement):
            writes = (write for inner in task.statements for write in self._own_writes(inner))
            if any(write.is_late and self._tokens[write.name] == self._tokens[port] for write in writes):
                cause = f"is given a task's {quoted(self._tokens[port])} before `<=` has assigned that; use `=` there"
                yield Hazard(argument, f"{quoted(self._tokens[argument])} {cause}")

    def _own_writes(self, statement: Statement) -> list[_Write]:
        tokens, start, stop = self._tokens, statement.start, statement.stop
        if statement.targets:
            return [_Write(t.start, statement, tokens[statement.operator] == "<=") for t in statement.targets]
        for signs, name in ((start, start + 2), (stop - 2, start)):
            if tokens[signs] + tokens[signs + 1] in ("++", "--"):
                return [_Write(name, statement, False)]
        return [_Write(argument, statement, False) for *_, argument in self._results(statement)]

    def _called(self, start: int) -> list[Process]:
        """The task that the statement here calls, if it calls one."""
        named = self._by_name.get(self._tokens.name(start), []) if self._tokens[start + 1] in ("(", ";") else []
        return [task for task, module in named if start in module]

    def _results(self, statement: Statement) -> Iterator[tuple[Process, int, int]]:
        """For each output of a task that is called: the task, and the positions of the port and of its argument."""
        tokens, first = self._tokens, statement.start + 2
        for task in self._called(statement.start):
            arguments = [first, *(k + 1 for k in tokens.outermost(first, statement.stop - 1) if tokens[k] == ",")]
            pairs = zip(self._ports(task), arguments, strict=False)
            yield from ((task, port, argument) for (port, is_output), argument in pairs if is_output)

    def _ports(self, task: Process) -> Iterator[tuple[int, bool]]:
        """The position of each, and whether it is an output, from the task's head or from its declarations."""
        tokens, direction = self._tokens, ""
        for k in range(task.start, task.stop):
            direction = tokens[k] if tokens[k] in _DIRECTIONS else "" if tokens[k] == ";" else direction
            if direction and tokens.name(k) and tokens[k + 1] in (",", ")", ";"):
                yield k, direction != "input"


def _timed(tokens: Tokens, writes: list[_Write]) -> Iterator[Hazard]:
    """As in `initial begin reset = 1; #10 reset = 0; end`, of which Yosys keeps only the last value."""
    first, last = writes[0].statement, writes[-1].statement
    if first.start < last.start and "#" in tokens.words[first.start : last.stop]:
        cause = "is assigned again after a delay in an initial block, but a network has no time between its steps"
        yield Hazard(name := writes[-1].name, f"{quoted(tokens[name])} {cause}; make it an input, or count clock edges")


def _mixed(tokens: Tokens, process: Process, writes: list[_Write]) -> Iterator[Hazard]:
    """Yosys lets `=` override an earlier `<=`, and shows what `<=` assigns to a read that follows both."""
    after = {True: 0, False: 0}  # by whether they are `<=`, what may follow the assignments
    for _, statement, is_late in writes:
        after[is_late] |= _following(process, statement.stop)
    name, targets = tokens.name(writes[0].name), {write.name for write in writes}
    found = [w.name for w in writes if not w.is_late and after[True] >> w.statement.start - process.start & 1]
    for k in range(process.start, process.stop):
        is_read = tokens.name(k) == name and tokens[k - 1] != "." and k not in targets
        if is_read and (after[True] & after[False]) >> k - process.start & 1:
            found.append(k)
    for k in sorted(found):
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

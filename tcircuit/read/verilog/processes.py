"""The statements of each `always`, `initial`, function and task, found among the tokens.

This knows only where a statement begins and ends. Whether the text is legal Verilog is for Yosys to say.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from tcircuit.read.verilog.tokens import END, Tokens

_PROCESSES = {"always", "always_comb", "always_latch", "always_ff", "initial", "final"}
_SUBROUTINES = {"function": "endfunction", "task": "endtask"}
_CASES = {"case", "casez", "casex"}
_LOOPS = {"for", "while", "repeat", "foreach"}
_QUALIFIERS = {"unique", "unique0", "priority", "forever"}
_ASSIGNING = {"=", "<=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "<<<=", ">>>="}


class Statement(NamedTuple):
    """A statement that holds no other, from `start` to its semicolon at `stop`."""

    start: int
    stop: int
    counters: frozenset[str]  # of the loops around it
    targets: list[range]  # what it assigns to: one for each part of a concatenation, and none if it is no assignment
    operator: int  # the position of its `=` or `<=`


class Process(NamedTuple):
    start: int
    stop: int
    events: range  # what follows its `@`, if it has one
    is_clocked: bool
    statements: list[Statement]
    branches: list[tuple[range, int]]  # of each `if` and `case`, with the end of the whole
    loops: list[range]


class _Open(NamedTuple):
    """A construct whose end is still to come."""

    word: str
    counters: frozenset[str]  # of the loops outside it
    starts: list[int]  # where it starts, and then each further branch


def counters_of(processes: Iterable[Process]) -> set[str]:
    return {name for process in processes for statement in process.statements for name in statement.counters}


def processes_of(tokens: Tokens) -> Iterator[Process]:
    k = 0
    while tokens[k] != END:
        if tokens[k] not in _PROCESSES and tokens[k] not in _SUBROUTINES:
            k += 1
            continue
        events = range(k + 2, tokens.after(k + 2)) if tokens[k + 1] == "@" else range(k + 1, k + 1)
        process = Process(k, k, events, any(tokens[e] in ("posedge", "negedge") for e in events), [], [], [])
        if closing := _SUBROUTINES.get(tokens[k]):
            k = tokens.find(";", k) + 1
            while tokens[k] not in (closing, "endmodule", END):
                k = _read_statement(tokens, k, process)
        else:
            k = _read_statement(tokens, k + 1, process)
        yield process._replace(stop=k)


def _read_statement(tokens: Tokens, k: int, process: Process) -> int:
    """Adds what is within the statement at k to the process, and returns the position after it."""
    around: list[_Open] = []
    counters = frozenset[str]()
    while (word := tokens[k]) != END:
        if word == "begin" or word in _CASES or word == "if" or word in _LOOPS:
            around.append(_Open("case" if word in _CASES else word, counters, [k]))
            if word == "for":
                counters |= {tokens.name(tokens.find("=", k + 2) - 1) or ""}
            k = _after_label(tokens, k + 1) if word == "begin" else tokens.after(k + 1)
            if word == "if" or word in _LOOPS:
                continue
        elif word in _QUALIFIERS or word in ("@", "#"):
            k = k + 1 if word in _QUALIFIERS else tokens.after(k + 1)
            continue
        elif tokens[k + 1] == ":":  # a label
            k += 2
            continue
        else:
            stop = tokens.find(";", k)
            process.statements.append(Statement(k, stop, counters, *_targets(tokens, k)))
            k = stop + 1
        while around:  # close what ends here
            construct, outside, starts = around[-1]
            if construct == "if" and tokens[k] == "else":
                around[-1], k = _Open("else", outside, [*starts, k]), k + 1
                break
            if construct == "begin":
                if tokens[k] != "end":
                    break
                k = _after_label(tokens, k + 1)
            elif construct == "case":
                if tokens[k] != "endcase":
                    starts.append(k)
                    k = _after_choices(tokens, k)
                    break
                k += 1
            elif construct in _LOOPS:
                process.loops.append(range(starts[0], k))
            process.branches.extend((range(*ends), k) for ends in pairwise(starts))
            counters = around.pop().counters
        else:
            return k
    return k


def _after_label(tokens: Tokens, k: int) -> int:
    return k + 2 if tokens[k] == ":" else k


def _after_choices(tokens: Tokens, k: int) -> int:
    """The start of the statement in an item of a `case`."""
    if tokens[k] == "default":
        return k + 1 + (tokens[k + 1] == ":")
    colons = 1
    for position in tokens.outermost(k):
        colons += (tokens[position] == "?") - (tokens[position] == ":")
        if not colons:
            return position + 1
    return len(tokens.words)


def _targets(tokens: Tokens, k: int) -> tuple[list[range], int]:
    targets, depth = list[range](), 0
    while depth or not (targets and tokens[k] in _ASSIGNING):
        if tokens[k] in ("{", "}", ",") and (depth or tokens[k] == "{"):
            depth, k = depth + (tokens[k] == "{") - (tokens[k] == "}"), k + 1
        elif tokens.name(k) and (depth or not targets):
            targets.append(range(k, k := after_selects(tokens, k)))
        else:
            return [], k
    return targets, k


def after_selects(tokens: Tokens, k: int) -> int:
    """The end of a name with all its selects, such as `a[i].b[1:0]`."""
    k += 1
    while tokens[k] in ("[", "."):
        k = tokens.after(k) if tokens[k] == "[" else k + 2
    return k

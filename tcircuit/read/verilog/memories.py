"""Gives `$readmemb` and `$readmemh` the copies of their files.

A file may be named by a parameter, whose value only Yosys can work out. So any name that has no copy yet leads into
a missing folder. Yosys's complaint then tells the name, and Yosys is run again.

Yosys lets every assignment to a memory override a file, even an earlier one such as a loop that clears it. A call that
follows such an assignment by `=` therefore becomes an assignment for each word. So does a call for a memory of several
dimensions, since a newer Yosys fills one in another order if a range descends.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from tcircuit.read.file import quoted
from tcircuit.read.verilog.indices import memory_uses
from tcircuit.read.verilog.processes import Process
from tcircuit.read.verilog.sources import MISSING, Sources
from tcircuit.read.verilog.tokens import COMMENT, Tokens
from tcircuit.read.verilog.top import module_at
from tcircuit.read.verilog.yosys import Yosys, YosysError


def elaborate_with_data(
    yosys: Yosys, tokens: Tokens, processes: Sequence[Process], holder: str, sources: Sources
) -> Path:
    calls = [k for k, word in enumerate(tokens.words) if word in ("$readmemb", "$readmemh") and tokens[k + 1] == "("]
    places = dict(zip(calls, tokens.places(calls), strict=True))
    copies: dict[int, dict[str, str | None]] = {k: {} for k in calls}  # by name; None if there is no such file
    for k in calls:
        if tokens[k + 2].startswith('"'):
            copies[k][tokens[k + 2][1:-1]] = sources.data(tokens[k + 2][1:-1], places[k])
    declared = {use.name: use.dimensions for use in memory_uses(tokens)} if calls else {}
    dimensions = {k: declared.get(_arguments(tokens, k)[0].stop + 1, 1) for k in calls}
    spelled = [k for k in calls if dimensions[k] > 1 or _follows_assignment(tokens, processes, k)]
    while True:
        for k in calls:
            _link(tokens, k, copies[k])
        for k in spelled:
            _spell_out(tokens, k, dimensions[k], copies[k], sources)
        try:
            return yosys.elaborate(tokens.text() + holder, sources)
        except YosysError as error:
            if not (asked := re.search(rf"open file `{MISSING}(\d+)/(.*)` for", error.said)):
                raise
        k, name = int(asked[1]), asked[2]
        if name in copies[k] or not copies[k].setdefault(name, sources.data(name, places[k])):
            cause = f"cannot find {quoted(name)}, which {tokens[k]} reads; give its folder with --include DIR"
            raise sources.error(cause, places[k])


def _arguments(tokens: Tokens, call: int) -> list[range]:
    end = tokens.after(call + 1) - 1
    commas = [k for k in tokens.outermost(call + 2, end) if tokens[k] == ","]
    return [range(before + 1, stop) for before, stop in pairwise([call + 1, *commas, end])]


def _link(tokens: Tokens, call: int, copies: Mapping[str, str | None]) -> None:
    stop = _arguments(tokens, call)[0].stop
    argument = tokens.copy(call + 2, stop)
    choices = "".join(f'({argument}) == {_string(name)} ? "{copy}" : ' for name, copy in copies.items() if copy)
    tokens.written[call + 1] = f'({choices}{{"{MISSING}{call}/", '
    tokens.written[stop] = "}" + tokens[stop]


def _follows_assignment(tokens: Tokens, processes: Sequence[Process], call: int) -> bool:
    """Whether `=` may assign to the memory first. A task may run at any time, and `<=` takes effect after the call."""
    memory = [tokens.name(argument.start) for argument in _arguments(tokens, call)[1:2]]
    module = module_at(tokens, call)
    own = [process for process in processes if process.start in module and tokens[process.start] in ("initial", "task")]
    is_in_task = any(tokens[process.start] == "task" and process.start < call < process.stop for process in own)
    return any(
        tokens.name(target.start) in memory and (target.start < call or is_in_task or tokens[process.start] == "task")
        for process in own
        for statement in process.statements
        if tokens[statement.operator] != "<="
        for target in statement.targets
    )


def _spell_out(tokens: Tokens, call: int, dimensions: int, copies: Mapping[str, str | None], sources: Sources) -> None:
    """The call itself stays, for a name that has no copy."""
    argument, memory, *ends = (tokens.copy(part.start, part.stop) for part in _arguments(tokens, call))
    whole = [f"$low({memory})", f"$high({memory})"] if dimensions == 1 else ["0", f"{_size(memory, 0, dimensions)} - 1"]
    first, last = [*ends, *whole[len(ends) :]][:2]
    parts: list[str] = []
    for name, copy in copies.items():
        if not copy:
            continue
        parts.append(f"if (({argument}) == {_string(name)}) begin")
        for address, words in _runs(copy, tokens[call][-1], sources):
            parts += [
                f"begin : run${call}${len(parts)} localparam integer first$ = {first}, last$ = {last},",
                f"step$ = first$ > last$ ? -1 : 1, start$ = {'first$' if address is None else address},",
                "room$ = (start$ - first$) * step$ < 0 ? -1 : (last$ - start$) * step$;",
                *(f"if ({k} <= room$) {_target(memory, dimensions, k)} = {word};" for k, word in enumerate(words)),
                "end",
            ]
        parts.append("end else")
    tokens.written[call] = " ".join([*parts, tokens[call]])


def _target(memory: str, dimensions: int, offset: int) -> str:
    """Where a word of a run goes. With several dimensions, words are numbered from 0, and the last varies fastest."""
    address = f"(start$ + step$ * {offset})"
    if dimensions == 1:
        return f"{memory}[{address}]"
    return memory + "".join(
        f"[$low({memory}, {k}) + {address} / {_size(memory, k, dimensions)} % $size({memory}, {k})]"
        for k in range(1, dimensions + 1)
    )


def _size(memory: str, indexed: int, dimensions: int) -> str:
    """The number of words that are left to choose from, after so many indices."""
    return "(1" + "".join(f" * $size({memory}, {k + 1})" for k in range(indexed, dimensions)) + ")"


def _runs(copy: str, radix: str, sources: Sources) -> list[tuple[int | None, list[str]]]:
    """The words of a file as Verilog numbers: those before any `@address`, and then those after each."""
    text = (sources.folder / copy).read_text("utf-8", "surrogateescape")
    digits, bits = ("01", 1) if radix == "b" else ("0-9a-fA-F", 4)
    runs: list[tuple[int | None, list[str]]] = [(None, [])]
    for match in re.finditer(rf"{COMMENT}|@([0-9a-fA-F]{{1,8}})\b|((?!_)[{digits}xXzZ_]+\b)|(\S+)", text):
        address, word, stray = match.groups()
        if address:
            runs.append((int(address, 16), []))
        elif word:
            runs[-1][1].append(f"{bits * len(word)}'{radix}{word}")
        elif stray:
            line = text.count("\n", 0, match.start()) + 1
            raise sources.error(
                f"{quoted(stray)} is neither a word for $readmem{radix} nor an address", f"{copy}:{line}"
            )
    return runs


def _string(text: str) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in text.encode(errors="surrogateescape")) + '"'

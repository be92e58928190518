"""Rewrites selects at a variable index, which Yosys gets wrong in several ways, into forms that it gets right."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tcircuit.read import limits
from tcircuit.read.verilog.processes import Process, Statement
from tcircuit.read.verilog.sources import Sources
from tcircuit.read.verilog.tokens import Tokens

INDEX_BITS = 32  # at least, once an index is rewritten

_NOWHERE = "32'sh3fxxxxxx"  # x to a multiplexer, and far out of range where Yosys takes a constant's x for 0
TWO_STATE = {"bit", "byte", "shortint", "int", "longint"}
_TYPES = {*TWO_STATE, "reg", "wire", "logic", "integer"}
DECLARING = {*_TYPES, "input", "output", "inout", "signed", "unsigned", "parameter", "localparam"}


class MemoryUse(NamedTuple):
    name: int  # the position of the memory's name
    dimensions: int
    ends_at_zero: bool  # whether its words are declared as [n:0]
    declaration: int  # the position of its type


def rewrite_indices(tokens: Tokens, processes: Sequence[Process], sources: Sources) -> None:
    memories = {use.name: use for use in memory_uses(tokens)}
    addresses = {  # by opening bracket, the arguments that make `$low` name that dimension of the memory
        start: f"{tokens[use.name]} , {dimension}"
        for use in memories.values()
        for dimension, start in enumerate(selects(tokens, use.name)[: use.dimensions], 1)
    }
    for start, stop in tokens.brackets.items():  # inner ones first, since an outer one copies them
        if tokens[start] == "[":
            _rewrite_index(tokens, start, stop, addresses.get(start))
            if len(tokens.written[start + 1]) > limits.INDEX_LENGTH:  # each level of nesting repeats those within it
                raise sources.error(
                    "this index is too long or nested too deeply; give it a wire", *tokens.places([start])
                )
    for process in processes:
        statements = process.statements if tokens[process.start] != "initial" else []
        # Once a process writes at a variable index, Yosys refuses `<=` to a concatenation that holds that variable.
        splits = process.is_clocked and any(has_variable_index(tokens, statement) for statement in statements)
        for statement in (statement for statement in statements if tokens[statement.operator] in ("=", "<=")):
            if has_variable_index(tokens, statement) or (splits and len(statement.targets) > 1):
                _rewrite_write(tokens, statement, addresses)
    writes = ((s, t) for p in processes if p.is_clocked for s in p.statements for t in s.targets if t.start in memories)
    for k in {memories[t.start].declaration for s, t in writes if _needs_words(tokens, memories[t.start], t, s)}:
        k -= tokens[k - 1] in ("var", "static")
        tokens.written[k] = f"(* mem2reg *) {tokens.written[k]}"


def _needs_words(tokens: Tokens, use: MemoryUse, target: range, statement: Statement) -> bool:
    """Yosys's write ports know only fixed parts of words that are [n:0]. Otherwise each word must be a variable."""
    parts = [range(start, target.stop) for start in selects(tokens, use.name)[use.dimensions :]]
    return not use.ends_at_zero or has_variable_index(tokens, statement._replace(targets=parts))


def has_variable_index(tokens: Tokens, statement: Statement) -> bool:
    """Whether a target's index names more than loop counters. It may yet be a constant."""
    names = (tokens.name(k) for target in statement.targets for k in target[1:] if tokens[k - 1] != ".")
    return any(name and name not in statement.counters for name in names)


def memory_uses(tokens: Tokens) -> Iterator[MemoryUse]:
    """A name is taken for a memory only if every declaration of it so far, in its module, is of one."""
    memories: dict[str | None, MemoryUse] = {}  # by name, the declaration with the fewest dimensions
    declared = set()
    for k, word in enumerate(tokens.words):
        if word in _TYPES:
            is_plain = all(ends_at_zero(tokens, start) for start in selects(tokens, k + (tokens[k + 1] == "signed")))
            for name in declared_names(tokens, k):
                declared.add(name)
                memory = MemoryUse(name, len(selects(tokens, name)), is_plain, k)
                if memory.dimensions <= memories.get(tokens.name(name), memory).dimensions:
                    memories[tokens.name(name)] = memory
        elif word == "endmodule":
            memories.clear()
        elif (use := memories.get(tokens.name(k))) and use.dimensions and k not in declared and tokens[k - 1] != ".":
            yield use._replace(name=k)


def declared_names(tokens: Tokens, start: int) -> Iterator[int]:
    """The names that the declaration at `start` lists."""
    expects_name = True
    for k in tokens.outermost(start + 1):
        if tokens[k] in (";", ")", "input", "output", "inout") or tokens[k] in _TYPES:
            return
        if expects_name and tokens.name(k) and tokens[k] not in ("signed", "unsigned"):
            expects_name = False
            yield k
        expects_name |= tokens[k] == ","


def selects(tokens: Tokens, name: int) -> list[int]:
    """The opening brackets of the selects that follow a name."""
    starts = [name + 1]
    while tokens[starts[-1]] == "[":
        starts.append(tokens.after(starts[-1]))
    return starts[:-1]


def _rewrite_index(tokens: Tokens, start: int, stop: int, memory: str | None) -> None:
    """Makes an index a signed integer of the same value, and an address outside its memory x.

    Yosys subtracts from an index in its own width and sign, so that it wraps round in `y[i -: 2]` or in a range of
    `[5:3]`. Of an address it keeps only the low bits.
    """
    end = _colon(tokens, start, stop)
    names = [k for k in range(start + 1, end) if tokens.name(k)]
    if tokens[end] == ":" or (end == stop and not names):
        return
    given = tokens.copy(start + 1, end)
    sign = f"({given}) < 1'sb0"  # the sign bit if the index is signed, and otherwise 0
    if all(tokens[k + 1] != "(" for k in names):  # simulators take a full 32 bits as signed; `$bits` takes no call
        sign = f"{{($bits({{{given}}}) < {INDEX_BITS}){{{sign}}}}}"
    index = f"{INDEX_BITS}'sd0 + $signed({{{sign}, {given}}})"
    if end < stop:  # an unsigned width would make the whole sum unsigned
        tokens.replace(end + 1, stop, f" $bits({{({tokens.copy(end + 1, stop)}){{1'b0}}}})")
    elif memory:
        index = f"$unsigned({index} - $low({memory})) < $size({memory}) ? {index} : {_NOWHERE}"
    tokens.replace(start + 1, end, index)


def _rewrite_write(tokens: Tokens, statement: Statement, addresses: dict[int, str]) -> None:
    """`{y[i +: 4], z} = d` becomes `{p0, p1} = d; z = p1; y[i +: 4] = p0`, and nothing is written to an address of x.

    Yosys does not extend the sign of a value written at a variable index, and loses such a write in a concatenation.
    """
    parts = [f"part${k}" for k in range(len(statement.targets))]
    declarations = writes = ""
    for part, positions in zip(parts, statement.targets, strict=True):
        target = tokens.copy(positions.start, positions.stop)
        declarations += f"reg [{_width(tokens, positions)} - 1:0] {part}; "
        write = ""
        for k in selects(tokens, positions.start):
            write += f"if (^({tokens.copy(k + 1, tokens.after(k) - 1)}) !== 1'bx) " if k in addresses else ""
        writes = f"{write}{target}{tokens[statement.operator]} {part}; {writes}"
    block = f"begin : write${statement.start} {declarations}"
    whole = f"{{{', '.join(parts)}}}" if len(parts) > 1 else parts[0]  # a constant function takes no concatenation
    tokens.replace(statement.start, statement.operator + 1, f"{block}{whole} = ")
    tokens.written[statement.stop] = f"; {writes}end "


def _width(tokens: Tokens, target: range) -> str:
    """With 0 for each index, since `$bits` refuses a call of a function there, and miscounts part of a word."""
    text = ""
    for k in tokens.outermost(target.start, target.stop):
        stop = tokens.after(k)
        colon = _colon(tokens, k, stop - 1)
        if tokens[k] != "[" or tokens[colon] == ":" or tokens[stop] == ".":
            text += tokens.copy(k, stop)
        else:
            text += f"[0 +: {tokens.copy(colon + 1, stop)}" if colon < stop - 1 else "[0]"
    return f"$bits({{{text}}})"


def is_range(tokens: Tokens, start: int) -> bool:
    """Whether the bracket at `start` holds more than one index."""
    return _colon(tokens, start, stop := tokens.after(start) - 1) < stop


def ends_at_zero(tokens: Tokens, start: int) -> bool:
    return tokens.words[tokens.after(start) - 3 : tokens.after(start) - 1] == [":", "0"]


def _colon(tokens: Tokens, start: int, stop: int) -> int:
    """The position of the `:`, `+:` or `-:` of a select, or else of its closing bracket."""
    choices = 0  # a `?` takes the next colon
    for k in tokens.outermost(start + 1, stop):
        choices += (tokens[k] == "?") - (tokens[k] == ":")
        if choices < 0 or tokens[k] in ("+:", "-:"):
            return k
    return stop

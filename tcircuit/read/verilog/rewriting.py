"""Rewrites what Yosys would read otherwise than a simulator does, into Verilog on which the two agree."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from tcircuit.read.verilog.indices import DECLARING, TWO_STATE, declared_names, ends_at_zero, is_range, rewrite_indices
from tcircuit.read.verilog.processes import Process
from tcircuit.read.verilog.sources import Sources
from tcircuit.read.verilog.tokens import Tokens

# Attributes, which Yosys hands on to what it makes of the marked text.
WILDCARDS = "wildcards"  # a casex, in which an x in the subject matches anything
TIDIED = "tidied"  # a process in which Yosys must see past constant conditions, to a reset or an initial value

# Tasks that change no value, and that Yosys may refuse.
_REPORTS = ("$display", "$write", "$strobe", "$monitor", "$dump", "$fdisplay", "$fwrite", "$info", "$warning")
_STOPS = ("$error", "$fatal", "$finish", "$stop")


def rewrite(tokens: Tokens, processes: Sequence[Process], sources: Sources) -> None:
    for k, word in enumerate(tokens.words):
        if word in ("unique", "unique0", "priority") and tokens[k + 1] in ("case", "casez", "casex", "if"):
            tokens.written[k] = ""  # a simulator only warns where they do not hold
        elif word == "casex":
            tokens.written[k] = f"(* {WILDCARDS} *) casex"
        elif word == "'" and k + 1 in tokens.brackets and tokens[k + 1] == "(":
            _bracket_cast(tokens, k)
        elif word == "output" and tokens[k - 1] in ("(", ","):
            _repeat_declaration(tokens, k)
    rewrite_indices(tokens, processes, sources)
    for k, word in enumerate(tokens.words if sources.is_system_verilog else ()):
        if word in ("assert", "assume", "cover"):
            _empty_assertion(tokens, k)
    if tidied := [process for process in processes if process.is_clocked and _needs_tidying(tokens, process)]:
        for process in tidied + [process for process in processes if tokens[process.start] in ("function", "task")]:
            _unsettle_subjects(tokens, process)
    for process in processes:
        keyword = tokens[process.start]
        if keyword in ("always_comb", "always_latch"):  # Yosys would refuse what only looks like a latch, or like none
            tokens.written[process.start] = "always @*"
        elif keyword == "initial" or (process.is_clocked and _needs_tidying(tokens, process)):
            tokens.written[process.start] = f"(* {TIDIED} *) {keyword}"
        elif keyword == "function":
            _begin_function(tokens, process)
        # In an initial block, one that stops the run is most likely the check of a parameter.
        dropped = _REPORTS if keyword == "initial" else _REPORTS + _STOPS
        for start, stop, *_ in process.statements:
            if tokens[start].startswith(dropped) and _is_call(tokens, start, stop):
                tokens.replace(start, stop, "")


def two_state_names(tokens: Tokens, span: range) -> list[str]:
    """The variables and functions that are declared with a type such as `int` or `bit`, which holds no x."""
    types = (k for k in span if tokens[k] in TWO_STATE and tokens[k - 1] not in ("parameter", "localparam"))
    return [tokens.name(name) or "" for k in types for name in declared_names(tokens, k)]


def _is_call(tokens: Tokens, start: int, stop: int) -> bool:
    """Whether these tokens are one system task and no more."""
    return tokens[start].startswith("$") and stop in (start + 1, tokens.after(start + 1))


def _needs_tidying(tokens: Tokens, process: Process) -> bool:
    """It has an asynchronous reset, or a full `case` that would seem to keep a temporary's old value."""
    words = Counter(tokens.words[process.start : process.stop])
    return words["posedge"] + words["negedge"] > 1 or words["endcase"] > words["default"]


def _unsettle_subjects(tokens: Tokens, process: Process) -> None:
    """Tidying by an old Yosys misreads wildcards against a constant. So each subject gets a 0 that looks variable."""
    opened = []
    for k in range(process.start, process.stop):
        if tokens[k] in ("case", "casez", "casex"):
            opened.append(k)
        elif tokens[k] == "endcase" and opened and tokens[start := opened.pop()] != "case":
            tokens.written[start] = f"begin : case${start} reg signed zero$; zero$ = 0; {tokens.written[start]}"
            tokens.written[start + 1] = f"(zero$ | {tokens.written[start + 1]}"
            tokens.written[tokens.after(start + 1) - 1] += ")"
            tokens.written[k] += " end"


def _begin_function(tokens: Tokens, function: Process) -> None:
    """Adds statements after the declarations. Yosys starts every variable as x, even one that holds no x."""
    result = function.start + 1 + (tokens[function.start + 1] in ("automatic", "static"))
    zeroed, body = two_state_names(tokens, range(result, result + 1)), tokens.find(";", result) + 1
    while tokens[body] in DECLARING:
        start, body = body, tokens.find(";", body) + 1
        zeroed += two_state_names(tokens, range(start, start + 1))
    arrays = {tokens.name(k) for k in range(result, body) if tokens[k + 1] == "["}
    added = "".join(f"\\{name} = 0; " for name in zeroed if name not in arrays)
    if _is_misevaluated(tokens, function):  # it cannot work this out, so it builds gates or, for a parameter, stops
        added += "begin : first$ reg a, b; {a, b} = 0; end "
    if added and tokens[function.stop] == "endfunction":
        tokens.written[body - 1] += f" begin {added}begin : rest$ "
        tokens.written[function.stop] = "end end endfunction"


def _is_misevaluated(tokens: Tokens, function: Process) -> bool:
    """Yosys works out a call on constants by itself, but ignores wildcards then, and takes every range to descend."""
    words = tokens.words[function.start : function.stop]
    ranges = [k for k in range(function.start, function.stop) if tokens[k] == "[" and is_range(tokens, k)]
    selected = [k for k in ranges if tokens[k - 1] not in DECLARING and tokens[k - 1] not in ("function", "automatic")]
    may_ascend = any(not ends_at_zero(tokens, k) for k in ranges if k not in selected)
    return "casez" in words or "casex" in words or (may_ascend and bool(selected))


def _repeat_declaration(tokens: Tokens, start: int) -> None:
    """In a list of ports such as `output reg p = 0, q = 0`, Yosys takes an initial value only on a port alone."""
    last = start
    while tokens[last + 1] in DECLARING:
        last += 1
    names = list(takewhile(lambda k: tokens[k + 1] in ("=", ",", ")"), declared_names(tokens, last)))
    for name in names[1:] if any(tokens[name + 1] == "=" for name in names) else ():
        tokens.written[name] = tokens.copy(start, names[0]) + tokens.written[name]


def _empty_assertion(tokens: Tokens, start: int) -> None:
    """Yosys parses few of its forms. One that at most reports changes no value."""
    stop = tokens.find(";", start)
    condition = min(tokens.find("(", start), stop)
    action = tokens.after(condition)
    if action == stop or _is_call(tokens, action + (tokens[action] == "else"), stop):
        tokens.replace(condition, stop, "(1)")


def _bracket_cast(tokens: Tokens, apostrophe: int) -> None:
    """Yosys reads `-8'(x)` as `(-8)'(x)`."""
    start = apostrophe - 1
    if tokens[start] == ")":
        start = next((k for k in range(start, 0, -1) if tokens.brackets.get(k) == apostrophe - 1), start)
        start -= tokens[start - 1].startswith("$")
    start -= 2 * (tokens[start - 1] == "::")
    if tokens[start - 1] in ("-", "+", "~", "!", "&", "|", "^"):
        tokens.written[start] = f"({tokens.written[start]}"
        tokens.written[tokens.brackets[apostrophe + 1]] += ")"

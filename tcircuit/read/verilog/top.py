"""Which module is the top, and the values of its parameters."""

import re
from collections.abc import Sequence

from tcircuit.errors import InputError
from tcircuit.model.network import listed
from tcircuit.read.file import quoted
from tcircuit.read.verilog.sources import Sources
from tcircuit.read.verilog.tokens import NAME, Tokens

HOLDER = "$holder"

_NUMBER = re.compile(r"[-+]?(\d[\d_]*+(\.\d+)?|\d*+'[sS]?[bodhBODH][\da-fA-F_]++)", re.ASCII)


def modules_of(tokens: Tokens) -> dict[str, range]:
    """The positions of each module's tokens, from its name on."""
    modules, start = {}, None
    for k, word in enumerate(tokens.words):
        if word in ("module", "macromodule"):
            start = k + 1
        elif start and (word == "endmodule" or k == len(tokens.words) - 1):
            modules[tokens.name(start) or ""], start = range(start, k), None
    return modules


def module_at(tokens: Tokens, position: int) -> range:
    return next((module for module in modules_of(tokens).values() if position in module), range(0))


def holder(tokens: Tokens, sources: Sources, top: str | None, parameters: Sequence[str]) -> str:
    """A module with one instance of the top, so that neither its name nor a parameter is part of a command."""
    modules = modules_of(tokens)
    if not modules:
        raise sources.error("the file has no module")
    top = _unused(tokens, modules, sources) if top is None else top.strip().removeprefix("\\")
    if top not in modules:
        raise sources.error(f"--top names {quoted(top)}, but the modules are {listed(modules)}")
    values = dict(_parameter(text, tokens, modules[top], sources) for text in parameters)
    overrides = f"#({', '.join(f'.{name}({value})' for name, value in values.items())})" if values else ""
    return f"module \\{HOLDER} ; \\{top} {overrides} top(); endmodule\n"


def _unused(tokens: Tokens, modules: dict[str, range], sources: Sources) -> str:
    """The module that no other uses. One in the SOURCE itself goes before those of other files."""
    used = {
        name
        for user, positions in modules.items()
        for k in positions
        if (name := tokens.name(k)) in modules and name != user and _is_instance(tokens, k)
    }
    unused = [name for name in modules if name not in used]
    starts = tokens.places([modules[name].start for name in unused])
    choices = [name for name, place in zip(unused, starts, strict=True) if place.startswith("source0.")] or unused
    if len(choices) != 1:
        raise sources.error(f"more than one module could be the top: {listed(choices or modules)}; choose with --top")
    return choices[0]


def _is_instance(tokens: Tokens, k: int) -> bool:
    """As in `adder #(8) u(...)`, `adder u(...)` or `adder u[3:0] (...)`, since a signal may have a module's name."""
    is_named = tokens.name(k + 1) and tokens[k + 2] in ("(", "[") and tokens[k - 1] not in (":", "@", "(", "or")
    return tokens[k + 1] == "#" or bool(is_named)


def _parameter(text: str, tokens: Tokens, module: range, sources: Sources) -> tuple[str, str]:
    """A name and its value in Verilog. The shell strips a string's quotes, so the default tells whether it is one."""
    name, has_value, value = (part.strip() for part in text.partition("="))
    if not (re.fullmatch(NAME, name) and has_value and value.isprintable()):
        raise InputError(f"--param takes NAME=VALUE, not {quoted(text)}")
    defaults = _defaults(tokens, module)
    if name not in defaults:
        raise sources.error(f"--param names {name!r}, but the top module's parameters are {listed(defaults)}")
    is_quoted = len(value) > 1 and value[0] == value[-1] == '"'
    if is_quoted or defaults[name].startswith('"'):
        return name, '"' + re.sub(r'["\\]', r"\\\g<0>", value[1:-1] if is_quoted else value) + '"'
    if not _NUMBER.fullmatch(value):
        raise InputError(f"--param {name} takes a number such as 8 or 4'hf, or a string in quotes, not {quoted(value)}")
    return name, value


def _defaults(tokens: Tokens, module: range) -> dict[str, str]:
    """Each parameter that may be set, and the first token of its default."""
    defaults = {}
    starts = [k for k in module if tokens[k] == "parameter"]
    for start in [module.start + 3] * (tokens[module.start + 1] == "#") + starts:
        for k in tokens.outermost(start):
            if tokens[k] in (";", ")", "localparam"):
                break
            if tokens[k] == "=":
                defaults[tokens.name(k - 1) or ""] = tokens[k + 1]
    return defaults

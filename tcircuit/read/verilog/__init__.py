"""Verilog, read as a simulator runs it.

Yosys preprocesses the files (`sources`). What it would misread is rewritten (`rewriting`) or refused (`hazards`).
It then elaborates the top module into word-level cells (`yosys`, `module`), which become single bits (`cells`), and
what the outputs need of those (`design`) becomes gates and registers (`assembly`).
"""

import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tcircuit import progress
from tcircuit.errors import InputError
from tcircuit.model.circuit import Circuit
from tcircuit.read import ReadOptions
from tcircuit.read.file import File
from tcircuit.read.verilog.assembly import Assembly
from tcircuit.read.verilog.design import Design
from tcircuit.read.verilog.hazards import refuse_hazards, two_state_variable
from tcircuit.read.verilog.memories import elaborate_with_data
from tcircuit.read.verilog.module import Module
from tcircuit.read.verilog.processes import processes_of
from tcircuit.read.verilog.rewriting import rewrite
from tcircuit.read.verilog.sources import Sources
from tcircuit.read.verilog.tokens import Tokens
from tcircuit.read.verilog.top import holder
from tcircuit.read.verilog.yosys import NEWER, OutdatedError, Yosys, YosysError, installed


def read_verilog(file: File, options: ReadOptions) -> Circuit:
    *preferred, last = installed()
    for yosys in preferred:
        with suppress(OutdatedError):
            return _read(file, options, yosys)
    return _read(file, options, last)


def _read(file: File, options: ReadOptions, yosys: Yosys) -> Circuit:
    try:
        with TemporaryDirectory(prefix="tcircuit-") as folder:
            return _circuit(Sources(file, options, Path(folder)), options, yosys)
    except OSError as error:
        raise file.error(f"cannot run Yosys in a temporary folder: {error.strerror}") from None


def _circuit(sources: Sources, options: ReadOptions, yosys: Yosys) -> Circuit:
    tokens = Tokens(yosys.preprocess(sources), for_synthesis="SYNTHESIS" in sources.macros)
    processes = list(processes_of(tokens))
    rewrite(tokens, processes, sources)
    try:
        top = holder(tokens, sources, options.top, options.param)
        path = elaborate_with_data(yosys, tokens, processes, top, sources)
    except YosysError as error:
        raise _with_cure(error, tokens, sources, yosys) from None
    progress.advance("reading")
    module = Module(path, sources.files[0])
    design = Design(module, sources, options.cut_latches, options.keep)
    refuse_hazards(tokens, processes, module, design)
    return Assembly(design).circuit(two_state_variable(tokens, processes, design))


def _with_cure(error: YosysError, tokens: Tokens, sources: Sources, yosys: Yosys) -> InputError:
    cause, is_syntax = error.cause, "syntax error" in error.cause
    if is_syntax and not sources.is_system_verilog and {"logic", "always_comb", "always_ff"} & set(tokens.words):
        cause += "; if this is SystemVerilog, give --from sv"
    for macro in (name for name in ("SYNTHESIS", "YOSYS") if name not in sources.macros):
        is_tested = any(re.search(rb"def\s+%b\b" % macro.encode(), file.data) for file in sources.files)
        if is_tested or (macro == "SYNTHESIS" and tokens.has_translate_off):
            cause += f"; if this code is only for simulators, --define {macro} leaves it out"
            break
    if is_syntax and sources.is_system_verilog and not yosys.is_packaged:
        return OutdatedError(f"{cause}; if the SystemVerilog is right, {NEWER}", error.file, error.line)
    return InputError(cause, error.file, error.line)

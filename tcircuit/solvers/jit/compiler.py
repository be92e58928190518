"""A process that reads the names of packages, and answers each with the machine code of its kernels, pickled.

Left alone, numba optimises and assembles every function by itself, and again in each of its callers. Here it only
translates them to LLVM's language, and a package is then optimised once, as a whole.
"""

import gc
import os
import pickle
import sys
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from io import FileIO
from queue import SimpleQueue
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.np import arrayobj

from tcircuit.solvers.jit.calling import ArgumentType, ArrayType, Kernel, TupleType
from tcircuit.solvers.jit.loading import kernel_modules, target_machine


class _Translation(JITCodeLibrary):  # type: ignore[misc]
    """One function's code, which is never run where it is."""

    def add_llvm_module(self, module: llvm.ModuleRef) -> None:
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True


def compiled(package: str) -> bytes:
    return _assembled(_linked(_translations(package)))


def _translations(package: str) -> dict[str, Any]:
    """By symbol, numba's result for each of the package's kernels."""
    modules = [import_module(name) for name in kernel_modules(package)]
    kernels = {value for module in modules for value in vars(module).values() if isinstance(value, Kernel)}
    for module in [*modules, *(module for name, module in sys.modules.items() if name.startswith("tcircuit."))]:
        vars(module).update({k: _dispatcher(f) for k, f in vars(module).items() if getattr(f, "is_inner", 0) is True})
    return {
        kernel.symbol: _translated(kernel)
        for kernel in sorted(kernels, key=lambda kernel: kernel.symbol)
        if kernel.symbol.rsplit(".", 2)[0] == package
    }


def _linked(results: dict[str, Any]) -> llvm.ModuleRef:
    """The kernels and all that they call, as one module that shows only the kernels."""
    libraries = [result.library for result in results.values()]
    for library in libraries:
        libraries += [other for other in dict.fromkeys(library._linking_libraries) if other not in libraries]
    whole = libraries[0]._final_module.clone()
    for library in libraries[1:]:
        whole.link_in(library._final_module, preserve=True)
    for value in (*whole.functions, *whole.global_variables):
        if not value.is_declaration:
            value.linkage = "internal"  # which lets LLVM inline it, and drop the arguments that it does not use
    for symbol, result in results.items():
        entry = whole.get_function(result.fndesc.llvm_func_name)
        entry.name, entry.linkage = symbol, "external"
    return whole


def _assembled(whole: llvm.ModuleRef) -> bytes:
    machine = target_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_interleaving = False  # most loops are too short to fill several vectors at a time
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(whole, passes)
    return bytes(machine.emit_object(whole))


def _translated(kernel: Kernel) -> Any:
    parts = len(getattr(kernel.result, "__args__", ()))
    result = numba.types.UniTuple(numba.int64, parts) if parts else numba.typeof(kernel.result and kernel.result())
    dispatcher = _dispatcher(kernel.function)
    dispatcher.compile(result(*map(_numba_type, kernel.parameters)))
    return next(iter(dispatcher.overloads.values()))


def _numba_type(kind: ArgumentType) -> Any:
    if isinstance(kind, TupleType):
        return numba.types.BaseTuple.from_types(list(map(_numba_type, kind.fields)), kind.named)
    if isinstance(kind, ArrayType):
        element = numba.from_dtype(kind.dtype)
        return numba.types.Array(element, kind.ndim, "C") if kind.ndim else element
    return numba.typeof(kind())


@cache
def _dispatcher(function: Callable[..., Any]) -> Any:
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    dispatcher: Any = numba.njit(error_model="numpy", **options)(function)
    dispatcher.is_inner = False
    resolve = dispatcher.get_call_template
    # Or it would be translated again for each constant and each width of integer that it is called with.
    dispatcher.get_call_template = lambda args, kws: resolve(tuple(map(_widened, args)), kws)
    return dispatcher


def _widened(kind: Any) -> Any:
    return numba.int64 if isinstance(kind, numba.types.Integer) else numba.types.unliteral(kind)


def _index_from_start(context: Any, builder: Any, kind: Any, index: Any, size: Any) -> Any:
    """In place of numba's own, which tests every index for a minus sign."""
    return context.cast(builder, index, kind, numba.intp)


def _listen(requests: SimpleQueue[str]) -> None:
    """The input ends when the parent does, and then nobody is waiting for the package that is under way."""
    for line in FileIO(sys.stdin.fileno(), closefd=False):  # unbuffered, since a buffer's lock would hinder an exit
        requests.put(line.decode().strip())
    os._exit(0)


def _prepare_numba() -> None:
    cpu_target.target_context.refresh()  # first, since numba's runtime must really be compiled
    generator = cpu_target.target_context.codegen()
    generator._library_class, generator.set_env = _Translation, lambda name, environment: None
    arrayobj.fix_integer_index = _index_from_start
    gc.disable()  # next to nothing becomes garbage, and looking for it would take a quarter of the time


def _serve() -> None:
    threading.Thread(target=_listen, args=(requests := SimpleQueue[str](),), daemon=True).start()
    _prepare_numba()
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:
        pickle.dump(compiled(requests.get()), answers)
        answers.flush()


if __name__ == "__main__":
    _serve()

"""Finds the machine code of kernels in the cache, and links it into this process. Each package has one file."""

import hashlib
import os
import re
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm
from platformdirs import user_cache_path

IS_CHECKED = os.environ.get("NUMBA_BOUNDSCHECK", "") not in ("", "0")

_lock = threading.Lock()
_built: dict[str, bytes] = {}  # by package, in case the cache could not keep them


def address_of(symbol: str) -> int:
    with _lock:
        return int(_engine(symbol.rsplit(".", 2)[0]).get_function_address(symbol))


def target_machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target, features = llvm.Target.from_triple(llvm.get_process_triple()), llvm.get_host_cpu_features().flatten()
    return target.create_target_machine(llvm.get_host_cpu_name(), features, opt=2, codemodel="jitdefault", jit=True)


def path_of(module: str) -> Path:
    """Without its suffix, and without importing it."""
    top, *rest = module.split(".")
    return Path(import_module(top).__path__[0], *rest)


def kernel_modules(package: str) -> list[str]:
    files = sorted(path_of(package).glob("*.py"))
    return [f"{package}.{file.stem}" for file in files if b"\n@kernel" in file.read_bytes()]


def cache_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("tcircuit")) / "kernels"


def cached(package: str) -> bytes | None:
    """Machine code with a damaged byte would still load, and then crash or compute something else."""
    with suppress(OSError):
        stored = _file(package).read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return stored[32:]
    return _built.get(package)


def keep(package: str, code: bytes) -> None:
    _built[package] = code
    with suppress(OSError):  # such as a full disk
        _file(package).write_bytes(hashlib.sha256(code).digest() + code)


@cache
def _engine(package: str) -> llvm.ExecutionEngine:
    if not (code := cached(package)):
        from tcircuit.solvers.jit.building import build_all

        build_all(package.partition(".")[0])
        code = cached(package)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine


@cache
def _file(package: str) -> Path:
    """Its name is a hash of the processor, and of the source of the kernels and of all that they import."""
    processor = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    digest = hashlib.sha256(repr((processor, llvmlite.__version__, IS_CHECKED)).encode())
    modules = [*kernel_modules(package), f"{__package__}.compiler"]
    for module in modules:
        source, imported = _source(module)
        digest.update(source)
        modules += [other for other in imported if other not in modules]
    return cache_folder() / f"{package}.{digest.hexdigest()[:16]}"


@cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """A module's text, if it is one, and all the names that might be modules which it imports from tcircuit."""
    path = path_of(module)
    source = b"".join(file.read_bytes() for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file())
    imports = re.findall(r"^from (tcircuit\.[\w.]+) import (.*)", source.decode(), re.MULTILINE)
    names = (name for a, b in imports for name in (a, *(f"{a}.{word}" for word in re.findall(r"\b[a-z_]+", b))))
    return source, list(dict.fromkeys(names))

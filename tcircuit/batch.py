"""Compiling many circuits, here or on an executor, so that one failure does not stop the rest."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, as_completed
from typing import TypeVar

from tcircuit.circuit import Circuit
from tcircuit.convert import as_circuit
from tcircuit.errors import InputError, TcircuitError, UndecidedError
from tcircuit.network import Network
from tcircuit.synth.flow import synthesize
from tcircuit.synth.options import Options

T = TypeVar("T")
Outcome = Network | TcircuitError


def compile_each(
    sources: Iterable[T], read: Callable[[T], Circuit | Network], options: Options, executor: Executor | None = None
) -> Iterator[tuple[int, Outcome]]:
    """Each source's number and outcome, as they finish. Sources are read here, so workers need no shared files."""
    futures: dict[Future[Outcome], int] = {}
    try:
        for number, source in enumerate(sources):
            try:
                circuit = as_circuit(read(source))
                if executor:
                    futures[executor.submit(_compile, circuit, options)] = number
                    continue
                outcome = _compile(circuit, options)
            except Exception as error:
                outcome = _as_failure(error)
            yield number, outcome
        for future in as_completed(futures):
            try:
                outcome = future.result()
            except Exception as error:  # such as a worker that was killed for its memory
                outcome = _as_failure(error)
            yield futures.pop(future), outcome
    finally:
        for future in futures:
            future.cancel()


def _compile(circuit: Circuit, options: Options) -> Outcome:
    try:
        return synthesize(circuit, options)
    except TcircuitError as error:  # an answer like any other, which an executor should neither log nor retry
        return error


def _as_failure(error: Exception) -> TcircuitError:
    if isinstance(error, TcircuitError):
        return error
    kind = InputError if isinstance(error, MemoryError) else UndecidedError
    failure = kind(f"{type(error).__name__}: {error}".removesuffix(": "))
    failure.__cause__ = error
    return failure

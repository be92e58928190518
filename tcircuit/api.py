"""The functions of `import tcircuit`. They take any kind of source, and never print or exit."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypedDict, TypeVar, Unpack

from tcircuit.errors import InputError, TcircuitError, UndecidedError
from tcircuit.model.circuit import Circuit
from tcircuit.model.convert import as_circuit
from tcircuit.model.dataset import read_or_dataset
from tcircuit.model.network import Network
from tcircuit.model.options import chosen
from tcircuit.read import ReadOptions, read_certificate, read_source
from tcircuit.read.ranges import with_ranges

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future
    from fractions import Fraction

    from numpy.typing import ArrayLike

    from tcircuit.explanation import Explanation
    from tcircuit.learning import Learning
    from tcircuit.learning.settings import Fire, Number, Order, RuleName, Start
    from tcircuit.prove.equivalence import Verdict
    from tcircuit.synth.options import Effort, Measure, Options, Shape


class Symbolic(Protocol):
    """A SymPy expression."""

    @property
    def free_symbols(self) -> Any: ...


Source: TypeAlias = (
    "str | PathLike[str] | Circuit | Network | Callable[..., Any] | ArrayLike | Symbolic | Sequence[Any] "
    "| Mapping[str, Symbolic]"
)
T = TypeVar("T")
Outcome: TypeAlias = Network | TcircuitError
Paths: TypeAlias = "str | PathLike[str] | Sequence[str | PathLike[str]]"
Assignments: TypeAlias = "str | Sequence[str] | Mapping[str, object]"


# For type checkers alone, which cannot take keywords from a dataclass. A test holds these to the options' fields.
class Reading(TypedDict, total=False):
    format: str | None
    inputs: str | Sequence[str] | None
    outputs: str | Sequence[str] | None
    textbook: bool
    bipolar: bool
    top: str | None
    with_: Paths
    define: Assignments
    param: Assignments
    include: Paths
    cut_latches: bool
    widths: Mapping[str, int] | int | None
    keep: str | Sequence[str]


class Compiling(Reading, total=False):
    shape: Shape
    effort: Effort
    max_weight: int | None
    max_fanin: int | None
    max_depth: int | None
    layered: bool
    unit_delay: bool
    objective: Measure
    tolerance: float | str | Fraction | None


class Relearning(Compiling, total=False):
    rate: Number | None
    alpha: Number | None
    init: Start | None
    seed: int
    fire: Fire
    order: Order
    batch: bool
    no_bias: bool
    dead_band: Number | None
    stream: int | None
    max_epochs: int | None
    trace: bool


def parse(source: Source, **options: Unpack[Reading]) -> Circuit | Network:
    """Read a source without compiling it: a Network if it is one, saved or typed, and otherwise a Circuit."""
    return _read(source, *_split(options, ReadOptions))


def load(path: str | PathLike[str], **options: Unpack[Reading]) -> Network:
    """Read a saved network: .json, .th, or .expr in bracket notation."""
    network = parse(Path(path), **options)
    if not isinstance(network, Network):
        raise InputError("this is logic, not a network; use tcircuit.compile or tcircuit.parse", str(path))
    return network


def compile(source: Source, **options: Unpack[Compiling]) -> Network:
    """Build a network of threshold units, and prove it equal to the source on every row that the source specifies.

    Raises LimitError when no network is found within `max_weight`, `max_fanin`, `max_depth` and `tolerance`.
    """
    from tcircuit.synth.flow import synthesize
    from tcircuit.synth.options import Options

    reading, compiling = _split(options, ReadOptions, Options)
    return synthesize(as_circuit(_read(source, reading)), compiling)


def tradeoff(
    source: Source,
    *,
    plot: str | PathLike[str] | None = None,
    out_dir: str | PathLike[str] | None = None,
    **options: Unpack[Compiling],
) -> list[Network]:
    """The best network found at each depth, by rising depth, and each proved. A depth that saves nothing is left out.

    `plot` is an .svg, .png or .pdf file to draw them in, and `out_dir` a folder to save them in, as depth-N.json.
    """
    from tcircuit.depths import Targets
    from tcircuit.synth.flow import synthesize_by_depth
    from tcircuit.synth.options import Options

    reading, compiling = _split(options, ReadOptions, Options)
    circuit = as_circuit(_read(source, reading))
    sources = [source, *circuit.files] if isinstance(source, str | PathLike) else circuit.files
    (targets := Targets(Path(plot) if plot else None, Path(out_dir) if out_dir else None, sources)).check()
    targets.save(networks := synthesize_by_depth(circuit, compiling), compiling.objective)
    return networks


def compile_many(
    sources: Iterable[Source], executor: Executor | None = None, **options: Unpack[Compiling]
) -> list[Network | TcircuitError]:
    """Compile each source, on the executor if there is one. A source that fails leaves its error in its place."""
    from tcircuit.synth.options import Options

    if isinstance(sources, str | PathLike):
        raise InputError("compile_many takes a list of sources; for one source, use compile")
    reading, compiling = _split(options, ReadOptions, Options)
    outcomes = dict(compile_each(sources, lambda source: _read(source, reading), compiling, executor))
    return [outcomes[number] for number in range(len(outcomes))]


def compile_each(
    sources: Iterable[T], read: Callable[[T], Circuit | Network], options: Options, executor: Executor | None = None
) -> Iterator[tuple[int, Outcome]]:
    """Each source's number and outcome, as they finish. Sources are read here, so workers need no shared files."""
    from concurrent.futures import as_completed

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


def verify(
    first: Source,
    second: Source,
    *,
    by_position: bool = False,
    effort: Effort = "normal",
    proof: str | PathLike[str] | None = None,
    **options: Unpack[Reading],
) -> Verdict:
    """Prove two sources equivalent, or find a row on which they differ. The verdict is true if they are equivalent.

    `proof` is a file that was saved with the second, as compiled from the first, and is replayed in place of a search.
    Raises UndecidedError when neither is reached within the effort's budget, or an output has no row to compare.
    """
    from tcircuit.prove import equivalence

    certificate = None if proof is None else read_certificate(proof)
    if certificate:
        options["keep"] = certificate.kept
    sides = parse(first, **options), parse(second, **options)
    return equivalence.verify(*sides, by_position=by_position, effort=effort, certificate=certificate)


def explain(source: Source, **options: Unpack[Reading]) -> Explanation:
    """For each output, the smallest weights of one unit or a witness that none exist; for a network, its units too."""
    from tcircuit import explanation

    return explanation.explain(read_or_dataset(lambda: parse(source, **options)), options.get("bipolar", False))


def learn(
    source: Source,
    rule: RuleName = "perceptron",
    *,
    single: bool = False,
    products: int = 1,
    **options: Unpack[Relearning],
) -> Learning:
    """Forget each unit's weights, learn them again, and prove the result. A source that is no network is compiled.

    With `single`, one unit is trained on the function itself, or on a table of real-valued features.
    Failing to learn is no error: the result says why.
    """
    from tcircuit import learning
    from tcircuit.synth.options import Options

    reading, settings, compiling = _split({"rule": rule, **options}, ReadOptions, learning.Settings, Options)
    return learning.learn(
        read_or_dataset(lambda: _read(source, reading)), settings, compiling, single=single, products=products
    )


def _compile(circuit: Circuit, options: Options) -> Outcome:
    from tcircuit.synth.flow import synthesize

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


def _split(options: Mapping[str, Any], *records: type[Any]) -> list[Any]:
    """One of each record, from the keywords that name its fields."""
    known = [field.name for record in records for field in fields(record)]
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}; the options are {', '.join(known)}")
    return [chosen(record, options) for record in records]


def _read(source: Source, options: ReadOptions) -> Circuit | Network:
    if isinstance(source, str | PathLike):
        return read_source(source, options)
    own = [*getattr(source, "inputs", ()), *map(str, getattr(source, "free_symbols", ()))]
    return with_ranges(lambda spelled_out: _read_object(source, spelled_out), options, own.__contains__)


def _read_object(source: Source, options: ReadOptions) -> Circuit | Network:
    if options.widths is not None and callable(source) and not isinstance(source, Network):
        from tcircuit.read.integers.function import from_integers

        source = from_integers(source, options)
    if isinstance(source, Circuit | Network):
        source = source.core if options.cut_latches else source
        if options.inputs is None:
            return source
        from tcircuit.read.file import File
        from tcircuit.read.ports import with_inputs

        return with_inputs(source, options.inputs, File("", b""))
    from tcircuit.read.objects import read_object

    return read_object(source, inputs=options.inputs, outputs=options.outputs)

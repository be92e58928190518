"""The Berkeley Logic Interchange Format: its text, as models. `hierarchy` joins them."""

from collections.abc import Iterator

from tcircuit.model.circuit import Circuit
from tcircuit.model.state import Clock
from tcircuit.read import ReadOptions, limits
from tcircuit.read.file import File, quoted
from tcircuit.read.hierarchy import Instance, Model, attach_dont_cares, flatten
from tcircuit.read.netlist import BUFFER, UNKNOWN, Cover, to_circuit
from tcircuit.read.primitives import add_primitive
from tcircuit.read.registers import GLOBAL, Storage

# Timing, and Yosys's annotations.
_IGNORED = {
    *(".area", ".delay", ".and_gate_delay", ".wire", ".wire_load_slope", ".cycle", ".clock_event", ".latch_order"),
    *(".input_arrival", ".output_required", ".input_drive", ".output_load", ".max_input_load"),
    *(".default_input_arrival", ".default_output_required", ".default_input_drive", ".default_output_load"),
    *(".default_max_input_load", ".attr", ".param", ".cname"),
}
_NEEDS_LIBRARY = "needs a cell library; write the circuit with .names, as ABC does after `unmap`"
_REFUSED = {
    ".mlatch": _NEEDS_LIBRARY,
    ".search": "reads another file; append that file's models to this one instead",
    ".start_kiss": "begins a state table, which is sequential and has no gates",
}
_LATCH_TYPES = {
    "re": Clock("", "rising"),
    "fe": Clock("", "falling"),
    "ah": Clock("", "high"),
    "al": Clock("", "low"),
    "as": Clock("", "high"),  # asynchronous, so always open
}
_LOST = (
    "Yosys leaves out the initial values of its flip-flop cells; `async2sync; dffunmap` before write_blif keeps them"
)


def read_blif(file: File, options: ReadOptions) -> Circuit:
    file.check(file.data.count(b".names"), limits.GATES, "gates")
    parser = _Parser(file, options.cut_latches)
    models = parser.parse()
    if not models:
        raise file.error("the file is empty: it has no .model, .inputs or .names")
    top = _top(file, models, options.top)
    top.notes += parser.notes
    flatten(top, models)
    return to_circuit(top, options, attach_dont_cares(top))


def _top(file: File, models: dict[str, Model], name: str | None) -> Model:
    first, *others = models.values()
    if name is not None and others:
        if name not in models:
            raise file.error(f"--top names {quoted(name)}, but no model has that name")
        return models[name]
    for model in others:
        for part in model.instances:
            if part.model == first.name:
                cause = f"BLIF's top is the first model, {quoted(first.name)}, but {quoted(model.name)} uses it here"
                raise file.error(f"{cause}; name the one to read with --top", part.line)
    return first


def _statements(file: File) -> Iterator[tuple[int, list[str]]]:
    """The words of each statement, with the line on which it starts."""
    held: list[str] = []
    first = 0
    for line, text in file.lines():
        words = text.partition("#")[0].split()
        if words and words[-1][-1] == "\\":
            first = first or line
            held += filter(None, [*words[:-1], words[-1][:-1]])
            file.check(len(held), 2 * limits.PORTS, "words in a statement", first)
        elif words:
            yield first or line, held + words if held else words
            if first:
                held, first = [], 0
    if first:
        raise file.error("the file is cut short: it ends after a \\ that continues the line", first)


class _Parser:
    def __init__(self, file: File, is_cut: bool) -> None:
        self.file, self._is_cut = file, is_cut
        self.models: dict[str, Model] = {}
        self.model: Model | None = None  # none before the first, and after .end
        self.notes: list[str] = []
        self._covers: dict[tuple[str, ...], Cover] = {}

    def parse(self) -> dict[str, Model]:
        signals: list[str] = []  # those of the .names whose rows are being read
        patterns: list[str] = []
        value, start = "", 0
        for line, words in _statements(self.file):
            if words[0][0] != ".":
                pattern = "".join(words[:-1])
                is_sound = len(pattern) == len(signals) - 1 and not pattern.strip("01-") and words[-1] in ("0", "1")
                if not is_sound or (patterns and words[-1] != value):
                    raise self.file.error(_row_fault(words, signals), line)
                patterns.append(pattern)
                value = words[-1]
                continue
            if signals:
                self._add_cover(signals, patterns, value, start)
            if (keyword := words[0].lower()) == ".names":
                signals, patterns, value, start = words[1:], [], "1", line
                if not signals:
                    raise self.file.error(".names needs at least the name of its output", line)
            else:
                signals = []
                self._directive(keyword, words[1:], line)
        if signals:
            if len(signals) > 1 and not patterns:
                raise self.file.error(
                    "the file seems cut short: its last .names has no rows, and no .end follows", start
                )
            self._add_cover(signals, patterns, value, start)
        if self.model and self.model.name:
            self.notes.append("the file has no .end; check that it is not cut short")
        return self.models

    def _add_cover(self, signals: list[str], patterns: list[str], value: str, line: int) -> None:
        model = self.model or self._begin(".names", line)
        cells = "".join(patterns)
        model.wires += len(signals) + len(patterns) + len(cells) - cells.count("-")
        self.file.check(model.wires, limits.WIRES, "wires", line)
        if (cover := self._covers.get(key := (value, *patterns))) is None:
            self.file.check(len(patterns), limits.GATES, "rows", line)
            cover = self._covers[key] = Cover(patterns, value == "1")
        is_unknown = signals == ["$undef"] and not patterns  # as Yosys writes an x
        model.add_gate(signals[-1], signals[:-1], UNKNOWN if is_unknown else cover, line)

    def _begin(self, keyword: str, line: int, name: str = "") -> Model:
        if self.models and keyword != ".model":
            raise self.file.error(f"{quoted(keyword)} comes after .end, outside any model", line)
        if name in self.models:
            raise self.file.error(f"model {quoted(name)} is defined twice", line)
        self.file.check(len(name), limits.NAME_LENGTH, "characters in a model's name", line)
        self.file.check(len(self.models) + 1, limits.MODELS, "models", line)
        self.model = self.models[name] = Model(self.file, name)
        return self.model

    def _directive(self, keyword: str, words: list[str], line: int) -> None:
        if keyword == ".model":
            self._begin(keyword, line, " ".join(words))
        elif keyword == ".end":
            self.model = None
        elif keyword not in _IGNORED:
            self._content(self.model or self._begin(keyword, line), keyword, words, line)

    def _content(self, model: Model, keyword: str, words: list[str], line: int) -> None:
        error = self.file.error
        if keyword == ".inputs":
            model.add_inputs(words, line)
            model.lists_inputs = True
        elif keyword == ".outputs":
            model.add_outputs(words, line)
            model.lists_outputs = True
        elif keyword == ".clock":
            model.clocks.update(dict.fromkeys(words, line))
        elif keyword in (".conn", ".barbuf"):
            if len(words) != 2:
                raise error(f"{keyword} takes two nets", line)
            model.add_gate(words[1], words[:1], BUFFER, line)
        elif keyword == ".latch":
            self._latch(model, words, line)
        elif keyword in (".subckt", ".gate"):
            self._instance(model, keyword, words, line)
        elif keyword == ".blackbox":
            model.is_black_box = True
        elif keyword == ".exdc":
            if model.is_exdc:
                raise error("a model has at most one .exdc", line)
            self.model = model.exdc = Model(self.file, model.name, is_exdc=True)
        elif keyword in _REFUSED:
            raise error(f"{keyword} {_REFUSED[keyword]}", line)
        else:
            hint = "; if this is a PLA, give --from pla" if keyword in (".i", ".o") else ""
            raise error(f"unknown directive {quoted(keyword)}{hint}", line)

    def _latch(self, model: Model, words: list[str], line: int) -> None:
        clock, initial = GLOBAL, words[2:]
        if len(words) > 3 and (kind := _LATCH_TYPES.get(words[2].lower())):
            clock, initial = kind._replace(name="" if words[3] == "NIL" else words[3]), words[4:]
        if len(words) < 2 or initial not in ([], ["0"], ["1"], ["2"], ["3"]):
            raise self.file.error("expected .latch INPUT OUTPUT [fe|re|ah|al|as CLOCK] [0|1|2|3]", line)
        self.file.check(len(words[1]), limits.NAME_LENGTH, "characters in a latch's name", line)
        value = int(initial[0]) if initial in (["0"], ["1"]) else None
        model.add_latch(Storage(words[1], value, clock), words[0], line)

    def _instance(self, model: Model, keyword: str, words: list[str], line: int) -> None:
        error, latches = self.file.error, len(model.latches)
        pairs = [word.partition("=") for word in words[1:]]
        if not words or not all(formal and actual for formal, _, actual in pairs):
            raise error(f"expected {keyword} MODEL PORT=NET ..., with no blank beside =", line)
        pins = {formal: actual for formal, _, actual in pairs}
        if len(pins) < len(pairs):
            raise error(f"{keyword} connects one port twice", line)
        if add_primitive(model, words[0], pins, line, self._is_cut):
            model.wires += 4 * len(pins)
            if len(model.latches) > latches and _LOST not in self.notes:
                self.notes.append(_LOST)
        elif keyword == ".gate":
            raise error(f".gate {_NEEDS_LIBRARY}", line)
        else:
            model.instances.append(Instance(words[0], {pin: model.nets[net] for pin, net in pins.items()}, line))


def _row_fault(words: list[str], signals: list[str]) -> str:
    row, pattern, value = quoted(" ".join(words)), "".join(words[:-1]), words[-1]
    if not signals:
        return f"{row} is neither a directive nor a row under .names"
    if stray := (pattern + value).strip("01-"):
        return f"{row} is neither a directive nor a cover row: {stray[0]!r} is not 0, 1 or -"
    if pattern and len(value) > 1 and len(pattern + value) == len(signals):
        return ".names has one output, its last name; write one .names for each output, or use a PLA"
    if len(pattern) != len(signals) - 1 or len(value) > 1:
        return f"expected {len(signals) - 1} input values, a blank and one output value, not {row}"
    if value == "-":
        return "a row's output must be 0 or 1; don't-cares go under .exdc"
    return f"the cover of {quoted(signals[-1])} mixes rows that end in 1 and in 0, so unlisted rows have no value"

"""Yosys's word-level cells as single bits. Their meanings are those of its simlib.v."""

from collections import Counter
from collections.abc import Collection, Mapping

from tcircuit.read.file import quoted
from tcircuit.read.verilog.module import Cell, constant, is_branching
from tcircuit.read.verilog.sources import Sources
from tcircuit.read.words import arithmetic
from tcircuit.read.words.bits import ONE, ZERO, BitGraph, Op, Word, X, Z, fit

_BITWISE = {"$and": Op.AND, "$or": Op.OR, "$xor": Op.XOR, "$xnor": Op.XOR}
_REDUCING = {
    "$reduce_and": Op.AND,
    "$reduce_or": Op.OR,
    "$reduce_bool": Op.OR,
    "$logic_not": Op.OR,
    "$reduce_xor": Op.XOR,
    "$reduce_xnor": Op.XOR,
}
_INVERTING = {"$not", "$xnor", "$logic_not", "$reduce_xnor", "$ne", "$nex"}
_SUMS = {"$add", "$sub", "$neg", "$mul"}
_SHIFTS = {"$shl", "$sshl", "$shr", "$sshr", "$shiftx"}
_ASYNCHRONOUS = {"$adff", "$aldff", "$dffsr"}
_REGISTERS = {"$ff", "$dff", *_ASYNCHRONOUS}
_REMARKS = {"$scopeinfo", "$print", "$check", "$assert", "$assume", "$cover", "$live", "$fair"}


def asynchronous(cells: Mapping[str, Cell]) -> set[int]:
    """The variables that have a reset, set or load that does not wait for the clock."""
    return {node for cell in cells.values() if cell.type in _ASYNCHRONOUS for node in cell.ports["Q"]}


def lower(bits: BitGraph, cells: Mapping[str, Cell], sources: Sources, is_cut: bool, kept: Word) -> None:
    for name, cell in cells.items():
        if cell.type == "$_BUF_":
            bits.connect(cell.ports["Y"], cell.ports["A"])
        elif cell.type in _REGISTERS:
            _register(bits, cell, is_cut)
        elif cell.type in ("$mem", "$mem_v2"):  # any other memory has become registers
            cause = f"the memory {quoted(name)} is written on several clocks, edges or names of a clock"
            raise sources.error(f"{cause}; write it on one edge of one net", cell.place)
        elif cell.type[0] != "$":
            raise sources.error(f"module {quoted(cell.type)} is a black box, with no logic", cell.place)
        elif cell.type not in _SUMS and cell.type not in _REMARKS:
            if (result := _branching(bits, cell) if is_branching(name, cell) else _logic(bits, cell)) is None:
                cause = f"this becomes Yosys's {quoted(cell.type)} cell, which cannot be compiled"
                raise sources.error(cause, cell.place)
            if "$rdmux[" in name:  # a memory that is read at an address of x gives x, even if its words agree
                result = bits.unless_unknown(result, cell.ports["S"])
            result = [bits.invert(bit) for bit in result] if cell.type in _INVERTING else result
            bits.connect(cell.ports["Y"], fit(result, len(cell.ports["Y"])))
    _sums(bits, cells.values(), kept)


def _branching(bits: BitGraph, cell: Cell) -> Word:
    """An `if` and a `case` compare as === does, so an x takes the last `else` or the default."""
    a, b, matching = cell.ports["A"], cell.ports["B"], Op.MATCH if cell.has_wildcards else Op.SAME
    if cell.type == "$eq":
        return [bits.gate(Op.AND, *(bits.gate(matching, *pair) for pair in zip(a, b, strict=True)))]
    selects = [bits.gate(matching, select, ONE) for select in cell.ports["S"]]
    return _branches(bits, selects, b, a)


def _branches(bits: BitGraph, selects: Word, words: Word, default: Word) -> Word:
    """The one of `words`, which stand end to end, whose select is true. At most one is."""
    bits.expect(len(words))
    none, first = bits.invert(bits.gate(Op.OR, *selects)), len(bits.ops)
    if len(selects) == 1:
        result = bits.choose(selects[0], words, default)
    else:
        choices = [
            zip([*selects, none], [*words[k :: len(default)], bit], strict=True) for k, bit in enumerate(default)
        ]
        result = [bits.gate(Op.OR, *(bits.gate(Op.AND, *pair) for pair in choice)) for choice in choices]
    bits.branches.update(range(first, len(bits.ops)))
    return result


def _logic(bits: BitGraph, cell: Cell) -> Word | None:
    """The result, before any inversion. It may be shorter than the cell's output, which 0 then fills."""
    kind, a, b, width = cell.type, cell.ports.get("A", ()), cell.ports.get("B", ()), len(cell.ports.get("Y", ()))
    is_signed = cell.flag("A_SIGNED") and ("B" not in cell.ports or cell.flag("B_SIGNED"))
    bits.expect(width)
    if kind in _BITWISE:
        pairs = zip(fit(a, width, is_signed), fit(b, width, is_signed), strict=True)
        return [bits.gate(_BITWISE[kind], *pair) for pair in pairs]
    if kind in ("$pos", "$not", "$buf"):
        return fit(a, width, is_signed)
    if kind in _REDUCING:
        return [bits.gate(_REDUCING[kind], *a)]
    if kind in ("$logic_and", "$logic_or"):
        return [bits.gate(Op.AND if kind == "$logic_and" else Op.OR, bits.gate(Op.OR, *a), bits.gate(Op.OR, *b))]
    if kind in ("$eq", "$ne", "$eqx", "$nex"):
        a, b = (fit(word, max(len(a), len(b)), is_signed) for word in (a, b))
        if kind.endswith("x"):
            return [bits.gate(Op.AND, *(bits.gate(Op.SAME, *pair) for pair in zip(a, b, strict=True)))]
        return [arithmetic.equals(bits, a, b)]
    if kind in ("$gt", "$ge", "$lt", "$le"):
        exceeds = arithmetic.exceeds(bits, *((a, b) if kind[1] == "g" else (b, a)), is_signed, kind[2] == "e")
        return bits.unless_unknown([exceeds], [*a, *b])
    if kind == "$mux":
        return _branches(bits, cell.ports["S"], b, a)
    if kind == "$tribuf":
        return bits.choose(cell.ports["EN"][0], a, [Z] * width)
    if kind == "$shift":  # the mask or the data of a write at a variable index, which an x there must not change
        is_known = bits.gate(Op.SAME, bits.gate(Op.ANY_X, *b), ZERO)
        return [bits.gate(Op.AND, bit, is_known) for bit in _shift(bits, cell)]
    if kind in _SHIFTS:
        return bits.unless_unknown(_shift(bits, cell), b)
    if kind in ("$div", "$mod"):
        result = arithmetic.divide(bits, a, b, is_signed, width)[kind == "$mod"]
        return bits.unless_unknown(bits.choose(bits.gate(Op.OR, *b), result, [X] * width), [*a, *b])
    if kind == "$pow" and not (cell.flag("B_SIGNED") and b[-1] != ZERO):
        return bits.unless_unknown(arithmetic.power(bits, fit(a, width, cell.flag("A_SIGNED")), b), [*a, *b])
    return None


def _shift(bits: BitGraph, cell: Cell) -> Word:
    """A part-select's amount may be negative, and outside its vector it reads x."""
    kind, a, amount, width = cell.type, cell.ports["A"], list(cell.ports["B"]), len(cell.ports["Y"])
    word = list(a) if kind == "$shiftx" else fit(a, max(len(a), width), cell.flag("A_SIGNED"))
    fill = X if kind == "$shiftx" else word[-1] if kind == "$sshr" and cell.flag("A_SIGNED") else ZERO
    is_negative = amount.pop() if kind.startswith("$shift") and cell.flag("B_SIGNED") else ZERO
    return arithmetic.shift(bits, word, amount, fill, width, kind.endswith("l"), is_negative)


def _sums(bits: BitGraph, cells: Collection[Cell], kept: Word) -> None:
    """An expression such as a + b - c * d becomes one sum, with no adder for the inner results that are not kept."""
    sums = [cell for cell in cells if cell.type in _SUMS]
    inputs = (word for cell in (cells if len(sums) > 1 else ()) for port, word in cell.ports.items() if port != "Y")
    readers = Counter(bit for word in (*inputs, kept, kept) for bit in word)
    read_once = {cell.ports["Y"]: cell for cell in sums if {readers[bit] for bit in cell.ports["Y"]} == {1}}

    def inner(cell: Cell, port: str) -> Cell | None:
        word = cell.ports.get(port, ())
        return read_once.get(word) if len(word) >= len(cell.ports["Y"]) and cell.type != "$mul" else None

    absorbed = {part.ports["Y"] for cell in sums for port in "AB" if (part := inner(cell, port))}
    for root in (cell for cell in sums if cell.ports["Y"] not in absorbed):
        width = len(root.ports["Y"])
        addends: list[arithmetic.Term] = []
        operands: list[int] = []
        pending = [(root, False)]
        while pending:
            cell, is_negated = pending.pop()
            is_signed = cell.flag("A_SIGNED") and (cell.type == "$neg" or cell.flag("B_SIGNED"))
            if cell.type == "$mul":
                left, right = (arithmetic.terms(cell.ports[port], is_signed) for port in "AB")
                products = arithmetic.products(bits, left, right, width)
                addends += [(bit, k, sign != is_negated) for bit, k, sign in products]
                operands += [*cell.ports["A"], *cell.ports["B"]]
                continue
            for port in "A" if cell.type == "$neg" else "AB":
                is_minus = is_negated != ((cell.type, port) in (("$neg", "A"), ("$sub", "B")))
                if part := inner(cell, port):
                    pending.append((part, is_minus))
                else:
                    own = arithmetic.terms(cell.ports[port], is_signed)
                    addends += [(bit, k, sign != is_minus) for bit, k, sign in own]
                    operands += cell.ports[port]
        bits.connect(root.ports["Y"], bits.unless_unknown(arithmetic.total(bits, addends, width), operands))


def _register(bits: BitGraph, cell: Cell, is_cut: bool) -> None:
    """An asynchronous reset, set or load decides the next state, and unless it is cut, what is read in this step."""

    def active(port: str) -> Word:
        return [bit if cell.flag(f"{port}_POLARITY") else bits.invert(bit) for bit in cell.ports[port]]

    def overridden(word: Word) -> Word:
        if "ARST" in cell.ports:
            word = bits.choose(active("ARST")[0], fit(constant(cell.parameters["ARST_VALUE"]), len(word)), word)
        if "ALOAD" in cell.ports:
            word = bits.choose(active("ALOAD")[0], cell.ports["AD"], word)
        for port, value in (("SET", ONE), ("CLR", ZERO)) if "SET" in cell.ports else ():
            word = [bits.gate(Op.MUX, select, value, bit) for select, bit in zip(active(port), word, strict=True)]
        return word

    state = variable = cell.ports["Q"]
    if cell.type in _ASYNCHRONOUS and not is_cut:
        state = [bits.gate(Op.UNDRIVEN) for _ in variable]
        bits.connect(variable, overridden(state))
        bits.stored.update(zip(variable, state, strict=True))
    for node, following in zip(state, overridden(cell.ports["D"]), strict=True):
        bits.drive(node, Op.STATE)
        bits.next_states[node] = following
        if "CLK" in cell.ports:
            bits.clocks[node] = cell.ports["CLK"][0], cell.flag("CLK_POLARITY")

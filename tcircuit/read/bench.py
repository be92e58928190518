"""The .bench format of the ISCAS circuits, with ABC's additions."""

import re
from functools import lru_cache, partial

from tcircuit.model.circuit import Circuit, CircuitBuilder, Gate
from tcircuit.read import ReadOptions, limits
from tcircuit.read.file import File, quoted
from tcircuit.read.netlist import BUFFER, Cover, Logic, NamedNetlist, to_circuit
from tcircuit.read.registers import Storage

_NAME = r"[^\s=(),]++"
_NAMES = rf"\(\s*+((?:{_NAME}\s*+(?:,\s*+{_NAME}\s*+)*+)?)\)"
_PORT = re.compile(rf"(INPUT|OUTPUT)\s*+{_NAMES}", re.IGNORECASE)
_GATE = re.compile(rf"({_NAME})\s*+=\s*+(\w++)\s*+(?:0[xX]([0-9a-fA-F]++)\s*+)?(?:{_NAMES})?")


def _plain(kind: Gate, inverted: bool = False) -> Logic:
    return lambda builder, fanins: builder.gate(kind, fanins) ^ inverted


_ANY_FANIN: dict[str, Logic] = {
    "AND": CircuitBuilder.all_of,
    "OR": CircuitBuilder.any_of,
    "NAND": _plain(Gate.NAND),
    "NOR": _plain(Gate.NOR),
    "XOR": _plain(Gate.XOR),
    "XNOR": _plain(Gate.XOR, inverted=True),
    "NXOR": _plain(Gate.XOR, inverted=True),
}
_ONE_FANIN: dict[str, Logic] = {"NOT": _plain(Gate.NOT), "INV": _plain(Gate.NOT), "BUF": BUFFER, "BUFF": BUFFER}
_CONSTANTS: dict[str, Logic] = {"GND": Cover([]), "VDD": Cover([""])}


def read_bench(file: File, options: ReadOptions) -> Circuit:
    file.check(file.data.count(b"="), limits.GATES, "gates")
    netlist: NamedNetlist[Logic] = NamedNetlist(file)
    for line, text in file.lines():
        if not (text := text.partition("#")[0].strip()):
            continue
        if gate := _GATE.fullmatch(text):
            name, kind, table, listed = gate.groups()
            _add_gate(netlist, name, kind.upper(), table, (listed or "").replace(",", " ").split(), line)
        elif (port := _PORT.fullmatch(text)) and port[2]:
            add = netlist.add_outputs if port[1].upper() == "OUTPUT" else netlist.add_inputs
            add(port[2].replace(",", " ").split(), line)
        elif text.count("(") > text.count(")"):
            raise file.error(f"a bracket is not closed in {quoted(text)}; is the file cut short?", line)
        else:
            raise file.error(f"expected INPUT(x), OUTPUT(y) or y = GATE(a, b), not {quoted(text)}", line)
    for name in (netlist.nets.names[net] for net in netlist.undriven()):
        if name in ("gnd", "vdd"):  # ABC uses them without defining them
            netlist.add_gate(name, (), _CONSTANTS[name.upper()], 0)
    return to_circuit(netlist, options)


def _add_gate(
    netlist: NamedNetlist[Logic], name: str, kind: str, table: str | None, fanins: list[str], line: int
) -> None:
    file = netlist.file
    if (table is None) == (kind == "LUT"):
        raise file.error("a LUT, and no other gate, has a table, as in y = LUT 0x8 (a, b)", line)
    if table is not None:
        file.check(len(fanins), limits.LUT_INPUTS, "inputs of a LUT", line)
        if int(table, 16) >> (1 << len(fanins)):
            raise file.error(f"the table has more bits than the {1 << len(fanins)} rows of this LUT", line)
        netlist.add_gate(name, reversed(fanins), _lut(int(table, 16), len(fanins)), line)
    elif logic := _logic(kind, len(fanins)):
        netlist.add_gate(name, fanins, logic, line)
    elif (kind == "DFF" and len(fanins) == 1) or (kind == "DFFRSE" and fanins[1:] == ["gnd"] * 4):
        netlist.add_latch(Storage(name), fanins[0], line)
    else:
        raise file.error(_fault(kind, len(fanins)), line)


def _logic(kind: str, count: int) -> Logic | None:
    """A gate's logic, if it is known and takes that many inputs."""
    if not count:
        return _CONSTANTS.get(kind)
    return _ANY_FANIN.get(kind) or (_ONE_FANIN.get(kind) if count == 1 else None)


@lru_cache(maxsize=4096)
def _lut(table: int, count: int) -> Logic:
    if count > 4:
        return partial(CircuitBuilder.table, table=table)
    value = 2 * table.bit_count() <= 1 << count
    rows = [row for row in range(1 << count) if table >> row & 1 == value]
    return Cover([f"{row:0{count}b}" for row in rows], value)


def _fault(kind: str, count: int) -> str:
    if kind == "MUX":
        return (
            "MUX is ambiguous: versions of ABC disagree on whether its first or its last argument selects; "
            "write it with AND and OR, or as LUT 0xd8 (select, if_1, if_0)"
        )
    if kind in _ANY_FANIN:
        return f"{kind} has no inputs; is the file cut short?"
    if kind in _ONE_FANIN or kind == "DFF":
        return f"{kind} takes one input, not {count}"
    if kind in _CONSTANTS:
        return f"{kind} takes no inputs"
    return (
        f"unknown gate {quoted(kind)}; the gates are {', '.join([*_ANY_FANIN, *_ONE_FANIN, *_CONSTANTS])}, LUT and DFF"
    )

"""Yosys's one-bit cells, which its BLIF names without defining them. Their meanings are those of its simcells.v."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from tcircuit.model.state import Clock
from tcircuit.read import limits
from tcircuit.read.file import quoted
from tcircuit.read.netlist import Cover, Logic, NamedNetlist
from tcircuit.read.registers import Storage

_GATES = {  # the pins, the cubes and the value on them
    "$_BUF_": ("A", "1", True),
    "$_NOT_": ("A", "0", True),
    "$_AND_": ("AB", "11", True),
    "$_NAND_": ("AB", "11", False),
    "$_OR_": ("AB", "1- -1", True),
    "$_NOR_": ("AB", "1- -1", False),
    "$_XOR_": ("AB", "10 01", True),
    "$_XNOR_": ("AB", "10 01", False),
    "$_ANDNOT_": ("AB", "10", True),
    "$_ORNOT_": ("AB", "1- -0", True),
    "$_MUX_": ("ABS", "1-0 -11", True),
    "$_NMUX_": ("ABS", "1-0 -11", False),
    "$_AOI3_": ("ABC", "11- --1", False),
    "$_OAI3_": ("ABC", "00- --0", True),
    "$_AOI4_": ("ABCD", "11-- --11", False),
    "$_OAI4_": ("ABCD", "00-- --00", True),
}
# A name such as $_SDFFE_PN1P_ ends in the polarity of each control pin. V stands for the value that R gives.
_CONTROLS = {
    "FF": [""],
    "DFF": ["C", "CRV"],
    "DFFE": ["CE", "CRVE"],
    "SDFF": ["CRV"],
    "SDFFE": ["CRVE"],
    "SDFFCE": ["CRVE"],
    "ALDFF": ["CL"],
    "ALDFFE": ["CLE"],
    "DFFSR": ["CSR"],
    "DFFSRE": ["CSRE"],
    "DLATCH": ["E", "ERV"],
    "DLATCHSR": ["ESR"],
    "SR": ["SR"],
}
_STORAGE = re.compile(r"\$_([A-Z]+)_(?:([NP01]+)_)?")


def add_primitive(netlist: NamedNetlist[Logic], cell: str, pins: Mapping[str, str], line: int, is_cut: bool) -> bool:
    """Adds the cell, if it is one of these. `pins` gives the net at each pin."""
    if cell in _GATES:
        inputs, cubes, value = _GATES[cell]
        _check(netlist, cell, pins, [*inputs, "Y"], line)
        netlist.add_gate(pins["Y"], [pins[pin] for pin in inputs], _cover(cubes, value), line)
        return True
    family, letters = match.groups("") if (match := _STORAGE.fullmatch(cell)) else ("", "")
    for controls in _CONTROLS.get(family, ()):
        if re.fullmatch("".join("[01]" if pin == "V" else "[NP]" for pin in controls), letters):
            expected = [*controls.replace("V", ""), *["AD"] * ("L" in controls), *["D"] * (family != "SR"), "Q"]
            _check(netlist, cell, pins, expected, line)
            is_high = {pin: letter in "P1" for pin, letter in zip(controls, letters, strict=True)}
            _add_storage(netlist, family, is_high, pins, line, is_cut)
            return True
    return False


def _check(netlist: NamedNetlist[Logic], cell: str, pins: Mapping[str, str], wanted: list[str], line: int) -> None:
    if pins.keys() != set(wanted):
        raise netlist.file.error(f"{quoted(cell)} takes exactly the pins {', '.join(wanted)}", line)


def _add_storage(
    netlist: NamedNetlist[Logic],
    family: str,
    is_high: Mapping[str, bool],
    pins: Mapping[str, str],
    line: int,
    is_cut: bool,
) -> None:
    """The nets that this makes have a blank in their names, so they are none of the file's."""
    q = pins["Q"]
    netlist.file.check(len(q), limits.NAME_LENGTH, "characters in a latch's name", line)

    def overridden(net: str, stage: str, controls: Sequence[str], result: str | None = None) -> str:
        """The net once each control has had its say, the last one with the highest priority."""
        for pin in controls:
            source = [q] if pin == "E" else [pins["AD"]] if pin == "L" else []
            on, off = "10" if is_high[pin] != (pin == "E") else "01"
            forces_one = pin == "S" or is_high.get("V", False)
            cubes = f"{on}-1 {off}1-" if source else f"{on}- -1" if forces_one else f"{off}1"
            chosen = result if result and pin == controls[-1] else f"{q} {stage} {pin}"
            netlist.add_gate(chosen, [pins[pin], net, *source], _cover(cubes, True), line)
            net = chosen
        return net

    controls = [pin for pin in ("RE" if family == "SDFFCE" else "ELSR") if pin in is_high]
    asynchronous = [pin for pin in controls if pin != "E" and "C" in is_high and not family.startswith("SDFF")]
    at_once = [] if is_cut else asynchronous  # these show in the same step
    stored = f"{q} stored" if at_once else q
    overridden(stored, "now", at_once, q)
    if "C" in is_high:
        clock = Clock(pins["C"], "rising" if is_high["C"] else "falling")
    else:
        clock = Clock("") if family == "FF" else Clock(pins.get("E", ""), "high" if is_high.get("E", True) else "low")
    cell = Storage(q, clock=clock, is_asynchronous=bool(asynchronous))
    netlist.add_latch(cell, overridden(pins.get("D", q), "next", controls), line, stored)


@cache
def _cover(cubes: str, value: bool) -> Cover:
    return Cover(cubes.split(), value)

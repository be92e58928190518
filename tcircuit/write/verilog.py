"""Synthesisable Verilog-2001: one continuous assignment for each unit, with its weights in plain sight.

Negative terms move to the other side of the comparison, so all arithmetic is unsigned. Verilog works out both
sides at the width of the widest operand, and the constants are written wide enough for every sum.
The registers share one `always` block.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from tcircuit.model.buses import Direction, Port, buses
from tcircuit.model.names import Namespace, nets, note_renamed
from tcircuit.model.network import Network, Unit
from tcircuit.write import WriteOptions, timing_of
from tcircuit.write.folding import folded_units

_TERMS_A_LINE = 8
_LONGEST_NAME = 1000  # the standard promises 1,024 characters
# Those of SystemVerilog (IEEE 1800), which include Verilog's, and the few that Icarus Verilog adds.
_KEYWORDS = """
    accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before begin bind
    bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell chandle checker class clocking cmos config
    const constraint context continue cover covergroup coverpoint cross deassign default defparam design disable dist
    do edge else end endcase endchecker endclass endclocking endconfig endfunction endgenerate endgroup endinterface
    endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable endtask enum event
    eventually expect export extends extern final first_match for force foreach forever fork forkjoin function
    generate genvar global highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies import incdir
    include initial inout input inside instance int integer interconnect interface intersect join join_any join_none
    large let liblist library local localparam logic longint macromodule matches medium modport module nand negedge
    nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or output package packed parameter pmos
    posedge primitive priority program property protected pull0 pull1 pulldown pullup pulsestyle_ondetect
    pulsestyle_onevent pure rand randc randcase randsequence rcmos real realtime ref reg reject_on release repeat
    restrict return rnmos rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared
    sequence shortint shortreal showcancelled signed small soft solve specify specparam static string strong strong0
    strong1 struct super supply0 supply1 sync_accept_on sync_reject_on table tagged task this throughout time
    timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union unique unique0
    unsigned until until_with untyped use uwire var vectored virtual void wait wait_order wand weak weak0 weak1 while
    wildcard wire with within wone wor wreal xnor xor
"""
_RESERVED = frozenset(_KEYWORDS.split())


def verilog(network: Network, options: WriteOptions, notes: list[str]) -> str:
    signals, outputs, namespace = nets(network, _spell, notes, shares_inputs=False, shares_units=True)
    inputs, declared, clock = [signals[name] for name in network.inputs], network.ports, ""
    if network.clock or network.registers:
        clock = insert_clock(network, inputs, namespace, notes)
        if not any(clock in port.bits for port in declared):
            declared = (Port(clock, "input"), *declared)
    ports = _ports({"input": inputs, "output": outputs}, declared)
    vectors = {port.name for port in ports if port.range}
    selects = {bit: _identifier(p.name) + bit.removeprefix(p.name) for p in ports if p.range for bit in p.bits}
    initial = {signals[register.name]: register.initial for register in network.registers}
    stored = {port: [initial[bit] for bit in port.bits] for port in ports if initial.keys() >= set(port.bits)}
    stored_bits = {bit for port in stored for bit in port.bits}
    # Simulators schedule a vector as a whole, so one output bit that read another would look like a loop.
    output_bits = selects.keys() - inputs - stored_bits
    read = {source for unit in network.units for source in unit.weights}
    read.update(source for net, (_, source) in zip(outputs, network.outputs, strict=True) if net != signals[source])
    read.update(signal for name, source, _ in network.registers for signal in (name, source))
    cleaned = [name for name in network.inputs if name in read] if network.registers else []
    given = {name: selects.get(signals[name]) or _identifier(signals[name]) for name in cleaned}
    for name, net in signals.items():
        if net in vectors or (net in output_bits and name in read) or name in given:
            hint = (re.sub(r"\W+", "_", net).rstrip("_") or "unit") + "_in" * (name in given)
            while signals[name] == net or signals[name] in vectors:
                signals[name] = namespace.fresh(hint)
    wires = {name: selects.get(net) or _identifier(net) for name, net in signals.items()}
    ends = {
        selects.get(net) or _identifier(net): wires[source]
        for net, (_, source) in zip(outputs, network.outputs, strict=True)
    }
    lines = [
        "// A threshold network written by tcircuit. Each unit compares two weighted sums.",
        *timing_comment(network, "//", notes),
        f"module {_module_name(options.title)} (",
        ",\n".join(f"  {_declaration(port, stored.get(port))}" for port in ports),
        ");",
    ]
    if given:
        lines.append("  // An input of x counts as 0, since no reset could clear an x from a sum.")
        lines += [f"  wire {wires[name]} = {port} === 1'b1;" for name, port in given.items()]
    lines += [f"  reg {wires[name]} = 1'b{value};" for name, _, value in network.registers if wires[name] not in ends]
    for unit in folded_units(network):
        wire = wires[unit.name]
        lines.append(f"  {'assign' if wire in ends else 'wire'} {wire} = {_comparison(unit, wires)};")
    lines += [f"  assign {name} = {source};" for name, source in ends.items() if name != source]
    if network.registers:
        edge = "negedge" if network.clock and network.clock.edge == "falling" else "posedge"
        lines.append(f"  always @({edge} {selects.get(clock) or _identifier(clock)}) begin")
        lines += [*(f"    {wires[name]} <= {wires[source]};" for name, source, _ in network.registers), "  end"]
    return "\n".join([*lines, "endmodule\n"])


def insert_clock(network: Network, inputs: list[str], namespace: Namespace, notes: list[str]) -> str:
    """Puts the clock among the nets of the inputs, where the source had it or else first, and returns its net."""
    name = network.clock.name if network.clock else "clk"
    net = namespace.claim(name)
    if network.clock:
        note_renamed([name], [net], notes)
    lowest_first = (port._replace(range=port.range and (max(port.range), min(port.range))) for port in network.ports)
    bits = [bit for port in lowest_first if port.direction == "input" for bit in port.bits]
    inputs.insert(bits.index(name) if network.clock and name in bits else 0, net)
    return net


def timing_comment(network: Network, mark: str, notes: list[str]) -> list[str]:
    if not network.timing:
        return []
    notes.append(f"each clock cycle is one tick, with {timing_of(network.timing)}")
    return [f"{mark} E{notes[-1][1:]}."]


def _ports(nets: dict[Direction, list[str]], declared: Sequence[Port]) -> list[Port]:
    """The ports that the source declared, in its order, and then the others.

    Those others are vectors only where that keeps their order: the bits of a bus stand together, lowest first.
    """
    taken = {*nets["input"], *nets["output"]}
    left = {direction: dict.fromkeys(names) for direction, names in nets.items()}
    ports = []

    def take(port: Port) -> bool:
        """Not if a bit has been renamed, or the vector's name is another port's."""
        if (port.range and port.name in taken) or not all(bit in left[port.direction] for bit in port.bits):
            return False
        taken.add(port.name)
        ports.append(port)
        for bit in port.bits:
            del left[port.direction][bit]
        return True

    for port in declared:
        take(port._replace(name=_spell(port.name)))
    for direction, names in [(direction, list(names)) for direction, names in left.items()]:
        starts = {bus.bits[0]: bus for bus in buses(names, direction) if bus.width > 1}
        for place, name in enumerate(names):
            bus = starts.get(name)
            if not (bus and names[place : place + bus.width] == bus.bits and take(bus)):
                take(Port(name, direction))
    return ports


def _declaration(port: Port, initial: list[int] | None) -> str:
    """An output of which every bit is a register has their `initial` values, least significant first."""
    ends = f" [{port.range[0]}:{port.range[1]}]" if port.range else ""
    kind, value = ("reg", f" = {port.width}'b{''.join(map(str, initial[::-1]))}") if initial else ("wire", "")
    return f"{port.direction} {kind}{' signed' * port.signed}{ends} {_identifier(port.name)}{value}"


def _comparison(unit: Unit, wires: Mapping[str, str]) -> str:
    _, weights, threshold = unit
    if not weights:
        return f"1'b{1 - threshold}"
    left = [(weight, wires[source]) for source, weight in weights.items() if weight > 0]
    right = [(-weight, wires[source]) for source, weight in weights.items() if weight < 0]
    (right if threshold > 0 else left).append((abs(threshold), ""))  # also if it is 0, for its width
    width = max(sum(weight for weight, _ in side) for side in (left, right)).bit_length()
    return f"{_sum(left, width)} >= {_sum(right, width)}"


def _sum(side: list[tuple[int, str]], width: int) -> str:
    """Long sums are bracketed into a tree, since tools recurse along a chain."""
    terms = [wire if wire and weight == 1 else f"{width}'d{weight}{wire and ' * '}{wire}" for weight, wire in side]
    plus = " + "
    while len(terms) > _TERMS_A_LINE:
        terms = [f"({plus.join(terms[k : k + _TERMS_A_LINE])})" for k in range(0, len(terms), _TERMS_A_LINE)]
        plus = "\n    + "
    return plus.join(terms)


def _spell(name: str) -> str:
    """An escaped identifier is any visible ASCII, but preprocessors still see macros, strings and comments in it."""
    if not name.isascii():
        letters = [c for c in unicodedata.normalize("NFD", name) if not unicodedata.combining(c)] or ["_"]
        name = "".join(c if c.isascii() else f"u{ord(c):04x}" for c in letters)
    return re.sub(r"""[^!-~]|[`"\\]|/(?=[/*])|(?<=\()\*|\*(?=[/)])""", "_", name[:_LONGEST_NAME])


def _identifier(name: str) -> str:
    return name if name.isidentifier() and name not in _RESERVED else f"\\{name} "


def _module_name(title: str) -> str:
    name = re.sub(r"\W", "_", title, flags=re.ASCII)
    return name if _identifier(name) == name else f"network_{name}"

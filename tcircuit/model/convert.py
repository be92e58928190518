"""A network seen as a circuit, so that whatever takes a circuit takes a network too."""

from dataclasses import replace

import numpy as np

from tcircuit.model.circuit import FALSE, Circuit, CircuitBuilder, Gate, pieces
from tcircuit.model.netlist import Netlist
from tcircuit.model.network import Network


def as_circuit(source: Circuit | Network | Netlist) -> Circuit:
    """Unit k of a network becomes threshold gate k, with its name. One with a timing is taken a step at a time."""
    if isinstance(source, Circuit):
        return source
    if isinstance(source, Netlist):
        return _of_netlist(source)
    if source.timing:
        from tcircuit.model.state.ticks import stepwise

        source = stepwise(source)
    core = source.core
    builder = CircuitBuilder(core.inputs)
    literals = dict(builder.literals)
    for name, weights, threshold in source.units:
        literals[name] = builder.threshold([literals[s] for s in weights], weights.values(), threshold)
        builder.names[literals[name] >> 1], builder.signals[name] = name, literals[name]
    circuit = builder.build(((output.name, literals[output.source]) for output in core.outputs), ports=source.ports)
    circuit = circuit.with_registers([register.initial for register in source.registers])
    options = (source.compiler or {}).get("options")  # a network from a function on integers gives numbers too
    read_with = {"widths": options["widths"]} if isinstance(options, dict) and "widths" in options else {}
    return replace(circuit, clock=source.clock, latches=source.latches, read_with=read_with)


def _of_netlist(netlist: Netlist) -> Circuit:
    starts, drivers = netlist.starts[netlist.inputs + 1 :], tuple(netlist.outputs.tolist())
    weights = map(tuple, pieces(netlist.terms[:, 1].tolist(), starts))
    return Circuit(
        inputs=tuple(f"x{k}" for k in range(netlist.inputs)),
        outputs=tuple(f"y{k}" for k in range(len(drivers))),
        drivers=drivers,
        dont_cares=(FALSE,) * len(drivers),
        kinds=np.full(netlist.units, Gate.THRESHOLD, np.uint8),
        starts=starts,
        fanins=2 * netlist.terms[:, 0].astype(np.int32),
        thresholds=dict(enumerate(zip(weights, netlist.thresholds[netlist.inputs + 1 :].tolist(), strict=True))),
    )

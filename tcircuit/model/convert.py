"""A network seen as a circuit, so that whatever takes a circuit takes a network too."""

from dataclasses import replace

from tcircuit.model.circuit import Circuit, CircuitBuilder
from tcircuit.model.netlist import Netlist
from tcircuit.model.network import Network


def as_circuit(source: Circuit | Network | Netlist) -> Circuit:
    """Unit k of a network becomes threshold gate k, with its name. One with a timing is taken a step at a time."""
    if isinstance(source, Circuit):
        return source
    if isinstance(source, Netlist):
        builder = CircuitBuilder(f"x{k}" for k in range(source.inputs))
        for terms, threshold in source.gates():
            builder.threshold([2 * s for s, _ in terms], [weight for _, weight in terms], threshold)
        return builder.build((f"y{k}", literal) for k, literal in enumerate(source.outputs.tolist()))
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

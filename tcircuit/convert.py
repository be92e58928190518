"""A network seen as a circuit, so that whatever takes a circuit takes a network too."""

from tcircuit.circuit import Circuit, CircuitBuilder
from tcircuit.network import Network


def as_circuit(source: Circuit | Network) -> Circuit:
    """Unit k of a network becomes threshold gate k, with its name."""
    if isinstance(source, Circuit):
        return source
    builder = CircuitBuilder(source.inputs)
    literals = dict(builder.literals)
    for name, weights, threshold in source.units:
        literals[name] = builder.threshold([literals[s] for s in weights], weights.values(), threshold)
        builder.names[literals[name] >> 1] = name
    return builder.build((output.name, literals[output.source]) for output in source.outputs)

"""From a circuit and options to a proved network."""

from dataclasses import replace

from tcircuit.circuit import Circuit
from tcircuit.convert import as_circuit
from tcircuit.errors import ProofError, UndecidedError
from tcircuit.network import Network, Provenance
from tcircuit.prove.exhaustive import first_difference
from tcircuit.synth.gates import mirror
from tcircuit.synth.options import Options


def synthesize(circuit: Circuit, options: Options) -> Network:
    if len(circuit.inputs) > 20:
        raise UndecidedError("more than 20 inputs cannot be proved row by row")
    network = mirror(circuit)[0].finish(circuit)
    if first_difference(circuit, as_circuit(network)) is not None:
        raise ProofError("the network differs from its source")
    return replace(network, provenance=Provenance("gates", False, f"on all {1 << len(circuit.inputs):,} rows"))

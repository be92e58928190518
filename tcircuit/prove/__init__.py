"""Proof that a network computes its source: by replaying a certificate (`checker`), or by search (`equivalence` for
logic alone, and `sequential` for designs with state).
"""

from collections.abc import Sequence
from dataclasses import replace

from tcircuit.errors import ProofError
from tcircuit.model.certificate import Certificate
from tcircuit.model.circuit import Circuit
from tcircuit.model.convert import as_circuit
from tcircuit.model.network import Network, Output
from tcircuit.model.tabulation import output_names
from tcircuit.prove.checker import check
from tcircuit.prove.checker.structure import same_structure


def prove(
    source: Circuit | Network, network: Circuit | Network, certificate: Certificate, by_position: bool = False
) -> str:
    """The words that complete "Proved ...", or else a ProofError. The ports must have the same order."""
    source, whole = as_circuit(source), certificate.whole
    if not by_position and (source.inputs, output_names(source)) != (network.inputs, output_names(network)):
        raise ProofError("the network has other ports than its source")
    if certificate.kept:
        source, network = _with_kept(source, network, certificate.kept)
    if whole is None:
        if isinstance(network, Network) and network.timing:
            raise ProofError("the network has a timing, and the proof has no schedule")
        return _each_step(source, as_circuit(network), certificate)
    if not isinstance(network, Network) or whole.timing:
        raise ProofError("the proof is for another network")
    words = _each_step(source, as_circuit(whole), certificate)
    if network.timing:
        from tcircuit.prove.checker.ticks import check_ticks

        return f"{words}, and {check_ticks(whole, network, certificate.schedule)}"
    if network != whole.trimmed():
        raise ProofError("the network is not the one that was proved")
    return words


def _with_kept(source: Circuit, network: Circuit | Network, kept: Sequence[str]) -> tuple[Circuit, Network]:
    """Both sides with the kept signals as outputs. In the network, each is the signal of its name."""
    if not isinstance(network, Network) or not set(kept) <= source.keepable.keys() & network.layers.keys():
        raise ProofError("a kept signal is missing")
    outputs = dict(network.outputs)
    if any(outputs.setdefault(name, name) != name for name in kept):
        raise ProofError("a kept output does not come from the signal of its name")
    return source.exposing(kept), replace(network, outputs=tuple(map(Output._make, outputs.items())))


def _each_step(source: Circuit, network: Circuit, certificate: Certificate) -> str:
    if (len(source.inputs), len(source.outputs)) != (len(network.inputs), len(network.outputs)):
        raise ProofError("the network has other ports than its source")
    if certificate.method == "machine" and source.machine:
        from tcircuit.prove.checker.machine import prove_against_table

        return prove_against_table(source.machine, network)
    if not (source.registers or network.registers):
        return _logic(source, network, certificate)
    from tcircuit.prove.checker.registers import induction_step, own_literals, reduced, uninverted

    equals, stored = certificate.equals, certificate.stored
    if len(stored) != len(network.registers):
        raise ProofError("the proof is for a network with other registers")
    if not list(equals) == own_literals(source) == [literal & ~1 for literal in stored]:
        sides = induction_step(source, equals, stored)
        if not same_structure(*sides):
            _logic(*sides, Certificate("comparison"))
    source = reduced(source, equals, stored)
    return f"by induction, with one step proved {_logic(source.core, uninverted(source, network, stored), certificate)}"


def _logic(source: Circuit, network: Circuit, certificate: Certificate) -> str:
    if certificate.method != "comparison":
        return check(source, network, certificate)
    from tcircuit.prove.equivalence import compare

    if not (proof := compare(source, network, by_position=True, effort="high").proof):
        raise ProofError("the network differs from its source")
    return proof

"""All that a proof trusts, and nothing else. `check` starts from the source, and believes nothing that it is told."""

from functools import cache

from tcircuit import progress
from tcircuit.errors import ProofError
from tcircuit.model.certificate import Certificate
from tcircuit.model.circuit import Circuit
from tcircuit.model.convert import as_circuit
from tcircuit.model.tables import TABLE_INPUTS
from tcircuit.prove.checker.elaborate import elaborate
from tcircuit.prove.checker.exhaustive import differs_at_random, first_difference, on_every_row
from tcircuit.prove.checker.listed import prove_on_listed_rows
from tcircuit.prove.checker.structure import same_structure


def check(source: Circuit, network: Circuit, certificate: Certificate) -> str:
    """The words that complete "Proved ...", or else a ProofError. Ports match by position."""
    if (len(source.inputs), len(source.outputs)) != (len(network.inputs), len(network.outputs)):
        raise ProofError("the network has other ports than its source")
    if source.registers or network.registers:
        raise ProofError("the proof is for logic without registers")
    match certificate.method:
        case "rows" if len(source.inputs) <= TABLE_INPUTS:
            if first_difference(source, network) is not None:
                raise ProofError("the network differs from its source")
            return on_every_row(len(source.inputs))
        case "listed":
            return _on_listed_rows(source, network)
        case "gates":
            return _gate_by_gate(source, network)
        case "steps" if certificate.start is None:
            return _step_by_step(source, network, certificate)
        case "steps" if certificate.start is not None:
            fitted = check(source, start := as_circuit(certificate.start), Certificate("listed"))
            return f"{fitted}, and then {_step_by_step(start, network, certificate)}"
    raise ProofError(f"the method {certificate.method!r} cannot prove this source")


def _on_listed_rows(source: Circuit, network: Circuit) -> str:
    if source.listing is None or len(network.thresholds) < len(network.kinds):
        raise ProofError("only a network can be proved on listed rows, and only those of a table")
    return prove_on_listed_rows(source.listing, network)


def _gate_by_gate(proved: Circuit, network: Circuit) -> str:
    if not same_structure(proved, network):
        raise ProofError("the network's units are not the gates that were proved")
    return "gate by gate"


def _step_by_step(source: Circuit, network: Circuit, certificate: Certificate) -> str:
    from tcircuit.prove.checker.dont_cares import GuardedChecker, dont_care_logic
    from tcircuit.prove.checker.passes import Checker
    from tcircuit.prove.checker.steps import GUARDS

    dont_cares = cache(lambda: dont_care_logic(source))
    netlist = elaborate(source, *certificate.limits)._replace(certificate=None)  # or each pass is recorded again
    for done, steps in enumerate(certificate.passes):
        progress.advance("proving", done, len(certificate.passes))
        is_guarded = steps[:1].tolist() == [GUARDS]
        checker = GuardedChecker(netlist, dont_cares()) if is_guarded else Checker(netlist)
        checker.check(steps[is_guarded:])
        netlist = checker.result()
    _gate_by_gate(as_circuit(netlist), network)
    if differs_at_random(source, network):
        raise ProofError("the steps hold, and yet the network differs from its source")
    return "step by step, by an independent checker"

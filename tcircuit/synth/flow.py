"""From a circuit and options to proved networks: choose among the candidates, and prove what is really returned."""

from contextlib import suppress
from dataclasses import replace

from tcircuit import progress
from tcircuit.errors import InputError, LimitError
from tcircuit.model.circuit import Circuit
from tcircuit.model.network import Network, Provenance
from tcircuit.prove import prove
from tcircuit.synth.assembly import Assembly
from tcircuit.synth.candidates import TEXTBOOK_INPUTS
from tcircuit.synth.frontier import Frontier, Point
from tcircuit.synth.options import Options


def synthesize(circuit: Circuit, options: Options) -> Network:
    assembly = _assembly(circuit, options)
    if options.shape == "auto" and len(assembly.core.inputs) <= TEXTBOOK_INPUTS:
        with suppress(LimitError):
            return _build(assembly, replace(options, shape="two-level"))
    return _build(assembly, replace(options, shape="compact") if options.shape == "auto" else options)


def synthesize_by_depth(circuit: Circuit, options: Options) -> list[Network]:
    """By rising depth, each network that is cheaper than all the shallower ones."""
    if options.unit_delay:
        raise InputError("with --unit-delay every network has depth 1; use compile, where --max-depth shortens a step")
    options = replace(options, shape="compact") if options.shape == "auto" else options
    frontier = Frontier(assembly := _assembly(circuit, options), options)
    return [_proved(assembly, frontier, point) for point in frontier.points()]


def _assembly(circuit: Circuit, options: Options) -> Assembly:
    if not circuit.machine:
        return Assembly(circuit, options)
    from tcircuit.synth.machine import encode

    return Assembly(circuit, options, encode(circuit, options))


def _build(assembly: Assembly, options: Options) -> Network:
    # A wire that skips a layer costs a copy for each tick, as it does in a layered network.
    frontier = Frontier(assembly, replace(options, layered=True) if options.unit_delay else options)
    return _proved(assembly, frontier, frontier.best())


def _proved(assembly: Assembly, frontier: Frontier, point: Point) -> Network:
    network = frontier.network(point)
    progress.advance("proving")
    assert network.certificate
    proof = prove(assembly.source, network, network.certificate)
    # Other registers, or other ticks, might do with fewer units than the fewest for this core.
    has_state = assembly.source.registers or network.registers
    is_fewest = not network.size.units if has_state else frontier.has_fewest_units(network.size)
    return replace(network, provenance=Provenance(frontier.problem.options.shape, is_fewest, proof))

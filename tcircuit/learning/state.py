"""Learning where there is state: the units are trained on one step, and the registers are then put back round them."""

from dataclasses import replace

from tcircuit.learning.end_to_end import learn_end_to_end, rows_for_backprop
from tcircuit.learning.relearn import relearn_units
from tcircuit.learning.result import Learning
from tcircuit.learning.settings import Settings
from tcircuit.learning.single import learn_single
from tcircuit.model.circuit import Circuit
from tcircuit.model.convert import as_circuit
from tcircuit.model.names import fresh
from tcircuit.model.network import Network, Output, Unit
from tcircuit.model.state import Register
from tcircuit.model.state.logic import exact_outputs, logic_of


def learn_core(network: Network, settings: Settings) -> Learning:
    """The examples come from the network's own core, since compiling may have changed the source's registers."""
    core = network.core
    circuit = as_circuit(core)
    if settings.rule == "backprop":
        result = learn_end_to_end(circuit, rows_for_backprop(circuit), core, settings)
    else:
        result = relearn_units(circuit, core, settings)
    return replace(result, network=result.network and network.with_core(result.network), compiled=network)


def learn_single_step(circuit: Circuit, settings: Settings, degree: int) -> Learning:
    """One unit for each output, and for each next value that is more than a copy."""
    result, core, count = learn_single(logic_of(circuit), settings, degree), circuit.core, len(circuit.outputs)
    if not (learned := result.network):
        return result
    # A unit may have the name of an input or a register that the logic does not read.
    taken, given = {*core.inputs, *learned.layers}, set(core.inputs)
    names = {unit.name: fresh(unit.name, taken) if unit.name in given else unit.name for unit in learned.units}
    units = [
        Unit(names[name], {names.get(s, s): w for s, w in weights.items()}, t) for name, weights, t in learned.units
    ]
    sources = {name: names[source] for name, source in learned.outputs}
    copied = {literal: sources[name] for literal, name in exact_outputs(circuit).items()}
    copied |= {2 * node: name for node, name in enumerate(core.inputs, 1)}
    registers = [
        Register(name, sources.get(following) or copied[literal], initial)
        for (name, literal, initial), following in zip(circuit.registers, core.outputs[count:], strict=True)
    ]
    outputs = tuple(Output(name, sources[name]) for name in circuit.outputs)
    whole = Network(circuit.inputs, tuple(units), outputs, registers=tuple(registers), clock=circuit.clock)
    numbers = {
        names[name]: own._replace(
            weights={names.get(source, source): weight for source, weight in own.weights.items()},
            bipolar=frozenset(names.get(source, source) for source in own.bipolar),
        )
        for name, own in learned.numbers.items()
    }
    return replace(result, network=replace(whole, ports=circuit.ports, numbers=numbers))

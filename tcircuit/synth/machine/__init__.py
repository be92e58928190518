"""From a state table to logic: which states are kept, and their codes."""

from typing import NamedTuple

from tcircuit.model.circuit import Circuit
from tcircuit.model.state.machine import binary_codes
from tcircuit.synth.draft import Draft
from tcircuit.synth.options import Options


class Encoding(NamedTuple):
    core: Circuit  # the inputs and then the state bits in, the outputs and then the next bits out
    initial: tuple[int, ...]
    drafts: list[Draft]  # networks for the core that the search has found already
    codes: dict[str, str]  # by reachable state, a 0, 1 or - for each bit


def encode(circuit: Circuit, options: Options) -> Encoding:
    machine = circuit.machine
    assert machine
    codes = binary_codes(range(len(machine.states)))
    shown = {state: "".join(map(str, code)) for state, code in zip(machine.states, codes, strict=True)}
    return Encoding(machine.core(circuit.inputs, circuit.outputs, codes), tuple(codes[0].tolist()), [], shown)

"""All that goes round the search: the core that it is asked for, and the network that is made of what it finds."""

from dataclasses import replace
from typing import NamedTuple

from tcircuit.model.certificate import Certificate
from tcircuit.model.circuit import Circuit
from tcircuit.model.network import Network
from tcircuit.model.state import Register, suffixed
from tcircuit.model.tables import TABLE_INPUTS
from tcircuit.synth.candidates import Candidate
from tcircuit.synth.draft import Draft
from tcircuit.synth.finishing import finished
from tcircuit.synth.keeping import kept_names, with_own_units
from tcircuit.synth.objective import Objective
from tcircuit.synth.options import Options
from tcircuit.units.tolerance import least_or_weight
from tcircuit.version import __version__


class Encoding(NamedTuple):
    """A state table as logic."""

    core: Circuit  # the inputs and then the state bits in, the outputs and then the next bits out
    initial: tuple[int, ...]
    drafts: list[Draft]  # networks for the core that the search has found already
    codes: dict[str, str]  # by reachable state, a 0, 1 or - for each bit; merged states share one


class Assembly:
    def __init__(self, source: Circuit, options: Options, encoding: Encoding | None = None) -> None:
        self.source, self.options = source, options
        self._kept = kept_names(source, options.keep) if options.keep else []
        self._exposed = source = source.exposing(self._kept) if self._kept else source  # which makes them outputs
        self.drafts: list[Draft] = []  # for the core, if choosing it has found some
        self._equals, self._stored, self._initial = list[int](), list[int](), list[int]()
        self._codes = encoding.codes if encoding else {}
        if encoding:
            self.core, self._initial, self.drafts = encoding.core, list(encoding.initial), encoding.drafts
        elif source.registers:
            from tcircuit.prove.checker.registers import own_literals, reduced
            from tcircuit.synth.state.removal import needed_registers

            own = own_literals(source)
            is_mirrored = options.shape == "gates"
            self._equals, self._stored = (own, own) if is_mirrored else needed_registers(source, options.effort)
            kept = reduced(source, self._equals, self._stored)
            self.core, self._initial = kept.core, [register.initial for register in kept.registers]
        else:
            self.core = source

    def is_plain(self, objective: Objective) -> bool:
        """Whether a network has the very units of its candidate."""
        return not (objective.layered or self._initial or self._kept)

    def network(self, candidate: Candidate, objective: Objective) -> Network:
        """The network, not yet proved, with its certificate."""
        draft, flips = self._inverted(candidate, objective)
        core = draft.finish(self._renamed(flips), candidate.names)
        if self._kept:
            core = with_own_units(core, self._kept, least_or_weight(objective.tolerance))
        if objective.layered and not self.options.unit_delay:
            core = self._layered(core, objective)
        network, certificate = self._with_registers(core, flips), self._certificate(candidate, flips)
        if self.options.unit_delay:
            from tcircuit.synth.state.unit_delay import with_unit_delay

            network, whole, schedule = with_unit_delay(network, objective)
            certificate = certificate._replace(whole=whole, schedule=schedule)
        elif flips and objective.shape != "gates" and (trimmed := network.trimmed()) != network:
            network, certificate = trimmed, certificate._replace(whole=network)  # the search left a register unread
        outputs, ports, clock = network.outputs[: len(self.source.outputs)], self.source.ports, self.source.clock
        compiler = {"version": __version__, "options": self.options.record | dict(self.source.read_with)}
        if self._codes and network.registers and not network.timing:
            compiler["states"] = self._state_codes(core, flips, network)
        return replace(network, outputs=outputs, ports=ports, clock=clock, certificate=certificate, compiler=compiler)

    def _state_codes(self, core: Network, flips: list[int], network: Network) -> dict[str, str]:
        """Those of the encoding, in the registers that are left and as they are stored."""
        columns = {name: k for k, name in enumerate(core.inputs[len(self.source.inputs) :])}
        places = [columns[register.name] for register in network.registers]
        inverse = {"0": "1", "1": "0", "-": "-"}
        return {
            state: "".join(inverse[code[k]] if flips[k] else code[k] for k in places)
            for state, code in self._codes.items()
        }

    def _layered(self, core: Network, objective: Objective) -> Network:
        """A kept signal need not be carried to the last layer."""
        from tcircuit.model.layering import layered, named_by_outputs

        start, stop = len(self.source.outputs), len(self._exposed.outputs)
        part = replace(core, outputs=core.outputs[:start] + core.outputs[stop:]) if self._kept else core
        part = named_by_outputs(layered(part, least_or_weight(objective.tolerance)))
        outputs = part.outputs[:start] + core.outputs[start:stop] + part.outputs[start:]
        return replace(part, outputs=outputs) if self._kept else part

    def _inverted(self, candidate: Candidate, objective: Objective) -> tuple[Draft, list[int]]:
        if self._initial and objective.shape not in ("gates", "two-level"):
            from tcircuit.synth.state.inversion import with_inverted_registers

            draft, flips = with_inverted_registers(candidate.draft, len(self._initial))
            size = (draft := finished(draft, objective)).size()
            if objective.allows(size) and objective.rank(size)[0] < objective.rank(candidate.size)[0]:
                return draft, flips
        return candidate.draft, [0] * len(self._initial)

    def _renamed(self, flips: list[int]) -> Circuit:
        """The core, in which a register `q` that is stored inverted is called `q_n`."""
        if not any(flips):
            return self.core
        ports = self.source.inputs + self._exposed.outputs
        names = self.core.inputs[len(self.source.inputs) :]
        inverted = iter(suffixed([name for name, flip in zip(names, flips, strict=True) if flip], "_n", ports + names))
        names = tuple(next(inverted) if flip else name for name, flip in zip(names, flips, strict=True))
        outputs = (*self._exposed.outputs, *suffixed(names, "_next", ports + names))
        return replace(self.core, inputs=self.source.inputs + names, outputs=outputs)

    def _with_registers(self, core: Network, flips: list[int]) -> Network:
        if not flips:
            return core
        inputs, outputs = len(self.source.inputs), len(self._exposed.outputs)
        states = zip(core.inputs[inputs:], core.outputs[outputs:], self._initial, flips, strict=True)
        registers = tuple(Register(name, output.source, initial ^ flip) for name, output, initial, flip in states)
        return Network(core.inputs[:inputs], core.units, core.outputs[:outputs], registers=registers)

    def _certificate(self, candidate: Candidate, flips: list[int]) -> Certificate:
        if self.source.machine:
            return Certificate("machine", kept=tuple(self._kept))
        certificate = Certificate("rows") if len(self.core.inputs) <= TABLE_INPUTS else candidate.certificate
        stored = tuple(literal ^ flip for literal, flip in zip(self._stored, flips, strict=True))
        return certificate._replace(equals=tuple(self._equals), stored=stored, kept=tuple(self._kept))

"""BLIF's models joined into one netlist: inferred ports, subcircuits and the network of don't-cares."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from tcircuit.model.names import fresh
from tcircuit.read import limits
from tcircuit.read.file import File, quoted
from tcircuit.read.netlist import Latch, Logic, NamedNetlist


class Instance(NamedTuple):
    model: str
    bindings: dict[str, int]  # the net for each of the model's ports
    line: int


class Model(NamedNetlist[Logic]):
    def __init__(self, file: File, name: str, is_exdc: bool = False) -> None:
        super().__init__(file)
        self.name, self.is_exdc = name, is_exdc
        self.instances: list[Instance] = []
        self.clocks: dict[str, int] = {}
        self.exdc: Model | None = None
        self.lists_inputs = self.lists_outputs = self.is_black_box = False
        self.wires = 0
        self.unconnected: dict[int, Instance] = {}  # by net: the subcircuit whose input it is, with nothing bound to it

    def _undriven_fault(self, net: int, line: int) -> tuple[str, int]:
        if part := self.unconnected.get(net):
            return f"input {quoted(self.nets.names[net])} of {quoted(part.model)} is not connected", part.line
        return super()._undriven_fault(net, line)


def flatten(top: Model, models: Mapping[str, Model]) -> None:
    """Copy into `top` the gates of every subcircuit below it, once it is known that they fit the limits."""
    sizes: dict[str, tuple[int, ...]] = {}
    for model in _bottom_up(top, models):
        _settle_ports(model, models)
        own = (len(model.logic) + len(model.instances), model.wires + len(model.nets), len(model.latches))
        gates, wires, latches = map(sum, zip(own, *(sizes[part.model] for part in model.instances), strict=True))
        for part in model.instances[:1]:
            top.file.check(gates, limits.GATES, "gates, with subcircuits expanded,", part.line)
            top.file.check(wires, limits.WIRES, "wires, with subcircuits expanded,", part.line)
            top.file.check(latches, limits.PORTS, "latches, with subcircuits expanded,", part.line)
        sizes[model.name] = gates, wires, latches
        if model.exdc and model is not top:
            top.notes.append(f"the .exdc of subcircuit {quoted(model.name)} is not used; only the top model's is")
    pending, count = top.instances[::-1], 0
    taken = set(top.nets) if pending else set()
    while pending:
        instance = pending.pop()
        model, count = models[instance.model], count + 1
        nets = _copy(model, top, instance.bindings)
        top.unconnected |= {nets[n]: instance for n in model.inputs if model.nets.names[n] not in instance.bindings}
        for cell, data, state, line, control in model.latches:
            cell = cell._replace(name=fresh(f"{model.name}{count}.{cell.name}", taken))
            if control is not None:
                control = nets[control]
                cell = cell._replace(clock=cell.clock._replace(name=top.nets.names[control]))
            top.latches.append(Latch(cell, nets[data], nets[state], line, control))
        for part in reversed(model.instances):
            pending.append(part._replace(bindings={port: nets[net] for port, net in part.bindings.items()}))


def attach_dont_cares(top: Model) -> dict[int, int]:
    """Copy the `.exdc` network into `top`. Returns, by output, the net that is 1 where it does not matter."""
    if (exdc := top.exdc) is None:
        return {}
    if strays := [latch.line for latch in exdc.latches] + [part.line for part in exdc.instances]:
        raise top.file.error("only .names may follow .exdc", min(strays))
    names, driven, read = exdc.nets.names, set(exdc.driven), set(exdc.fanins)
    sources = {*top.inputs, *(latch.state for latch in top.latches)}
    shared = {name: top.nets[name] for name, net in exdc.nets.items() if net not in driven and name in top.nets}
    nets = _copy(exdc, top, {name: net for name, net in shared.items() if net in sources})
    unread = {net: line for net, line in zip(exdc.driven, exdc.lines, strict=True) if net not in read}
    for net, line in (exdc.outputs or unread).items():
        if top.nets.get(names[net]) not in top.outputs:
            raise top.file.error(f".exdc gives don't-cares for {quoted(names[net])}, which is not an output", line)
        if net not in driven:
            raise top.file.error(f".exdc never drives its output {quoted(names[net])}", line)
    return {top.nets[names[n]]: nets[n] for n in exdc.outputs or driven if top.nets.get(names[n]) in top.outputs}


def _copy(model: Model, top: Model, bindings: Mapping[str, int]) -> list[int]:
    """Add a model's gates to `top`, and return the net there of each of its nets."""
    nets, names = [], top.nets.names
    for name in model.nets.names:
        if (net := bindings.get(name)) is None:
            net = len(names)
            names.append(name)
        nets.append(net)
    offset = len(top.fanins)
    top.fanins.extend(map(nets.__getitem__, model.fanins))
    top.starts.extend(offset + start for start in model.starts[1:])
    top.driven.extend(map(nets.__getitem__, model.driven))
    top.logic += model.logic
    top.lines += model.lines
    return nets


def _bottom_up(top: Model, models: Mapping[str, Model]) -> list[Model]:
    """The models that `top` needs, each after its own subcircuits."""
    parts: dict[str, dict[str, int]] = {}
    pending = [top]
    while pending:
        if (model := pending.pop()).name in parts:
            continue
        parts[model.name] = {part.model: part.line for part in reversed(model.instances)}
        for name, line in parts[model.name].items():
            if name not in models or models[name].is_black_box:
                fault = "is a black box, with no logic" if name in models else "is not defined in the file"
                raise top.file.error(f"model {quoted(name)} {fault}", line)
            pending.append(models[name])
    try:
        return [models[name] for name in TopologicalSorter(parts).static_order()]
    except CycleError as error:
        inner, outer = error.args[1][:2]
        raise top.file.error(f"model {quoted(inner)} contains itself", parts[outer][inner]) from None


def _settle_ports(model: Model, models: Mapping[str, Model]) -> None:
    """Check each subcircuit's ports, and infer the lists that the model leaves out."""
    driven = [latch.state for latch in model.latches]
    read = [latch.data for latch in model.latches]
    for name, bindings, line in model.instances:
        part = models[name]
        for port, net in bindings.items():
            if (inner := part.nets.get(port)) not in part.inputs and inner not in part.outputs:
                raise model.file.error(f"model {quoted(name)} has no port {quoted(port)}", line)
            (read if inner in part.inputs else driven).append(net)
    if model.lists_inputs and model.lists_outputs and not model.clocks:
        return
    controls = {latch.control for latch in model.latches}
    names, has_driver, has_reader = model.nets.names, {*driven, *model.driven}, {*read, *model.fanins}
    for net, name in enumerate(names):
        if net in has_reader and net not in has_driver and net not in model.inputs:
            if not model.lists_inputs or name in model.clocks:
                model.add_inputs([name], 0)
        elif net in has_driver and net not in has_reader and net not in controls and not model.lists_outputs:
            model.add_outputs([name], 0)

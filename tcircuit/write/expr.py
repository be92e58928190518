"""The network in the bracket notation of the formula language, which reads back as the same network.

The file always states its signals, or a reading with --bipolar and one without would give two functions.
"""

from dataclasses import replace

from tcircuit.model.names import nets
from tcircuit.model.network import Network, listed
from tcircuit.model.numbers import Numbers
from tcircuit.units.describe import at_time, inequality, integers_of, places_of, quote
from tcircuit.units.display import Display
from tcircuit.write import WriteOptions, timing_of

_MOST_PLACES = 100


def expr(network: Network, options: WriteOptions, notes: list[str]) -> str:
    if network.compiler:  # the formula of a compiled network is its integers, whatever its source had
        network = replace(network, numbers={})
    signals, outputs, _ = nets(network, str, notes, shares_inputs=True, shares_units=True)
    times, display = _times(network, signals, set(outputs)), Display(network, "threshold", options.bipolar)

    def spell(name: str, shift: int = 0) -> str:
        name, shift = times.get(name, (name, shift))
        return at_time(quote(name), shift) if network.registers else quote(name)

    ports = ("input", [signals[name] for name in network.inputs]), ("output", outputs)
    lines = _comments(network, notes) + [f"{word} {', '.join(map(quote, names))}" for word, names in ports if names]
    if network.units:
        lines.append("signals -1, +1" if display.bipolar else "signals 0, 1")
    initials = {times.get(signals[name], (signals[name], 0))[0]: initial for name, _, initial in network.registers}
    lines += [f"init {quote(name)} = {initial}" for name, initial in initials.items()]
    scaled = []
    for unit in network.units:
        numbers = display.numbers(unit)
        if not _can_be_typed(numbers):
            numbers = integers_of(unit).for_signals(display.bipolar)
            scaled.append(unit.name)
        lines.append(f"{spell(signals[unit.name])} = {inequality(numbers, lambda source: spell(signals[source]))}")
    if scaled:
        notes.append(f"a formula holds only decimals, so the numbers of {listed(scaled)} are scaled to whole ones")
    for name, source, _ in network.registers:
        if signals[name] not in times and times.get(signals[source]) != (signals[name], 1):
            lines.append(f"{spell(signals[name], 1)} = {spell(signals[source])}")
    for name, (_, source) in zip(outputs, network.outputs, strict=True):
        if name != signals[source]:
            lines.append(f"{spell(name)} = {spell(signals[source])}")
    return "\n".join(lines) + "\n"


def _can_be_typed(numbers: Numbers) -> bool:
    places = [places_of(number) for number in (numbers.bias, *numbers.weights.values())]
    return all(count is not None and count <= _MOST_PLACES for count in places)


def _times(network: Network, signals: dict[str, str], outputs: set[str]) -> dict[str, tuple[str, int]]:
    """The signals that are what their names say, such as `p(t-1)` and `q(t+1)`, each with its plain name and time.

    Any other register gets an equation for its next value.
    """
    times: dict[str, tuple[str, int]] = {}
    units = {signals[unit.name] for unit in network.units}
    registers = [(signals[name], signals[source], initial) for name, source, initial in network.registers]
    initials = {name: initial for name, _, initial in registers}  # all the times of a name share one
    for name, source, initial in registers:
        base, shift = times.get(source, (source, 0))
        is_delay = shift <= 0 and name == at_time(base, shift - 1)
        if is_delay and name not in outputs and "(" not in base and initials.setdefault(base, initial) == initial:
            times[name] = base, shift - 1
        elif source == at_time(name, 1) and source in units and source not in outputs:
            times[source] = name, 1
    return times


def _comments(network: Network, notes: list[str]) -> list[str]:
    """What the language has no words for."""
    lines = []
    if network.clock:
        lines.append(f"# A step is a {network.clock.edge} edge of {quote(network.clock.name)}.")
    if network.timing:
        lines.append(f"# Here t counts ticks, with {timing_of(network.timing)}.")
        notes.append("a formula has no timing, so it is only in a comment, and the file reads back a tick at a time")
    return lines

"""The saved network. Keys that this version does not know are ignored; all else is checked, and nothing rounded."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeVar

from tcircuit import progress
from tcircuit.errors import InputError
from tcircuit.model.buses import Port
from tcircuit.model.network import Network, Output, Unit, listed
from tcircuit.model.numbers import Exact, Numbers
from tcircuit.model.state import Clock, Register, Timing
from tcircuit.read import ReadOptions, limits
from tcircuit.read.file import File, quoted

FORMAT, VERSION = "tcircuit-network", 2
_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "a string", int: "an integer", bool: "true or false"}
_EXACT = re.compile(r"([-+]?[0-9]+)(?:\.([0-9]+)|/(0*[1-9][0-9]*))?")
T = TypeVar("T")


def read_saved(file: File, options: ReadOptions) -> Network:
    text = file.text()
    # Python takes some 70 bytes for each empty list, so containers are counted before they are made.
    file.check(text.count("{") + text.count("["), 2 * limits.GATES + limits.PORTS, "brackets")
    file.check(text.count(","), limits.WIRES, "values")
    try:
        return _network(json.loads(text, object_pairs_hook=_object, parse_int=_integer, parse_float=_number))
    except json.JSONDecodeError as error:
        is_cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cause = "the JSON is cut short" if is_cut else f"this is not valid JSON: {error.msg.removesuffix(' at')}"
        line = text[error.pos - error.colno + 1 : error.pos + 100].partition("\n")[0]
        raise InputError(cause, file.name, error.lineno, error.colno, line if line.isprintable() else None) from None
    except RecursionError:
        raise file.error("the JSON is nested too deeply to be a saved network") from None
    except InputError as error:
        raise file.error(error.cause) from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the key {quoted(key)} is given twice in one object")
    return found


def _integer(digits: str) -> int:
    if len(digits) > limits.DIGITS:
        raise InputError(f"more digits in a number than the limit of {limits.DIGITS:,}")
    return int(digits)


def _number(text: str) -> int | float:
    """Tools that hold every number as a float write 2 as 2.0."""
    whole, point, fraction = text.partition(".")
    return _integer(whole) if point and not fraction.strip("0") else float(text)


def _network(document: Any) -> Network:
    if type(document) is not dict or document.get("format") != FORMAT:
        raise InputError(f'this is not a saved network: it has no "format": "{FORMAT}"')
    if (version := _field(document, "version", int, "the file")) > VERSION:
        raise InputError(
            f"the file is from a newer tcircuit: it has version {version}, and this one reads up to {VERSION}; "
            "upgrade tcircuit"
        )
    if version < 1:
        raise InputError(f"there is no version {version} of the saved network")
    inputs, units, outputs = (_field(document, key, list, "the file") for key in ("inputs", "units", "outputs"))
    ports = _checked(document.get("ports", []), list, '"ports" of the file')
    state = document if version >= 2 else {}  # in version 1 these keys are the user's own
    registers, timing = _checked(state.get("registers", []), list, '"registers" of the file'), state.get("timing")
    clock = document.get("clock") if state or ports else None  # a port may outlive the registers that it clocked
    network = Network(
        tuple(_checked(name, str, f"input {k}") for k, name in enumerate(inputs, 1)),
        tuple(_unit(unit, f"unit {k}") for k, unit in enumerate(units, 1)),
        tuple(
            Output(_field(output, "name", str, f"output {k}"), _field(output, "source", str, f"output {k}"))
            for k, output in enumerate(outputs, 1)
        ),
        ports=tuple(_port(port, f"port {k}") for k, port in enumerate(ports, 1)),
        registers=tuple(_register(register, f"register {k}") for k, register in enumerate(registers, 1)),
        timing=None if timing is None else Timing(*(_field(timing, key, int, '"timing"') for key in Timing._fields)),
        clock=None if clock is None else Clock(_field(clock, "name", str, '"clock"'), clock.get("edge")),
        compiler=compiler if type(compiler := document.get("compiler")) is dict else None,  # a remark, and no more
    )
    return _with_numbers(network, {unit["name"]: unit["shown"] for unit in units if "shown" in unit})


def _with_numbers(network: Network, shown: dict[str, Any]) -> Network:
    """The integers decide, so numbers that are damaged, or that an edit has left behind, are only passed over."""
    if not shown:
        return network
    numbers = {}
    for name, own in shown.items():
        with suppress(InputError):
            numbers[name] = _numbers(own)
    network = replace(network, numbers=numbers)
    if stale := [name for name in shown if name not in network.numbers]:
        progress.announce(f'note: "shown" of {listed(stale)} does not match "weights" and "threshold", and is ignored')
    return network


def _numbers(shown: Any) -> Numbers:
    weights = {source: _exact(weight) for source, weight in _field(shown, "weights", dict, "").items()}
    bipolar = frozenset(_checked(source, str, "") for source in _checked(shown.get("bipolar", []), list, ""))
    return Numbers(weights, _exact(shown.get("bias")), _field(shown, "strict", bool, ""), bipolar)


def _exact(text: Any) -> Exact:
    if not (match := _EXACT.fullmatch(_checked(text, str, ""))):
        raise InputError("neither a decimal nor a fraction")
    whole, places, denominator = match.groups("")
    top = _integer(whole + places)
    return top if text == whole else Fraction(top, _integer(denominator or "1") * 10 ** len(places))


def _register(register: Any, place: str) -> Register[str]:
    name = _field(register, "name", str, place)
    place = f"register {quoted(name)}"
    return Register(name, _field(register, "next", str, place), _field(register, "initial", int, place))


def _port(port: Any, place: str) -> Port:
    name = _field(port, "name", str, place)
    place = f"port {quoted(name)}"
    if (direction := port.get("direction")) not in ("input", "output"):
        raise InputError(f'"direction" of {place} must be "input" or "output"')
    if (ends := port.get("range")) is not None and (type(ends) is not list or list(map(type, ends)) != [int, int]):
        raise InputError(f'"range" of {place} must be two integers, as in [7, 0], or null')
    signed = _checked(port.get("signed", False), bool, f'"signed" of {place}')
    return Port(name, direction, (ends[0], ends[1]) if ends else None, signed)


def _unit(unit: Any, place: str) -> Unit:
    name = _field(unit, "name", str, place)
    place = f"unit {quoted(name)}"
    weights = _field(unit, "weights", dict, place)
    for source, weight in weights.items():
        if type(weight) is not int:
            _checked(weight, int, f"the weight of {quoted(source)} in {place}")
    return Unit(name, weights, _field(unit, "threshold", int, place))


def _field(owner: Any, key: str, kind: type[T], place: str) -> T:
    if key not in _checked(owner, dict, place):
        raise InputError(f'{place} has no "{key}"')
    return _checked(owner[key], kind, f'"{key}" of {place}')


def _checked(value: Any, kind: type[T], place: str) -> T:
    if type(value) is not kind:  # not isinstance, for which true is an integer
        shown = _KINDS[type(value)] if type(value) in (dict, list) else json.dumps(value)[:60]
        raise InputError(f"{place} must be {_KINDS[kind]}, not {shown}")
    return value

"""The number that a user writes for a bus, on the command line or in a table."""

import re
from contextlib import suppress
from decimal import Decimal

from tcircuit.errors import InputError
from tcircuit.model.buses import Port
from tcircuit.read.file import quoted

_DECIMAL = re.compile(r"[-+]?[1-9][0-9]*")
_VERILOG = re.compile(r"(-?)([0-9]{0,6})'(s?)([bodh])(\w+)", re.IGNORECASE)
_RADIX = {"b": 2, "o": 8, "d": 10, "h": 16}


def number_for(bus: Port, text: str) -> int:
    """A negative number is taken in two's complement. 010 is refused, since it could be binary, octal or decimal."""
    with suppress(ValueError):
        if match := _VERILOG.fullmatch(text):
            number = _verilog_number(*match.groups())
        else:  # int refuses over 4,300 decimal digits
            number = int(Decimal(text)) if _DECIMAL.fullmatch(text) and len(text) <= bus.width else int(text, 0)
        if -(1 << bus.width - 1) <= number < 1 << bus.width:
            return number
    raise InputError(f"{bus.name!r} takes a number of {bus.width} bits, such as 1, 0b1 or 0x1, not {quoted(text)}")


def _verilog_number(minus: str, size: str, signed: str, radix: str, digits: str) -> int:
    """`4'sb1111` is -1. Raises ValueError for digits that do not fit the size, as in `2'd7`."""
    number = int(digits, _RADIX[radix.lower()])
    if size and number >> int(size):
        raise ValueError
    if size and signed and number >> int(size) - 1:
        number -= 1 << int(size)
    return -number if minus else number

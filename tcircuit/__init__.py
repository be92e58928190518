"""Compile Boolean logic to small, proved networks of threshold units.

>>> import tcircuit
>>> tcircuit.compile("a xor b")(a=1, b=0)
{'y': 1}
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tcircuit.errors import InputError, LimitError, TcircuitError, UndecidedError
from tcircuit.version import __version__ as __version__

__all__ = [
    "Circuit",
    "InputError",
    "LimitError",
    "Network",
    "Register",
    "TcircuitError",
    "UndecidedError",
    "Unit",
    "Verdict",
    "compile",
    "compile_many",
    "explain",
    "learn",
    "load",
    "lookup",
    "named",
    "parse",
    "tradeoff",
    "verify",
    "where",
]

if TYPE_CHECKING:
    from tcircuit.api import compile, compile_many, explain, learn, load, parse, tradeoff, verify
    from tcircuit.model.circuit import Circuit
    from tcircuit.model.network import Network, Unit
    from tcircuit.model.state import Register
    from tcircuit.prove.equivalence import Verdict
    from tcircuit.read.integers.symbols import lookup, named, where
else:
    # A name is loaded on first use, so that the command line pays only for what its command needs.
    _HOMES = {
        "Circuit": "model.circuit",
        "Network": "model.network",
        "Register": "model.state",
        "Unit": "model.network",
        "Verdict": "prove.equivalence",
        **dict.fromkeys(("lookup", "named", "where"), "read.integers.symbols"),
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

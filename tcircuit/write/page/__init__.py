"""One HTML file in which the inputs can be set, and any registers stepped. It loads nothing, so it works offline.

The scripts build the page from a description in JSON, and set every name as text.
"""

import base64
import hashlib
import html
import json
from importlib.resources import files
from string import Template

from tcircuit.errors import InputError
from tcircuit.model.network import Network
from tcircuit.units.display import Display
from tcircuit.write import WriteOptions, diagram, timing_of
from tcircuit.write.page.description import describe

MAX_SIGNALS = 20_000
# They are joined into one script in this order. Only the last does more than define things.
_SCRIPTS = ("elements", "network", "numbers", "ports", "units", "choice", "tables", "steps", "diagram", "zoom", "main")


def page(network: Network, options: WriteOptions, notes: list[str]) -> str:
    if (signals := len(network.layers) + len(network.outputs)) > MAX_SIGNALS:
        raise InputError(
            f"a page can list {MAX_SIGNALS:,} inputs, registers, units and outputs, not {signals:,}; "
            "show one output with --only OUTPUT, or write .graphml"
        )
    picture = ""
    if diagram.is_readable(network):
        drawn = diagram.svg(network, options, notes).decode()
        picture = drawn[drawn.index("<svg") :]
    else:
        notes.append("the network is too large to draw, so the page lists its units; --only OUTPUT shows one cone")
    display = Display(network, options.show, options.bipolar)
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS)])
    return Template(_asset("page.html")).substitute(
        title=html.escape(options.title),
        origin=html.escape(options.origin.encode(errors="replace").decode()),
        rule=html.escape(display.rule),
        timing=f"{timing_of(network.timing).capitalize()}." if network.timing else "",
        picture=picture,
        network=json.dumps(describe(display), separators=(",", ":")).replace("<", "\\u003c"),
        style=_asset("page.css"),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")

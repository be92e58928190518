"""One HTML file in which the inputs can be clicked, and any registers stepped. It loads nothing, so it works offline.

The script builds the page from a description in JSON, and sets every name as text.
"""

import base64
import hashlib
import html
import json
from importlib.resources import files
from string import Template

from tcircuit.errors import InputError
from tcircuit.model.names import shown
from tcircuit.model.network import Network
from tcircuit.units.describe import formula_of, numbers_of, rule_of
from tcircuit.write import WriteOptions, diagram, timing_of

MAX_SIGNALS = 20_000
_LONGEST_MEANING = 200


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
    assets = files(__package__)
    script = assets.joinpath("page.js").read_text("utf-8")
    return Template(assets.joinpath("page.html").read_text("utf-8")).substitute(
        title=html.escape(options.title),
        rule=html.escape(rule_of(options.show, options.bipolar)),
        timing=f"{timing_of(network.timing).capitalize()}." if network.timing else "",
        picture=picture,
        network=json.dumps(_description(network, options), separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _description(network: Network, options: WriteOptions) -> dict[str, object]:
    """Signals are numbered as in the diagram. Integers are strings, since JavaScript would round long ones."""
    number = {name: k for k, name in enumerate(network.layers)}
    units = [
        {
            "name": shown(unit.name),
            "meaning": meaning
            if len(meaning := formula_of(unit, options.bipolar)) <= _LONGEST_MEANING
            else f"{meaning[:_LONGEST_MEANING]}…",
            "sources": [number[source] for source in unit.weights],
            "weights": list(map(str, unit.weights.values())),
            "threshold": str(unit.threshold),
            "shown": numbers_of(unit, options.show, options.bipolar),
        }
        for unit in network.units
    ]
    return {
        "inputs": list(map(shown, network.inputs)),
        "registers": [{"name": shown(name), "next": number[s], "initial": bit} for name, s, bit in network.registers],
        "timing": network.timing and network.timing._asdict(),
        "units": units,
        "outputs": [{"name": shown(name), "source": number[source]} for name, source in network.outputs],
        "show": options.show,
        "bipolar": options.bipolar,
    }

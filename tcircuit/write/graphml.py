"""`Network.graph` as GraphML, for networkx, Gephi, yEd and Cytoscape."""

import json
import re
from io import BytesIO

import networkx as nx

from tcircuit.model.names import Namespace, note_renamed
from tcircuit.model.network import Network
from tcircuit.write import WriteOptions

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graphml(network: Network, options: WriteOptions, notes: list[str]) -> bytes:
    namespace = Namespace(lambda name: _NOT_XML.sub("_", name), network.layers)
    ids = {name: namespace.claim(name) for name in network.layers}
    note_renamed(ids, ids.values(), notes)
    graph = nx.relabel_nodes(network.graph, ids)
    graph.graph["outputs"] = {name: ids[source] for name, source in network.outputs}
    graph.graph.update({key: json.dumps(mapping) for key, mapping in graph.graph.items()})
    file = BytesIO()
    nx.write_graphml_xml(graph, file, named_key_ids=True)
    return file.getvalue()

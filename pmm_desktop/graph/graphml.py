"""Write today's graph as GraphML."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pmm_desktop.credentials.mask import Encoded, Mask
from pmm_desktop.graph.model import Graph
from pmm_desktop.history.presence import NOW, holds

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FIELDS = {"node": ("label", "type", "kind", "date", "path", "name"), "edge": ("label", "type", "section", "weight")}


def graphml(graph: Graph, mask: Mask) -> Encoded:
    """Return today's nodes and edges as GraphML, with credentials masked.

    GraphML ids allow no slash or space, so nodes get the ids n0, n1, and so on. A node's real id is in its `name`.
    """
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for owner in _FIELDS:
        for field in _FIELDS[owner]:
            kind = "double" if field == "weight" else "string"
            SubElement(root, "key", {"id": f"{owner}-{field}", "for": owner, "attr.name": field, "attr.type": kind})
    body = SubElement(root, "graph", edgedefault="directed")

    def add(owner: str, fields: dict[str, object], **attributes: str) -> None:
        element = SubElement(body, owner, attributes)
        for field in _FIELDS[owner]:
            if value := fields[field]:
                SubElement(element, "data", key=f"{owner}-{field}").text = str(value)

    present_nodes = [_fields_of("node", node) for node in graph.nodes.values() if holds(node.presence, NOW)]
    present = (edge for edge in graph.edges if holds(edge.presence, NOW))
    present_edges = [(edge.source, edge.target, _fields_of("edge", edge)) for edge in present]
    names, nodes, edges = mask.within((list(graph.nodes), present_nodes, present_edges))
    ids = {name: f"n{number}" for number, name in enumerate(names)}
    for fields in nodes:
        add("node", fields, id=ids[str(fields["name"])])
    for source, target, fields in edges:
        add("edge", fields, source=ids[source], target=ids[target])
    indent(root)
    text = f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'
    return Encoded(_NOT_XML.sub("\ufffd", text).encode())


def _fields_of(owner: str, thing: object) -> dict[str, object]:
    return {field: getattr(thing, "id" if field == "name" else field) for field in _FIELDS[owner]}

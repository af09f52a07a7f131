"""The graph as it is now, as GraphML."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pmm_desktop.graph.model import Graph
from pmm_desktop.history.presence import NOW, holds

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FIELDS = {"node": ("label", "type", "kind", "date", "path", "name"), "edge": ("label", "type", "section", "weight")}
#: The fields that the graph has under another name.
_ATTRIBUTES = {"name": "id"}


def graphml(graph: Graph, *, numbered: bool) -> bytes:
    """A node's `name` is its id in the graph. Unless it is `numbered`, that is its id in the file too.

    The schema wants an xs:NMTOKEN there, which has no slash or space. An escaped name would be one, but a credential
    in it would no longer be recognised and masked.
    """
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for owner, fields in _FIELDS.items():
        for field in fields:
            kind = "double" if field == "weight" else "string"
            SubElement(root, "key", {"id": f"{owner}-{field}", "for": owner, "attr.name": field, "attr.type": kind})
    body = SubElement(root, "graph", edgedefault="directed")

    def add(owner: str, thing: object, **attributes: str) -> None:
        element = SubElement(body, owner, attributes)
        for field in _FIELDS[owner]:
            if value := getattr(thing, _ATTRIBUTES.get(field, field)):
                SubElement(element, "data", key=f"{owner}-{field}").text = str(value)

    ids = {name: f"n{number}" if numbered else name for number, name in enumerate(graph.nodes)}
    for node in graph.nodes.values():
        if holds(node.presence, NOW):
            add("node", node, id=ids[node.id])
    for edge in graph.edges:
        if holds(edge.presence, NOW):
            add("edge", edge, source=ids[edge.source], target=ids[edge.target])
    indent(root)
    return _NOT_XML.sub("\ufffd", f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n').encode()

"""RDF resources, and writing them as Turtle, RDF/XML or JSON-LD."""

import json
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from json.encoder import encode_basestring
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from affkg.errors import InputError
from affkg.kg.export.text import lexical, xml_safe

if TYPE_CHECKING:
    import rdflib

BASE = "urn:affkg:graph#"
"""The namespace of individuals, whose prefix is `kb`."""
PREFIXES = {
    "affkg": "urn:affkg:terms#",
    "dul": "http://www.ontologydesignpatterns.org/ont/dul/DUL.owl#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "soma": "http://www.ease-crc.org/ont/SOMA.owl#",
    "time": "http://www.w3.org/2006/time#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
CACHE_SIZE = 2**16
"""How many names are cached, as a video's nodes are each named many times."""
_NOT_IN_IRI = re.compile(r'[\x00-\x20\x7f<>"{}|\\^`\ufffe\uffff]')
_TYPES = {bool: "xsd:boolean", int: "xsd:integer", float: "xsd:double"}


class Term(str):
    """A prefixed name."""


class Iri(str):
    """A whole IRI."""


class Typed(NamedTuple):
    """A literal of another type than a Python value's usual one."""

    text: str
    type: str


Value = Term | Iri | Typed | str | int | float | bool
Facts = list[tuple[str, Value]]
"""Predicates as prefixed names, each with an object."""
Resource = tuple[Term | Iri, Facts]
"""A subject with its facts."""


def iri(text: str) -> Iri:
    """Return a user's IRI. JSON-LD would expand a prefix of ours in it, so every syntax does."""
    prefix, _, rest = text.partition(":")
    whole = PREFIXES[prefix] + rest if prefix in PREFIXES and not rest.startswith("//") else text
    return Iri(_NOT_IN_IRI.sub(lambda found: quote(found[0]), whole))


def prefixes(base: str) -> dict[str, str]:
    """Return the namespaces, with `base` for individuals. Raises `InputError` if it cannot be one."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9+.-]*:.*[#/]", base) or iri(base) != base:
        raise InputError(
            f"--base cannot be {base!r}. Give an IRI that ends in # or /, as in http://lab.example/kb#"
        )
    return PREFIXES | {"kb": base}


@lru_cache(CACHE_SIZE)
def individual(id_: str) -> Term:
    """Return the name of the node with this id, such as `kb:Entity_VIDEO_toy` or `kb:Spatial_DIGEST`."""
    video, _, name = id_.partition("/")
    if ":" in video:
        kind, _, name = id_.partition(":")
        return Term(f"kb:{kind.capitalize()}_{local_name(name)}")
    return Term(f"kb:Entity_{video}_{local_name(name)}" if name else f"kb:Video_{video}")


def local_name(text: str) -> str:
    """Percent-encode all that a prefixed name in Turtle cannot hold anywhere."""
    return quote(text, safe="").replace(".", "%2E").replace("~", "%7E")


def is_a(*classes: str) -> Facts:
    """Return the facts that a subject is of these classes, given as prefixed names."""
    return [("rdf:type", Term(name)) for name in classes]


def write_turtle(resources: Iterable[Resource], namespaces: dict[str, str], path: Path) -> None:
    """Write Turtle a resource at a time, in constant memory. rdflib would hold the whole graph."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in namespaces.items())
        for subject, facts in resources:
            lines = (f"{'a' if name == 'rdf:type' else name} {_in_turtle(value)}" for name, value in facts)
            file.write(f"\n{_in_turtle(subject)} " + " ;\n    ".join(lines) + " .\n")


def write_rdf_xml(resources: Iterable[Resource], namespaces: dict[str, str], path: Path) -> None:
    """Write RDF/XML with rdflib."""
    with path.open("wb") as file:
        _to_rdflib(resources, namespaces, xml_safe).serialize(file, "xml")


def write_json_ld(resources: Iterable[Resource], namespaces: dict[str, str], path: Path) -> None:
    """Write JSON-LD with rdflib: the context first, and then the resources in order of name."""
    from rdflib.plugins.serializers.jsonld import from_rdf

    document = from_rdf(_to_rdflib(resources, namespaces), namespaces)  # type: ignore[no-untyped-call]
    del document["@context"]
    graph = sorted(document.get("@graph", [document]), key=itemgetter("@id"))
    path.write_text(json.dumps({"@context": namespaces, "@graph": graph}, ensure_ascii=False), "utf-8")


def _in_turtle(value: Value) -> str:
    if type(value) is Term:
        return value
    if isinstance(value, str):
        return f"<{value}>" if type(value) is Iri else encode_basestring(value)  # JSON's strings are Turtle's
    text, datatype = _typed(value)
    return f'"{text}"^^{datatype}'


def _to_rdflib(
    resources: Iterable[Resource], namespaces: dict[str, str], escape: Callable[[str], str] = str
) -> rdflib.Graph:
    """Return the resources as rdflib's graph. `escape` is applied to plain text."""
    import rdflib

    @cache
    def expand(name: str) -> rdflib.URIRef:
        prefix, _, local = name.partition(":")
        return rdflib.URIRef(namespaces[prefix] + local)

    def convert(value: Value) -> rdflib.URIRef | rdflib.Literal:
        if isinstance(value, Term | Iri):
            return expand(value) if isinstance(value, Term) else rdflib.URIRef(value)
        if isinstance(value, str):
            return rdflib.Literal(escape(value))
        text, datatype = _typed(value)
        return rdflib.Literal(text, datatype=expand(datatype), normalize=False)

    graph = rdflib.Graph("SimpleMemory", bind_namespaces="none")  # this store keeps the resources' order
    for prefix, namespace in namespaces.items():
        graph.bind(prefix, namespace)
    for subject, facts in resources:
        for name, value in facts:
            graph.add((convert(subject), expand(name), convert(value)))
    return graph


def _typed(value: Typed | int | float | bool) -> tuple[str, str]:
    return value if isinstance(value, Typed) else (lexical(value), _TYPES[type(value)])

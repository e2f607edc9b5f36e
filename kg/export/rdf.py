"""Turtle, RDF/XML and JSON-LD, written a resource at a time: rdflib would hold the whole graph in memory."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from json.encoder import encode_basestring
from typing import NamedTuple
from urllib.parse import quote

from affkg.errors import InputError
from affkg.kg.export.text import lexical, xml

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
_NOT_IN_IRI = re.compile(r'[\x00-\x20\x7f<>"{}|\\^`\ufffe\uffff]')
_TYPES = {bool: "xsd:boolean", int: "xsd:integer", float: "xsd:double"}
_quoted = json.JSONEncoder(ensure_ascii=False).encode


class Term(str):
    """A prefixed name."""


class Iri(str):
    """A whole IRI."""


class Typed(NamedTuple):
    """A literal of another type than a Python value's usual one."""

    text: str
    type: str


Value = Term | Iri | Typed | str | int | float | bool
Resource = tuple[Term | Iri, list[tuple[str, Value]]]
"""A subject, with its predicates as prefixed names and their objects."""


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


def turtle(resources: Iterable[Resource], namespaces: dict[str, str]) -> Iterator[str]:
    """Yield the text of a Turtle file."""
    yield from (f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in namespaces.items())
    for subject, facts in resources:
        lines = [
            f"{'a' if name == 'rdf:type' else name} {value if type(value) is Term else _in_turtle(value)}"
            for name, value in facts
        ]
        yield (
            f"\n{subject if type(subject) is Term else _in_turtle(subject)} "
            + " ;\n    ".join(lines)
            + " .\n"
        )


def _in_turtle(value: Value) -> str:
    """Spell any value but a `Term`."""
    if isinstance(value, str):
        return f"<{value}>" if type(value) is Iri else encode_basestring(value)  # JSON's strings are Turtle's
    text, datatype = _typed(value)
    return f'"{text}"^^{datatype}'


def rdf_xml(resources: Iterable[Resource], namespaces: dict[str, str]) -> Iterator[str]:
    """Yield the text of an RDF/XML file."""
    escaped = {prefix: xml(namespace) for prefix, namespace in namespaces.items()}

    def whole(term: str) -> str:
        prefix, _, name = term.partition(":")
        return xml(term) if type(term) is Iri else escaped[prefix] + name

    def element(name: str, value: Value) -> str:
        if isinstance(value, Term | Iri):
            return f'    <{name} rdf:resource="{whole(value)}"/>\n'
        if isinstance(value, str):
            return f"    <{name}>{xml(value)}</{name}>\n"
        text, datatype = _typed(value)
        return f'    <{name} rdf:datatype="{whole(datatype)}">{text}</{name}>\n'

    yield '<?xml version="1.0" encoding="utf-8"?>\n<rdf:RDF'
    yield "".join(f'\n    xmlns:{prefix}="{namespace}"' for prefix, namespace in escaped.items()) + ">\n"
    for subject, facts in resources:
        body = "".join(element(*fact) for fact in facts)
        yield f'  <rdf:Description rdf:about="{whole(subject)}">\n{body}  </rdf:Description>\n'
    yield "</rdf:RDF>\n"


def json_ld(resources: Iterable[Resource], namespaces: dict[str, str]) -> Iterator[str]:
    """Yield the text of a JSON-LD file that holds its own context."""

    def spelt(value: Value) -> object:
        if isinstance(value, str):
            return {"@id": value} if isinstance(value, Term | Iri) else value
        return dict(zip(("@value", "@type"), _typed(value), strict=True))

    yield f'{{"@context": {_quoted(namespaces)},\n"@graph": ['
    for place, (subject, facts) in enumerate(resources):
        values = defaultdict(list)
        for name, value in facts:
            values["@type" if name == "rdf:type" else name].append(
                value if name == "rdf:type" else spelt(value)
            )
        own = {name: found[0] if len(found) == 1 else found for name, found in values.items()}
        yield f"{',' if place else ''}\n{_quoted({'@id': subject} | own)}"
    yield "\n]}\n"


def _typed(value: Typed | int | float | bool) -> tuple[str, str]:
    return value if isinstance(value, Typed) else (lexical(value), _TYPES[type(value)])

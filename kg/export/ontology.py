"""The graph as RDF resources: each node under affkg's own terms, and what it is in SOMA, DUL and OWL-Time."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import quote

from affkg.kg import ids
from affkg.kg.export import terms
from affkg.kg.export.intervals import interval_name, intervals
from affkg.kg.export.rdf import Facts, Iri, Resource, Term, Typed, iri, is_a
from affkg.kg.export.selection import Node, Relationship, Selection
from affkg.kg.export.text import lexical, scalar

_NOT_LITERALS = {"Video": ("times", "started"), "Shape": ("embedding",), "Cluster": ("centre",)}
"""Long lists of numbers, and the date, which is written with its type."""
_WORD = re.compile(r"[A-Za-z]\w*", re.ASCII)
_CACHE_SIZE = 2**16
"""How many names are cached, as a video's nodes are each named many times."""


def resources(selection: Selection, base: str) -> Iterator[Resource]:
    """Yield the selection's individuals, and then the declarations of affkg's terms that they use."""
    yield Iri(base.rstrip("#")), is_a("owl:Ontology")
    declared: dict[str, str] = {}
    for subject, facts in _individuals(selection):
        for name, value in facts:
            if name not in declared:
                declared[name] = "owl:ObjectProperty" if isinstance(value, Term) else "owl:DatatypeProperty"
        yield subject, facts
    for name, kind in sorted(declared.items()):
        if name.startswith("affkg:"):
            yield Term(name), is_a(kind)
    yield Term("affkg:Claim"), is_a("owl:Class")
    for label, parent in terms.CLASSES.items():
        yield Term(f"affkg:{label}"), [*is_a("owl:Class"), ("rdfs:subClassOf", Term(parent))]


@lru_cache(_CACHE_SIZE)
def individual(id_: str) -> Term:
    """Return the name of the node with this id, such as `kb:Entity_VIDEO_toy` or `kb:Spatial_DIGEST`."""
    video, _, name = id_.partition("/")
    if ":" in video:
        kind, _, name = id_.partition(":")
        return Term(f"kb:{kind.capitalize()}_{_local(name)}")
    return Term(f"kb:Entity_{video}_{_local(name)}" if name else f"kb:Video_{video}")


def _individuals(selection: Selection) -> Iterator[Resource]:
    types: set[tuple[str, str]] = set()
    for video, *nodes in selection.by_video():
        states = [node for node in nodes if node.label == "SpatialRelation"]
        types.update((state.properties["calculus"], state.properties["relation"]) for state in states)
        facts: Facts = [("dul:includesEvent", individual(state.id)) for state in states]
        if started := video.properties.get("started"):
            facts.append(("affkg:started", Typed(started, "xsd:dateTime")))
        yield from _node(video, facts)
        for node in nodes:
            if node.label == "Entity":
                yield from _entity(node)
            elif node.label == "Graphlet":
                yield from _node(node, [])
        for state in states:
            yield from _state(state)
        yield from intervals(video, states)
    for calculus, relation in sorted(types):
        kind = terms.STATES.get((calculus, relation), "soma:StateType")
        yield _state_type(calculus, relation), [*is_a(kind), ("rdfs:label", relation)]
    for node in selection.shared_nodes():
        roles = _roles(node.id)
        yield from _node(node, [(f"soma:defines{part}", role) for part, role, _ in roles])
        yield from ((role, is_a(kind)) for _, role, kind in roles)


def _node(node: Node, extra_facts: Facts) -> Iterator[Resource]:
    """Describe a node's properties and links. A link with properties becomes an `affkg:Claim`."""
    facts = is_a("owl:NamedIndividual", f"affkg:{node.label}", terms.CLASSES[node.label])
    if "name" in node.properties:
        facts += [(name, scalar(node.properties["name"])) for name in ("rdfs:label", "soma:hasNameString")]
    facts += _literals(node.properties, excluded=_NOT_LITERALS.get(node.label, ()))
    reified: list[Resource] = []
    for link in node.links:
        if not (predicate := _predicate(link.type)):
            continue
        target = individual(link.target)
        if link.properties:
            claim_facts = [*is_a("owl:NamedIndividual", "affkg:Claim"), ("affkg:target", target)]
            claim_facts += _literals(link.properties, excluded=("evidence",))
            claim_facts += [
                ("affkg:evidence", individual(state)) for state in link.properties.get("evidence", [])
            ]
            target = _claim(node, link)
            reified.append((target, claim_facts))
        elif link.type in terms.LINKS:
            facts.append((terms.LINKS[link.type], target))
        facts.append((predicate, target))
    yield individual(node.id), facts + extra_facts
    yield from reified


def _entity(node: Node) -> Iterator[Resource]:
    name, properties = individual(node.id), node.properties
    facts = is_a(terms.KINDS[properties["kind"]]) if properties["kind"] in terms.KINDS else []
    if "iri" in properties:
        facts.append(("owl:sameAs", iri(str(properties["iri"]))))
    others: list[Resource] = []
    denied = {link.target for link in node.links if link.type == "DOES_NOT_AFFORD"}
    for link in node.links:
        if link.type != "AFFORDS" or link.target in denied:
            continue
        claim, affordance = _claim(node, link), link.target.partition(":")[2]
        if affordance in terms.ROLES:
            facts.append(("dul:hasRole", claim))
            claim_facts = [*is_a(terms.ROLES[affordance]), ("dul:isDefinedIn", individual(link.target))]
        else:
            facts.append(("soma:hasDisposition", claim))
            kind = terms.DISPOSITIONS.get(affordance, terms.OTHER_DISPOSITION).type
            claim_facts = is_a(*sorted({kind, terms.OTHER_DISPOSITION.type}))
            claim_facts += [("dul:isDescribedBy", individual(link.target))]
            claim_facts += [(f"soma:affords{part}", role) for part, role, _ in _roles(link.target)]
        others.append((claim, claim_facts))
    if "size" in properties:
        form, box = (Term(name.replace("Entity", kind, 1)) for kind in ("Form", "Box"))
        facts.append(("soma:hasShape", form))
        sides = zip(
            ("soma:hasLength", "soma:hasWidth", "soma:hasHeight"),
            map(_float, properties["size"]),
            strict=True,
        )
        others += [
            (form, [*is_a("soma:Shape"), ("dul:hasRegion", box)]),
            (box, [*is_a("soma:BoxShape"), *sides]),
        ]
    yield from _node(node, facts)
    yield from others


def _state(state: Node) -> Iterator[Resource]:
    """Describe a spatial relation."""
    properties, target = state.properties, state.target("HAS_OBJECT")
    facts: Facts = [("affkg:subject", individual(state.owner))]
    facts += [("dul:hasParticipant", individual(end)) for end in (state.owner, target) if end]
    facts += [("dul:isClassifiedBy", _state_type(properties["calculus"], properties["relation"]))]
    facts += [("dul:hasTimeInterval", interval_name(state.id))]
    facts += [(terms.ALLEN[relation][0], individual(other)) for relation, other in state.temporal]
    return _node(state, facts)


def _roles(affordance: str) -> list[tuple[str, Term, str]]:
    name = affordance.removeprefix("affordance:")
    _, bearer, trigger = terms.DISPOSITIONS.get(name, terms.OTHER_DISPOSITION)
    parts = {"Bearer": bearer, "Trigger": trigger}
    return [(part, Term(f"kb:{part}_{name}"), kind) for part, kind in parts.items() if kind]


def _literals(properties: dict[str, object], excluded: tuple[str, ...]) -> Facts:
    return [
        (name, scalar(value))
        for key, value in properties.items()
        if key not in excluded and (name := _property_name(key))
    ]


@lru_cache(_CACHE_SIZE)
def _property_name(word: str) -> str | None:
    """Return affkg's term for a property's key, or None if the key cannot be part of a name."""
    return f"affkg:{word}" if _WORD.fullmatch(word) else None


@lru_cache
def _predicate(link_type: str) -> str | None:
    if link_type == "SUBJECT_OF" or not _WORD.fullmatch(link_type):
        return None
    first, *rest = link_type.lower().split("_")
    return f"affkg:{first}{''.join(map(str.capitalize, rest))}"


def _float(value: float) -> Typed:
    return Typed(lexical(value), "xsd:float")


def _claim(node: Node, link: Relationship) -> Term:
    return Term(f"kb:Claim_{ids.digest(node.id, link.type, link.target, link.properties.get('source'))}")


@lru_cache
def _state_type(calculus: str, relation: str) -> Term:
    return Term(f"kb:State_{_local(calculus).replace('_', '%5F')}_{_local(relation)}")


def _local(text: str) -> str:
    """Percent-encode all that a prefixed name in Turtle cannot hold anywhere."""
    return quote(text, safe="").replace(".", "%2E").replace("~", "%7E")

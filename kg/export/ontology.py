"""The graph as RDF resources: each node under affkg's own terms, and what it is in SOMA, DUL and OWL-Time."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from affkg.kg import ids
from affkg.kg.export import terms
from affkg.kg.export.actions import action
from affkg.kg.export.intervals import interval_name, intervals
from affkg.kg.export.places import localization, waypoints
from affkg.kg.export.rdf import (
    CACHE_SIZE,
    Facts,
    Iri,
    Resource,
    Term,
    Typed,
    individual,
    iri,
    is_a,
    local_name,
)
from affkg.kg.export.selection import Node, Relationship, Selection
from affkg.kg.export.steps import read_episodes, read_steps
from affkg.kg.export.text import lexical, scalar
from affkg.legend import shown_name

_NOT_LITERALS = {
    "Video": ("times", "started"),
    "Shape": ("embedding",),
    "Cluster": ("centre",),
    "Path": ("frames", "points", "rotation_frames", "quaternions"),
}
"""Long lists of numbers, and the date, which is written with its type."""
_WORD = re.compile(r"[A-Za-z]\w*", re.ASCII)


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


def _individuals(selection: Selection) -> Iterator[Resource]:
    types: set[tuple[str, str]] = set()
    for video, *nodes in selection.by_video():
        states = [node for node in nodes if node.label == "SpatialRelation"]
        types.update((state.properties["calculus"], state.properties["relation"]) for state in states)
        facts: Facts = [("dul:includesEvent", individual(state.id)) for state in states]
        if started := video.properties.get("started"):
            facts.append(("affkg:started", Typed(started, "xsd:dateTime")))
        yield from _node(video, facts)
        entities = {node.id: node for node in nodes if node.label == "Entity"}
        for node in nodes:
            if node.label == "Entity":
                yield from _entity(node, video)
            elif node.label == "Path":
                yield from _node(node, *waypoints(node, video))
            elif node.label in ("Graphlet", "Grip", "Correction"):
                yield from _node(node, [])
        steps = read_steps(nodes, read_episodes(states))
        for step in steps:
            yield from _node(step.node, *action(step, entities))
        for state in states:
            yield from _state(state)
        yield from intervals(video, [*states, *(step.node for step in steps)])
    for calculus, relation in sorted(types):
        kind = terms.STATES.get((calculus, relation), "soma:StateType")
        yield _state_type(calculus, relation), [*is_a(kind), ("rdfs:label", relation)]
    for node in selection.shared_nodes():
        roles = _roles(node.id)
        yield from _node(node, [(f"soma:defines{part}", role) for part, role, _ in roles])
        yield from ((role, is_a(kind)) for _, role, kind in roles)


def _node(node: Node, extra_facts: Facts, others: Sequence[Resource] = ()) -> Iterator[Resource]:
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
    yield from others


def _entity(node: Node, video: Node) -> Iterator[Resource]:
    name, properties = individual(node.id), node.properties
    facts, others = localization(node, video)
    if properties["kind"] in terms.KINDS:
        facts += is_a(terms.KINDS[properties["kind"]])
    elif (category := properties.get("category")) and (
        word := shown_name(properties["name"], category)
    ) in terms.CATEGORIES:
        facts += is_a(terms.CATEGORIES[word])
    if "iri" in properties:
        facts.append(("owl:sameAs", iri(str(properties["iri"]))))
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
    return _node(node, facts, others)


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


@lru_cache(CACHE_SIZE)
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
    return Term(f"kb:State_{local_name(calculus).replace('_', '%5F')}_{local_name(relation)}")

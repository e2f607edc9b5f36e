"""The graph as RDF resources: each node under affkg's own terms, and what it is in SOMA, DUL and OWL-Time."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import quote

from affkg.kg import ids
from affkg.kg.export import terms
from affkg.kg.export.rdf import Iri, Resource, Term, Typed, Value, iri
from affkg.kg.export.selection import Link, Node, Selection
from affkg.kg.export.text import lexical, plain

Facts = list[tuple[str, Value]]
_WORD = re.compile(r"[A-Za-z]\w*", re.ASCII)
_REMEMBERED = 2**16
"""How many names are kept, as a video's nodes are each named many times."""


def resources(selection: Selection, base: str) -> Iterator[Resource]:
    """Yield the selection's individuals, and then the declarations of affkg's terms that they use."""
    yield Iri(base.rstrip("#")), _is("owl:Ontology")
    declared: dict[str, str] = {}
    for subject, facts in _individuals(selection):
        for name, value in facts:
            if name not in declared:
                declared[name] = "owl:ObjectProperty" if isinstance(value, Term) else "owl:DatatypeProperty"
        yield subject, facts
    for name, kind in sorted(declared.items()):
        if name.startswith("affkg:"):
            yield Term(name), _is(kind)
    yield Term("affkg:Claim"), _is("owl:Class")
    for label, parent in terms.CLASSES.items():
        yield Term(f"affkg:{label}"), [*_is("owl:Class"), ("rdfs:subClassOf", Term(parent))]


@lru_cache(_REMEMBERED)
def individual(id_: str) -> Term:
    """Return the name of the node with this id, such as `kb:Entity_VIDEO_toy` or `kb:Spatial_DIGEST`."""
    video, _, name = id_.partition("/")
    if ":" in video:
        kind, _, name = id_.partition(":")
        return Term(f"kb:{kind.capitalize()}_{_local(name)}")
    return Term(f"kb:Entity_{video}_{_local(name)}" if name else f"kb:Video_{video}")


def _individuals(selection: Selection) -> Iterator[Resource]:
    types: set[tuple[str, str]] = set()
    for video, *own in selection.each():
        states = [node for node in own if node.label == "SpatialRelation"]
        types.update((state.properties["calculus"], state.properties["relation"]) for state in states)
        yield from _node(video, [("dul:includesEvent", individual(state.id)) for state in states])
        for node in own:
            if node.label == "Entity":
                yield from _entity(node)
            elif node.label == "Graphlet":
                yield from _node(node, [])
        yield from _states(video, states)
    for calculus, relation in sorted(types):
        kind = terms.STATES.get((calculus, relation), "soma:StateType")
        yield _state_type(calculus, relation), [*_is(kind), ("rdfs:label", relation)]
    for node in selection.shared():
        roles = _roles(node.id)
        yield from _node(node, [(f"soma:defines{part}", role) for part, role, _ in roles])
        yield from ((role, _is(kind)) for _, role, kind in roles)


def _node(node: Node, more: Facts) -> Iterator[Resource]:
    """Say what Cypher says of a node. A link with properties becomes an individual with a `target`."""
    facts = _is("owl:NamedIndividual", f"affkg:{node.label}", terms.CLASSES[node.label])
    if "name" in node.properties:
        facts += [(name, plain(node.properties["name"])) for name in ("rdfs:label", "soma:hasNameString")]
    facts += _literals(node.properties, but=("embedding", "centre"))
    reified: list[Resource] = []
    for link in node.links:
        if not (predicate := _predicate(link.type)):
            continue
        target = individual(link.target)
        if link.properties:
            own = [*_is("owl:NamedIndividual", "affkg:Claim"), ("affkg:target", target)]
            own += _literals(link.properties, but=("evidence",))
            own += [("affkg:evidence", individual(one)) for one in link.properties.get("evidence", [])]
            target = _claim(node, link)
            reified.append((target, own))
        elif link.type in terms.LINKS:
            facts.append((terms.LINKS[link.type], target))
        facts.append((predicate, target))
    yield individual(node.id), facts + more
    yield from reified


def _entity(node: Node) -> Iterator[Resource]:
    name, properties = individual(node.id), node.properties
    facts = _is(terms.KINDS[properties["kind"]]) if properties["kind"] in terms.KINDS else []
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
            own = [*_is(terms.ROLES[affordance]), ("dul:isDefinedIn", individual(link.target))]
        else:
            facts.append(("soma:hasDisposition", claim))
            kind = terms.DISPOSITIONS.get(affordance, terms.OTHER_DISPOSITION).type
            own = _is(*sorted({kind, terms.OTHER_DISPOSITION.type}))
            own += [("dul:isDescribedBy", individual(link.target))]
            own += [(f"soma:affords{part}", role) for part, role, _ in _roles(link.target)]
        others.append((claim, own))
    if "size" in properties:
        form, box = (Term(name.replace("Entity", kind, 1)) for kind in ("Form", "Box"))
        facts.append(("soma:hasShape", form))
        sides = zip(
            ("soma:hasLength", "soma:hasWidth", "soma:hasHeight"),
            map(_float, properties["size"]),
            strict=True,
        )
        others += [
            (form, [*_is("soma:Shape"), ("dul:hasRegion", box)]),
            (box, [*_is("soma:BoxShape"), *sides]),
        ]
    yield from _node(node, facts)
    yield from others


def _states(video: Node, states: list[Node]) -> Iterator[Resource]:
    """An interval lasts to the end of its last frame, so that none is empty and Allen's relations hold."""
    fps, clock = video.properties["fps"], Term(f"kb:Clock_{video.id}")
    frames = set()
    for state in states:
        properties, target = state.properties, state.target("HAS_OBJECT")
        facts: Facts = [("affkg:subject", individual(state.owner))]
        facts += [("dul:hasParticipant", individual(end)) for end in (state.owner, target) if end]
        facts += [("dul:isClassifiedBy", _state_type(properties["calculus"], properties["relation"]))]
        facts += [("dul:hasTimeInterval", _interval(state.id))]
        facts += [(terms.ALLEN[relation][0], individual(other)) for relation, other in state.later]
        yield from _node(state, facts)
        start, stop = properties["start_frame"], properties["end_frame"] + 1
        frames |= {start, stop}
        facts = _is("dul:TimeInterval", "time:ProperInterval")
        facts += [("soma:hasIntervalBegin", _float(start / fps)), ("soma:hasIntervalEnd", _float(stop / fps))]
        facts += [("time:hasBeginning", Term(f"kb:Instant_{video.id}_{start}"))]
        facts += [("time:hasEnd", Term(f"kb:Instant_{video.id}_{stop}"))]
        facts += [(terms.ALLEN[relation][1], _interval(other)) for relation, other in state.later]
        yield _interval(state.id), facts
    yield clock, [*_is("time:TRS"), ("rdfs:label", "seconds since the video's first frame")]
    for frame in sorted(frames):
        position, seconds = (
            Term(f"kb:Position_{video.id}_{frame}"),
            Typed(f"{frame / fps:.9f}", "xsd:decimal"),
        )
        yield (
            Term(f"kb:Instant_{video.id}_{frame}"),
            [*_is("time:Instant"), ("time:inTimePosition", position)],
        )
        yield position, [*_is("time:TimePosition"), ("time:hasTRS", clock), ("time:numericPosition", seconds)]


def _roles(affordance: str) -> list[tuple[str, Term, str]]:
    name = affordance.removeprefix("affordance:")
    _, bearer, trigger = terms.DISPOSITIONS.get(name, terms.OTHER_DISPOSITION)
    parts = {"Bearer": bearer, "Trigger": trigger}
    return [(part, Term(f"kb:{part}_{name}"), kind) for part, kind in parts.items() if kind]


def _literals(properties: dict[str, object], but: tuple[str, ...]) -> Facts:
    return [
        (name, plain(value)) for key, value in properties.items() if key not in but and (name := _own(key))
    ]


@lru_cache(_REMEMBERED)
def _own(word: str) -> str | None:
    """Return affkg's term for a word, if it can have one."""
    return f"affkg:{word}" if _WORD.fullmatch(word) else None


@lru_cache
def _predicate(link_type: str) -> str | None:
    if link_type == "SUBJECT_OF" or not _WORD.fullmatch(link_type):
        return None
    first, *rest = link_type.lower().split("_")
    return f"affkg:{first}{''.join(map(str.capitalize, rest))}"


def _is(*classes: str) -> Facts:
    return [("rdf:type", Term(name)) for name in classes]


def _float(value: float) -> Typed:
    return Typed(lexical(value), "xsd:float")


def _claim(node: Node, link: Link) -> Term:
    return Term(f"kb:Claim_{ids.digest(node.id, link.type, link.target, link.properties.get('source'))}")


@lru_cache(_REMEMBERED)
def _interval(state: str) -> Term:
    return Term(f"kb:Interval_{state.partition(':')[2]}")


@lru_cache
def _state_type(calculus: str, relation: str) -> Term:
    return Term(f"kb:State_{_local(calculus).replace('_', '%5F')}_{_local(relation)}")


def _local(text: str) -> str:
    """Percent-encode all that a prefixed name in Turtle cannot hold anywhere."""
    return quote(text, safe="").replace(".", "%2E").replace("~", "%7E")

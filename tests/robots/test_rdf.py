from datetime import UTC, datetime, timedelta
from itertools import chain

import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import OWL, RDF, RDFS, URIRef
from rdflib.compare import isomorphic

from affkg.errors import InputError
from affkg.kg.export import terms
from affkg.kg.export.job import export
from affkg.kg.export.rdf import (
    BASE,
    PREFIXES,
    individual,
    prefixes,
    write_json_ld,
    write_rdf_xml,
    write_turtle,
)
from affkg.kg.store.names import annotate
from affkg.kg.store.videos import remove, store
from tests.conftest import SHARED_DATA
from tests.kg.activities import PUT_IN, activity, chores
from tests.robots.conftest import IRI, ODD
from tests.robots.test_export import PAUSED

SAME_QUESTIONS = {
    "what can contain": (
        """SELECT ?name ?id ?source ?confidence { ?object soma:hasDisposition ?d;
           soma:hasNameString ?name; affkg:id ?id.
           ?d a soma:Containment; affkg:source ?source; affkg:confidence ?confidence }""",
        "MATCH (e)-[a:AFFORDS]->({name: 'can-contain'}) RETURN e.name, e.id, a.source, a.confidence",
    ),
    "what can be supported, unless the user says no": (
        "SELECT ?id { ?object dul:hasRole [a soma:DepositedObject]; affkg:id ?id }",
        "MATCH (e)-[:AFFORDS]->(a {name: 'supportable'}) WHERE NOT (e)-[:DOES_NOT_AFFORD]->(a) RETURN e.id",
    ),
    "evidence": (
        """SELECT ?name ?what ?video ?begin { ?object affkg:affords ?claim. ?object rdfs:label ?name.
           ?claim affkg:target/rdfs:label ?what; affkg:evidence ?state.
           ?state affkg:start_s ?begin. ?v dul:includesEvent ?state.
           FILTER EXISTS { ?v a soma:Episode } ?v rdfs:label ?video }""",
        """MATCH (v:Video)-->(e)-[a:AFFORDS]->(what), (s:SpatialRelation) WHERE s.id IN a.evidence
           RETURN e.name, what.name, v.name, s.start_s""",
    ),
    "what was on what": (
        """SELECT ?below ?above ?end { ?type a soma:SupportState. ?state dul:isClassifiedBy ?type;
           affkg:subject/rdfs:label ?below; affkg:hasObject/rdfs:label ?above; affkg:end_s ?end }""",
        "MATCH (a)-[:SUBJECT_OF]->(s {relation: 'Sup'})-[:HAS_OBJECT]->(b) RETURN a.name, b.name, s.end_s",
    ),
    "where each step took a thing": (
        """SELECT ?video ?index ?thing ?place ?begin { ?task a soma:Placing. ?step dul:executesTask ?task;
           affkg:index ?index; affkg:start_s ?begin; ^dul:includesAction/rdfs:label ?video.
           ?task dul:isTaskOf ?moved, ?goal. ?moved a soma:MovedObject; dul:classifies/rdfs:label ?thing.
           ?goal a soma:Destination; dul:classifies/rdfs:label ?place }""",
        """MATCH (v:Video)-->(s:Step)-[:ACTS_ON]->(thing), (s)-[:TARGET]->(place)
           WHERE s.verb IN ['place', 'put-in'] RETURN v.name, s.index, thing.name, place.name, s.start_s""",
    ),
    "what each step needed and ended": (
        """SELECT ?id ?ended { ?step dul:hasPrecondition ?state; soma:terminates ?state; affkg:id ?id.
           ?state affkg:id ?ended }""",
        "MATCH (s)-[:REQUIRES]->(state)<-[:DELETES]-(s) RETURN s.id, state.id",
    ),
    "the order of steps": (
        "SELECT ?a ?b { ?step dul:directlyPrecedes/affkg:id ?b; affkg:id ?a }",
        "MATCH (a:Step)-[:NEXT]->(b) RETURN a.id, b.id",
    ),
    "categories": (
        "SELECT ?id ?what ?sure { ?e affkg:category ?what; affkg:category_confidence ?sure; affkg:id ?id }",
        "MATCH (e:Entity) WHERE e.category IS NOT NULL RETURN e.id, e.category, e.category_confidence",
    ),
    "where paths end, in the robot's frame": (
        """SELECT ?id ?x ?frame { ?e affkg:hasPath/affkg:hasWaypoint ?point.
           ?point affkg:frame 36; affkg:x ?x.
           ?e affkg:id ?id; soma:hasLocalization/dul:hasRegion/soma:hasReferenceFrame ?frame }""",
        "MATCH (v:Video)-->(e:Entity)-[:HAS_PATH]->() RETURN e.id, e.position[0], v.world_frame",
    ),
    "grips": (
        """SELECT ?id ?side ?hand { ?e affkg:hasGrip ?grip; affkg:id ?id.
           ?grip affkg:side ?side; affkg:by/affkg:id ?hand }""",
        "MATCH (e)-[:HAS_GRIP]->(grip)-[:BY]->(hand) RETURN e.id, grip.side, hand.id",
    ),
    "clusters": (
        """SELECT ?id ?about ?cluster ?size { ?graphlet dul:isMemberOf ?c. ?graphlet affkg:id ?id;
           affkg:about/affkg:id ?about. ?c affkg:id ?cluster; affkg:size ?size }""",
        "MATCH (e)<-[:ABOUT]-(g)-[:IN_CLUSTER]->(c) RETURN g.id, e.id, c.id, c.size",
    ),
    "the robot's names": (
        "SELECT ?id ?iri ?node { ?object owl:sameAs ?iri; affkg:id ?id; affkg:refers_to ?node }",
        "MATCH (e)-[:REFERS_TO]->(n) RETURN e.id, e.iri, 'Crate:uid=' + n.uid",
    ),
    "one thing in two videos": (
        """SELECT ?a ?b ?sure { ?x affkg:sameAs [affkg:target/affkg:id ?b; affkg:confidence ?sure];
           affkg:id ?a }""",
        "MATCH (a)-[l:SAME_AS]->(b) RETURN a.id, b.id, l.confidence",
    ),
}


def exported(graph, path, *videos, **options):
    return rdflib.Graph().parse(export(graph, path, videos, **options).path)


def answer(rdf, sparql):
    rows = rdf.query(sparql, initNs=PREFIXES)
    return sorted(tuple(value.toPython() for value in row) for row in rows)


@pytest.fixture
def linked(known):
    known.cypher(
        """MATCH (:Video {name: 'stack'})-->(cup {name: 'cup'})
           MATCH (:Video {name: 'chores-1'})-->(other {name: 'cup'})
           MATCH (a:Affordance {name: 'can-contain'})
           CREATE (:Crate {uid: 7, secret: 'mine'}), (cup)-[:SAME_AS {confidence: 0.9}]->(other),
                  (cup)-[:AFFORDS {source: 'predicted', confidence: 0.625}]->(a)""",
        write=True,
    )
    annotate(known, "crate", node="Crate:uid=7")
    return known


def test_sparql_and_cypher_agree_in_every_syntax(linked, tmp_path):
    first, *others = (exported(linked, tmp_path / f"graph.{suffix}") for suffix in ("ttl", "owl", "jsonld"))
    assert all(set(first) == set(other) for other in others)
    for question, (sparql, cypher) in SAME_QUESTIONS.items():
        rows = sorted(tuple(row.values()) for row in linked.cypher(cypher))
        assert rows, question
        assert answer(first, sparql) == rows, question
    assert (None, OWL.sameAs, URIRef(IRI)) in first
    assert (None, RDFS.label, rdflib.Literal(ODD)) in first
    assert "mine" not in (tmp_path / "graph.ttl").read_text()


def test_allens_relations_are_cyphers_and_fit_the_intervals(known, tmp_path):
    rdf = exported(known, tmp_path / "graph.ttl")
    holds = {
        "before": lambda a, b, c, d: b < c,
        "meets": lambda a, b, c, d: a < b == c < d,
        "overlaps": lambda a, b, c, d: a < c < b < d,
        "starts": lambda a, b, c, d: a == c < b < d,
        "during": lambda a, b, c, d: c < a < b < d,
        "finishes": lambda a, b, c, d: c < a < b == d,
        "equals": lambda a, b, c, d: a == c < b == d,
    }
    for relation, (soma, time) in terms.ALLEN.items():
        rows = known.cypher(
            "MATCH (a)-->(:TemporalRelation {relation: $r})-->(b) RETURN a.id, b.id", {"r": relation}
        )
        pairs = sorted(tuple(row.values()) for row in rows)
        assert answer(rdf, f"SELECT ?a ?b {{ ?x {soma} ?y. ?x affkg:id ?a. ?y affkg:id ?b }}") == pairs
        seconds = "time:inTimePosition/time:numericPosition"
        times = answer(
            rdf,
            f"""SELECT ?a ?b ?c ?d {{ ?x {time} ?y.
                ?x time:hasBeginning/{seconds} ?a; time:hasEnd/{seconds} ?b.
                ?y time:hasBeginning/{seconds} ?c; time:hasEnd/{seconds} ?d }}""",
        )
        assert len(times) == len(pairs)
        assert all(holds[relation](*row) for row in times)


def test_every_term_is_declared_as_what_it_is_used_as(linked, tmp_path):
    if not (SHARED_DATA / "ontologies").is_dir():
        pytest.skip("the ontologies of ../shared/data/ontologies are not here")
    store(linked, activity(PUT_IN, "paused", **PAUSED))
    rdf = exported(linked, tmp_path / "graph.ttl")
    declared = rdflib.Graph() + rdf
    for name in ("SOMA-HOME.owl", "DUL.owl", "time.ttl"):
        declared.parse(SHARED_DATA / "ontologies" / name)
    built_in = tuple(PREFIXES[prefix] for prefix in ("rdf", "rdfs", "owl"))
    for _, predicate, value in rdf:
        if not str(predicate).startswith(built_in):
            kind = OWL.ObjectProperty if isinstance(value, URIRef) else OWL.DatatypeProperty
            assert (predicate, RDF.type, kind) in declared
        if isinstance(value, URIRef) and not str(value).startswith(built_in) and predicate != OWL.sameAs:
            kind = OWL.Class if predicate in (RDF.type, RDFS.subClassOf) else None
            assert (value, RDF.type, kind) in declared
    classes = [*terms.KINDS.values(), *terms.STATES.values(), *terms.ROLES.values()]
    classes += [*terms.CATEGORIES.values(), *terms.OTHER_TASK, *chain(*terms.TASKS.values())]
    for name in classes + [
        term for disposition in terms.DISPOSITIONS.values() for term in disposition if term
    ]:
        prefix, _, local = name.partition(":")
        assert (URIRef(PREFIXES[prefix] + local), RDF.type, OWL.Class) in declared


@pytest.mark.parametrize("dated", [True, False])
def test_times_are_the_frames_and_start_at_the_recordings_date(graph, tmp_path, dated):
    started = datetime(2026, 3, 1, 9, 30, 0, 250000, UTC)
    store(graph, activity(PUT_IN, **PAUSED | {"started": PAUSED["started"] if dated else None}))
    rdf = exported(graph, tmp_path / "affkg.owl")
    contains = "?state affkg:relation 'Cont'; dul:hasTimeInterval ?interval."
    zero = started.timestamp() if dated else 0
    assert answer(
        rdf, f"SELECT ?a ?b {{ {contains} ?interval soma:hasIntervalBegin ?a; soma:hasIntervalEnd ?b }}"
    ) == [pytest.approx((zero + 63.6, zero + 64), abs=1e-5, rel=0)]
    stamps = answer(rdf, f"SELECT ?a {{ {contains} ?interval time:hasBeginning/time:inXSDDateTimeStamp ?a }}")
    assert [datetime.fromisoformat(str(stamp)) for (stamp,) in stamps] == [
        started + timedelta(seconds=63.6)
    ] * dated
    assert answer(rdf, "SELECT ?a { ?video affkg:started ?a }") == [(started,)] * dated
    assert answer(rdf, "SELECT ?a ?b { ?video a soma:Episode; affkg:source ?a; affkg:task ?b }") == [
        (PAUSED["source"], PAUSED["task"])
    ]


def test_a_name_that_could_replace_a_robots_graph_in_knowrob_is_pointed_out(graph, tmp_path):
    store(graph, activity(PUT_IN))
    (note,) = export(graph, tmp_path / "kitchen.owl").notes
    assert note.endswith("name it affkg-kitchen.owl.")
    assert export(graph, tmp_path / "affkg-kitchen.owl").notes == ()


def test_iris_do_not_depend_on_names_or_other_videos(graph, tmp_path):
    store(graph, activity(PUT_IN))
    first = exported(graph, tmp_path / "a.ttl")
    remove(graph, "clip")
    for one in (chores(2), activity(PUT_IN)):
        store(graph, one)
    assert isomorphic(first, exported(graph, tmp_path / "b.ttl", "clip"))
    annotate(graph, "bin", "crate\x01")
    assert set(exported(graph, tmp_path / "c.owl", "clip").subjects()) == set(first.subjects())
    moved = exported(graph, tmp_path / "d.jsonld", "clip", base="http://lab.example/kb/")
    assert all(
        subject.startswith("http://lab.example/kb/")
        for subject in moved.subjects(RDF.type, OWL.NamedIndividual)
    )
    with pytest.raises(InputError, match="ends in # or /"):
        export(graph, tmp_path / "e.ttl", base="http://a/> <b#")


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    st.lists(
        st.text(
            st.characters(exclude_categories=["Cs", "Cc", "Cn"]) | st.sampled_from('\n\r\t"\\<&%./_'),
            min_size=1,
        ),
        min_size=1,
        unique=True,
    )
)
def test_any_names_stay_text_and_give_distinct_iris(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "names"
    resources = [(individual(f"0123456789abcdef/{name}"), [("rdfs:label", name)]) for name in names]
    for writer, syntax in ((write_turtle, "turtle"), (write_rdf_xml, "xml"), (write_json_ld, "json-ld")):
        writer(resources, prefixes(BASE), path)
        rdf = rdflib.Graph().parse(path, format=syntax)
        assert sorted(map(str, rdf.objects())) == sorted(names)
        assert len(set(rdf.subjects())) == len(names)

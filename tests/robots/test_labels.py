import pytest

from affkg.activity import Activity
from affkg.errors import InputError
from affkg.kg.learn.job import learn
from affkg.kg.store.names import annotate
from affkg.kg.store.videos import remove, store
from tests.kg.activities import PUT_IN, activity, document, snapshot

IRI = "http://example.org/map#Crate_7"
SAID = """MATCH (e:Entity) WHERE e.kind = 'object'
RETURN e.name AS name, e.iri AS iri, [e.material, e.material_source] AS material, e.shape AS shape,
       [(e)-[:REFERS_TO]->(n) | n.uid] AS nodes, [(n:Robot)-[l]->(e) | [type(l), l.when]] AS links,
       [(e)-[:AFFORDS {source: 'user'}]->(a) | a.name] AS yes, [(e)-[:DOES_NOT_AFFORD]->(a) | a.name] AS no
ORDER BY e.box[0]"""
ODD_TYPE = "SAW`]->() DETACH DELETE start //\\u0060"


def analysis(bin_id, toy_id, bin_left=0):
    """The same recording, with its two objects under other ids."""
    ids = {"bin": bin_id, "toy": toy_id}
    episodes = [(ids.get(one, one), how, ids.get(other, other), *when) for one, how, other, *when in PUT_IN]
    content = document(episodes, digest="one")
    for entity in content["entities"]:
        left = {bin_id: bin_left, toy_id: 100}.get(entity["id"], 300)
        entity["track"] = [[0, left, 20, left + 30, 40]]
    return Activity.model_validate(content)


@pytest.fixture
def labelled(graph):
    store(graph, analysis("object-1", "object-2"))
    quoted = ODD_TYPE.replace("\\", "\\u005C").replace("`", "``")
    graph.cypher(
        "MATCH (e:Entity {name: 'object-1'}) "
        f"CREATE (:Crate {{uid: 7}}), (:Robot)-[:`{quoted}` {{when: 3}}]->(e)",
        write=True,
    )
    facts = {"affords": ["Can Store"], "not_affords": ["supportable"], "material": "Metal", "shape": "boxy"}
    annotate(graph, "object-1", "crate", iri=IRI, node="Crate:uid=7", **facts)
    return graph


@pytest.mark.parametrize(
    "ids", [("object-1", "object-3"), ("object-2", "object-1"), ("object-9", "object-2")]
)
def test_labels_and_links_follow_their_thing(labelled, ids):
    assert store(labelled, analysis(*ids)).lost_names == []
    crate, toy = labelled.cypher(SAID)
    assert crate == {
        "name": "crate",
        "iri": IRI,
        "material": ["metal", "user"],
        "shape": "boxy",
        "nodes": [7],
        "links": [[ODD_TYPE, 3]],
        "yes": ["can-store"],
        "no": ["supportable"],
    }
    assert (toy.pop("name"), toy.pop("material")) == (ids[1], [None, None])
    assert not any(toy.values())


def test_labels_survive_learning_and_the_robots_nodes_survive_removal(labelled):
    before = labelled.cypher(SAID)
    learn(labelled)
    assert labelled.cypher(SAID) == before
    remove(labelled, "clip")
    assert len(labelled.cypher("MATCH (n:!Affkg) RETURN n")) == 2


def test_labels_with_no_heir_are_listed_and_not_left_on_another_thing(labelled):
    lost = store(labelled, analysis("object-1", "object-2", bin_left=500)).lost_names
    assert lost == [
        "can-store",
        "crate",
        f"iri {IRI}",
        "material metal",
        "node Crate:uid=7",
        "not supportable",
        "shape boxy",
    ]
    other = labelled.cypher(SAID)[1]
    assert [other[key] for key in ("name", "iri", "nodes", "yes", "no")] == ["object-1", None, [], [], []]


def test_a_link_with_no_heir_is_not_left_on_the_thing_that_took_its_id(labelled):
    assert f"link {ODD_TYPE}" in store(labelled, analysis("object-2", "object-1", bin_left=500)).lost_names
    assert [row["links"] for row in labelled.cypher(SAID)] == [[], []]


def test_the_command_states_changes_and_forgets(graph, affkg):
    store(graph, activity(PUT_IN))
    before = snapshot(graph)
    done = affkg("label", "bin", "--iri", f"<{IRI}>", "--affords", "holdabel", "--not-affords", "can-support")
    assert f"not can-support, holdabel, iri {IRI}." in done.stdout
    assert "did you mean 'holdable'" in done.stderr
    assert "can-support" in annotate(graph, "bin", affords=["can-support"]).labels
    assert graph.cypher("MATCH ()-[l:DOES_NOT_AFFORD]->() RETURN l") == []
    affkg("label", "bin", "--forget", "iri", "--forget", "holdabel", "--forget", "can-support")
    assert snapshot(graph) == before


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"iri": "Cup 7"}, "whole IRI"),
        ({"iri": ""}, "whole IRI"),
        ({"node": "Crate"}, "LABEL:KEY=VALUE"),
        ({"node": "Crate:uid=8"}, "No node of yours"),
        ({"node": "Entity:name=crate"}, "No node of yours"),
        ({"node": "Crate`) DETACH DELETE node //:`key`=7"}, "No node of yours"),
        ({"affords": ["a"], "not_affords": ["A"]}, "cannot both"),
        ({"affords": [" "]}, "1 to 255"),
        ({"material": "plastik"}, "too like"),
        ({"forget": ["can-stor"]}, "did you mean 'can-store'"),
    ],
)
def test_a_refused_label_changes_nothing(labelled, facts, message):
    before = snapshot(labelled)
    with pytest.raises(InputError, match=message):
        annotate(labelled, "crate", "other", **facts)
    assert snapshot(labelled) == before


def test_a_graphlet_takes_only_a_name(labelled):
    (row,) = labelled.cypher("MATCH (g:Graphlet) RETURN g.id AS id LIMIT 1")
    with pytest.raises(InputError, match="only a name"):
        annotate(labelled, row["id"], iri=IRI)

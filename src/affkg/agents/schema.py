"""What an agent must know to write Cypher, read from the graph so that it is never out of date."""

from collections import defaultdict

from affkg.activity import DOUBTFUL
from affkg.api.knowledge_base import KnowledgeBase
from affkg.calculi import CALCULI, MOTION, MOTIONS
from affkg.kg.database.graph import Reader
from affkg.kg.database.transaction import filled, statement
from affkg.queries.patterns import verb_patterns

_SAMPLED_NODES = 200
_BOOKKEEPING = {"Affkg", "Store", "Weights", "CorrectionLog"}
_ADVICE = (
    "Every node also has the label Affkg, which indexes id and name: write (e:Affkg:Entity {name: $name}).",
    "An entity's id is VIDEO_ID/ID. Its name is the user's, or else that ID. Its category says what it is.",
    "An episode is (subject:Entity)-[:SUBJECT_OF]->(:SpatialRelation)-[:HAS_OBJECT]->(object:Entity). "
    "A motion has no object. Frames include both ends, and seconds count from the video's first frame.",
    f"An episode or a step with a confidence below {DOUBTFUL} is doubtful.",
    "AFFORDS has a source: observed (with the ids of its episodes in evidence), predicted or user.",
    "Return properties, not whole nodes: entities, graphlets and shapes hold long vectors.",
    f"Properties and relationships are those of up to {_SAMPLED_NODES} nodes of each label.",
)


def describe_graph(kb: KnowledgeBase) -> dict[str, object]:
    """Return the `nodes` and `relationships` that the graph has, its vocabulary, and `advice`."""
    relations = {
        name: {relation: f"subject {words} object" for relation, words in calculus.verbs.items()}
        for name, calculus in CALCULI.items()
    }
    return kb.graph.reading(_structure) | {
        "relations": relations | {MOTION: {motion: f"subject is {motion}" for motion in MOTIONS}},
        "affordances": kb.affordance_names(),
        "verbs": list(verb_patterns(kb.graph.workspace)),
        "advice": _ADVICE,
    }


def _structure(read: Reader) -> dict[str, object]:
    labels = {row["label"] for row in read(statement("labels", __package__), None)} - _BOOKKEEPING
    nodes: dict[str, list[str]] = {}
    links: dict[str, set[str]] = defaultdict(set)
    for label in sorted(labels):
        sample = filled(statement("sample", __package__), Label=label)
        for row in read(sample, {"most": _SAMPLED_NODES}):
            nodes[label] = sorted({*nodes.get(label, ()), *row["keys"]})
            for kind, ends, keys in row["links"]:
                for end in labels.intersection(ends):
                    links[f"(:{label})-[:{kind}]->(:{end})"].update(keys)
    return {"nodes": nodes, "relationships": {link: sorted(links[link]) for link in sorted(links)}}

import io

import pytest
from PIL import Image

from affkg.activity import APPEARANCE_LENGTH, IMAGE_EMBEDDING_LENGTH, PALETTE_LENGTH, Activity
from affkg.kg.learn.job import learn
from affkg.kg.store.names import annotate
from affkg.kg.store.videos import store
from tests.kg.activities import PUT_IN, STACK, activity, chores, document

ODD = '=cmd|"x" <b>&é]]> \\u0060 \'/a.b~\n\r\t😀.'
IRI = "http://example.org/map?a=1&b=2#Crate_7"


def picture(frame, colour):
    file = io.BytesIO()
    Image.new("RGB", (8, 6), colour).save(file, "png")
    return {"frame": frame, "box": [1, 2, 9, 8], "media_type": "image/png", "data": file.getvalue()}


def full_activity():
    """An activity that has every key of the format, and words its episodes as the graph does not."""
    episodes = [
        *PUT_IN,
        (ODD, "Supi", "table", 0, 9),
        (ODD, "Supi", "table", 10, 20),
        (ODD, "NI", "table", 21, 39),
        ("toy", "moving", None, 22, 22),
    ]
    content = document(episodes, ODD, settings={"every": 1, "note": [1, "a"]}, world_frame="map")
    content["video"] |= {"intrinsics": [525, 525, 319.5, 239.5], "continues": "0123456789abcdef"}
    content["video"] |= {"camera_path": [[0, 0, 0, 1]], "camera_rotations": [[0, 1, 0, 0, 0]]}
    content["episodes"][2]["grip"] = {"frame": 9, "point": [0.5, 0, 0.04], "approach": [0, 0, -1]}
    content["entities"].append(
        {
            "id": "body",
            "kind": "body",
            "track": [],
            "skeleton": {"neck": [[3, 0, 0.1, 1]], "head": [[2, 0, 0, 1]]},
        }
    )
    entities = {entity["id"]: entity for entity in content["entities"]}
    entities["hand"]["person"] = "body"
    entities[ODD]["part_of"] = "bin"
    content["episodes"][len(PUT_IN)]["confidence"] = 0.8
    content["doubts"] = [ODD, "The toy was hidden."]
    entities["toy"] |= {"path": [[0, 0.5, 0, 0.02], [21, 0.5, 0, 0.02], [36, -1, 0.25, 0.05]]}
    entities["toy"] |= {"rotations": [[0, 0, 0, 0, 1], [30, 0, 0, 0.6, 0.8]]}
    entities["table"] |= {"normal": [0, 0, 1], "outline": [[0, 0, 0], [2, 0, 0], [1, 2, 0]]}
    entities["bin"] |= {
        "category": "box",
        "category_confidence": 0.75,
        "image_embedding": [IMAGE_EMBEDDING_LENGTH**-0.5] * IMAGE_EMBEDDING_LENGTH,
        "track": [[5, 1, 2, 3.5, 4], [1, 0.1, 2, 3, 4]],
        "convexity": "concave",
        "size": [0.3, 0.2, 0.1],
        "opening": [0.25, 0.15],
        "picture": picture(1, "red"),
        "attributes": {"colour": {"value": "red", "confidence": 0.7}, "height": {"value": 0.1}},
        "appearance": [APPEARANCE_LENGTH**-0.5] * APPEARANCE_LENGTH,
        "palette": [1 / PALETTE_LENGTH] * PALETTE_LENGTH,
    }
    return Activity.model_validate(content | {"key_frames": [picture(0, "blue"), picture(30, "green")]})


@pytest.fixture
def known(graph):
    """Three learned videos, with every kind of label, a prediction and a link between two videos."""
    for one in (full_activity(), activity(STACK, "stack", digest="abc"), chores(1)):
        store(graph, one)
    annotate(
        graph, "bin", "crate", iri=IRI, affords=["can-store"], not_affords=["supportable"], material="metal"
    )
    learn(graph)
    return graph

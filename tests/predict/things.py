"""Made-up objects whose affordances follow from their attributes."""

import numpy as np

from affkg.activity import APPEARANCE_LENGTH, PALETTE_LENGTH, Activity
from affkg.kg.predict.examples import AffordanceLabel, Example
from tests.kg.activities import document


def examples(count, seed, seen=None):
    """Return examples and the truth. With `seen`, only that share of the uses is known, and no no."""
    random, made, truth = np.random.default_rng(seed), [], []
    for number in range(count):
        hollow, width = random.random() < 0.3, random.uniform(0.03, 0.3)
        attributes = {
            "convexity": "concave" if hollow != (random.random() < 0.02) else "convex",
            "width": width * random.normal(1, 0.03),
            "appearance": (random.normal(size=30) + 1.2 * hollow * (np.arange(30) < 6)).tolist(),
            "colour": random.choice(["red", "green", "blue"]).item(),
            "aspect_ratio": random.uniform(0.5, 2) if random.random() < 0.7 else None,
        }
        truth.append({"can-contain": hollow, "holdable": width < 0.15})
        otherwise = AffordanceLabel.NO if seen is None else AffordanceLabel.UNSEEN
        answers = {
            name: AffordanceLabel.YES if yes and random.random() < (seen or 1) else otherwise
            for name, yes in truth[-1].items()
        }
        made.append(Example(attributes, answers, str(number)))
    return made, np.array([list(row.values()) for row in truth])


def looks(thing, view=0):
    """Return an entity's keys for a view of a physical thing. Only bowls are hollow."""
    random, noise = np.random.default_rng(list(thing.encode())), np.random.default_rng(view)
    appearance = random.normal(size=APPEARANCE_LENGTH) + 0.1 * noise.normal(size=APPEARANCE_LENGTH)
    hollow = thing.startswith("bowl")
    return {
        "convexity": "concave" if hollow else "convex",
        "attributes": {"hollowness": {"value": random.uniform(0, 0.1) + 0.85 * hollow}},
        "appearance": (appearance / np.linalg.norm(appearance)).tolist(),
        "palette": random.dirichlet(np.full(PALETTE_LENGTH, 0.1)).tolist(),
        "size": sorted(random.uniform(0.05, 0.2, 3).tolist(), reverse=True),
    }


def video(name, things, contains=(), view=0):
    """Return an activity of things on a table, by id. `contains` pairs containers with contents."""
    things = things if isinstance(things, dict) else {thing: thing for thing in things}
    episodes = [("table", "Sup", id_, 0, 9) for id_ in things]
    content = document([*episodes, *((a, "Cont", b, 20, 39) for a, b in contains)], name, digest=name)
    for entity in content["entities"][1:]:
        entity |= looks(things[entity["id"]], view)
    return Activity.model_validate(content)


def lessons(count=8):
    """Return videos in each of which a new bowl gets a toy, beside a box."""
    return [
        video(f"lesson-{n}", [f"bowl-{n}", f"toy-{n}", f"box-{n}"], [(f"bowl-{n}", f"toy-{n}")])
        for n in range(count)
    ]

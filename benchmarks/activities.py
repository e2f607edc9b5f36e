"""Small activities with known answers, and seeded random ones."""

import random

from affkg.activity import Activity

KINDS = {"table": "surface", "shelf": "surface", "hand": "hand", "head": "head", "body": "body"}


def document(episodes, name="clip", frames=40, **video):
    """Return an activity file's content. An episode is `(subject, relation, object, first, last)`."""
    names = dict.fromkeys(end for subject, _, target, *_ in episodes for end in (subject, target) if end)
    return {
        "format": "affkg-activity/1",
        "video": {"name": name, "frames": frames, "fps": 10.0, "width": 640, "height": 480, **video},
        "entities": [
            {"id": id_, "kind": KINDS.get(id_.split("-")[0], "object"), "track": [[0, 10, 20, 30, 40]]}
            for id_ in names
        ],
        "episodes": [
            {
                "calculus": "motion" if target is None else "RCC2" if relation in ("C", "DC") else "DiSR",
                "relation": relation,
                "subject": subject,
                "object": target,
                "start_frame": first,
                "end_frame": last,
            }
            for subject, relation, target, first, last in episodes
        ],
    }


def activity(episodes, name="clip", frames=40, **video):
    return Activity.model_validate(document(episodes, name, frames, **video))


PUT_IN = [
    ("table", "Sup", "bin", 0, 39),
    ("table", "Sup", "toy", 0, 21),
    ("hand", "C", "toy", 8, 39),
    ("bin", "Cont", "toy", 36, 39),
]
STACK = [
    ("table", "Sup", "book", 0, 39),
    ("table", "Sup", "cup", 0, 14),
    ("hand", "C", "cup", 10, 30),
    ("book", "Sup", "cup", 25, 39),
]


def chores(seed, moves=3, name=None, things=3):
    """Return an activity in which hands, which sometimes regrip, move things between places."""
    rng = random.Random(seed)
    places = [("table", "Sup"), ("shelf", "Sup"), ("tray", "Sup"), ("bowl", "Cont"), ("box", "Cont")]
    names = ["apple", "cup", "toy", *(f"thing-{number}" for number in range(4, things + 1))]
    resting = {thing: (rng.choice(places), 0) for thing in names}
    episodes, now = [], 0
    for _ in range(moves):
        thing, hand = rng.choice(list(resting)), rng.choice(["hand-1", "hand-2"])
        grasp = now + rng.randint(3, 40)
        lift = grasp + rng.randint(0, 5)
        land = lift + rng.randint(10, 30)
        now = land + rng.randint(-2, 5)
        (place, relation), since = resting[thing]
        episodes.append((place, relation, thing, since, lift))
        regrip = rng.randint(grasp + 1, now - 4) if rng.random() < 0.3 else None
        for first, last in [(grasp, regrip), (regrip + 3, now)] if regrip else [(grasp, now)]:
            episodes.append((hand, "C", thing, first, last))
        resting[thing] = (rng.choice(places), land)
    last = now + 20
    episodes += [
        (place, relation, thing, since, last) for thing, ((place, relation), since) in resting.items()
    ]
    episodes += [("table", "Sup", thing, 0, last) for thing in ("tray", "bowl", "box")]
    return activity(episodes, name or f"chores-{seed}", last + 1)

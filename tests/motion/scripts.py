"""A script for each use that motion shows, and for what only looks like it, with the affordances expected."""

from dataclasses import replace

import numpy as np

from simulator.puppets import BLOCK, BOWL, CUP, FRAMES, STICK, PuppetScript, keyed

END, GRIP, AWAY = FRAMES - 1, np.array([0, 0.06, 0, 0]), (0, 0.6, 0.4)
LIFTED = [("table", "Sup", "it", 0, 9), ("hand", "C", "it", 6, 54), ("table", "Sup", "it", 50, END)]

TABLE = np.mgrid[-0.4:0.4:0.003, -0.3:0.3:0.003, :1].reshape(3, -1).T
WALL = TABLE[:, [0, 2, 1]] + (0, 0.03, 0.3)


def handled(size, path, relations, other=None, hollow=(), let_go=55, **people):
    """A hand has `it` until frame `let_go`. The other thing stands in the middle of the table."""
    hand, things = path + GRIP, {"it": (size, path)}
    hand[let_go:] = keyed((let_go - 1, *hand[let_go - 1, :3]), (let_go + 3, *AWAY))[let_go:]
    if other:
        things["other"] = other, keyed((0, 0, 0, other[2] / 2))
        relations = [*relations, ("table", "Sup", "other", 0, END)]
    return PuppetScript(things, relations, hollow, hand, **people)


def visit(height, x, z, degrees=0):
    home = -0.3, 0, height / 2
    stay = (22, x, 0, z), (28, x, 0, z, degrees), (36, x, 0, z, degrees), (41, x, 0, z)
    return keyed((9, *home), (14, -0.3, 0, z), *stay, (46, -0.3, 0, z), (50, *home))


def serve(x, degrees, hollow=("it", "other"), size=CUP):
    return handled(size, visit(size[2], x, 0.22, degrees), LIFTED, BOWL, hollow)


def wield(z, radius):
    path, turns = visit(STICK[2], 0, z), np.arange(20) * 0.8
    path[22:42, :2] += radius * np.c_[np.cos(turns), np.sin(turns)]
    return handled(STICK, path, LIFTED + [("other", "Cont", "it", 20, 43)] * (z < 0.15), BOWL, ["other"])


def drag(y):
    relations = [("table", "Sup", "it", 0, END), ("hand", "C", "it", 6, 54)]
    return handled(BLOCK, keyed((10, 0, 0, 0.025), (25, 0, y, 0.025)), relations)


def coasting(speed, braking, x=-0.2, z=0.025):
    seconds = np.clip((np.arange(FRAMES) - 20) / 10, 0, speed / braking)
    path = keyed((0, x, 0, z))
    path[:, 0] += speed * seconds - braking * seconds**2 / 2
    return path


def nudge(speed, braking):
    relations = [("table", "Sup", "it", 0, END), ("hand", "C", "it", 17, 20)]
    return handled(BLOCK, coasting(speed, braking), relations, let_go=21)


def toss(speed, let_go=31):
    path = keyed((9, -0.3, 0, 0.025), (20, -0.3, 0, 0.3), (29, -0.3, 0, 0.3), (30, speed / 10 - 0.3, 0, 0.4))
    seconds = np.clip((np.arange(30, FRAMES) - 30) / 10, 0, 0.33)
    path[30:, 0] += speed * seconds
    path[30:, 2] += 0.5 * seconds - 4.9 * seconds**2
    relations = [
        ("table", "Sup", "it", 0, 9),
        ("hand", "C", "it", 6, let_go - 1),
        ("table", "Sup", "it", 34, END),
    ]
    return handled(BLOCK, path, relations, let_go=let_go)


def set_down(size, other, x, z, hollow=()):
    path = keyed((9, -0.3, 0, size[2] / 2), (15, -0.3, 0, 0.25), (25, x, 0, 0.25), (32, x, 0, z))
    rest = ("other" if z > size[2] else "table", "Sup", "it", 32, END)
    inside = [("it", "Cont", "other", 31, END)] * (x == 0 and z < size[2])
    return handled(size, path, [LIFTED[0], ("hand", "C", "it", 6, 35), rest, *inside], other, hollow, 36)


def standing(x, y=0):
    return [keyed((0, x, y, z)) for z in (0.05, 0.9, 1.6)]


def raised(size, z, degrees, hollow=()):
    path = keyed((9, -0.4, 0, 0.8), (20, -0.14, 0, z), (26, -0.14, 0, z, degrees), (40, -0.14, 0, z, degrees))
    return handled(
        size, path, [LIFTED[0], ("hand", "C", "it", 6, END)], None, hollow, END, person=standing(0)
    )


def on_floor(size, path, person):
    relations = [("table", "Sup", "it", 0, END)]
    return PuppetScript({"it": (size, path)}, relations, person=person)


def crouch(x):
    hips, head = (keyed((10, x + 0.4, 0, z), (20, x, 0, z - 0.4)) for z in (0.9, 1.6))
    return on_floor((0.36, 0.36, 0.45), keyed((0, 0, 0, 0.225)), [keyed((0, x + 0.4, 0, 0.05)), hips, head])


def ball(speed, person):
    return on_floor((0.2, 0.2, 0.2), coasting(speed, 2.5, z=0.1), person)


def rub(z, strokes, backdrop=TABLE):
    path = keyed((9, 0, 0, 0.025), (12, 0, 0, z), (46, 0, 0, z), (50, 0, 0, 0.025))
    path[12:46, 0] += 0.1 * np.sin(np.linspace(0, np.pi * strokes, 34))
    resting = [("table", "Sup", "it", 0, END), LIFTED[1]]
    script = handled(BLOCK, path, LIFTED if z > 0.025 else resting, backdrop=backdrop)
    return replace(script, hand=script.hand - 2 * GRIP)


def drawer(*keys):
    relations = [("hand", "C", "it", 6, 54)]
    return handled((0.2, 0.2, 0.06), keyed(*keys), relations, (0.24, 0.24, 0.1), wholes={"it": "other"})


POURED = {"it": {"pourable"}, "other": {"can-receive-pour"}}
COVERED = {"it": {"can-cover"}, "other": {"coverable"}}
CASES = {
    "pour": (serve(-0.08, 100), POURED),
    "pour from a bottle": (serve(-0.12, 100, ["other"], (0.07, 0.07, 0.2)), POURED),
    "upright over a bowl": (serve(0, 0), {}),
    "tilted away from a bowl": (serve(-0.15, -100), {}),
    "pour into a tall cup": (
        handled(CUP, visit(0.1, -0.06, 0.26, 100), LIFTED, (0.07, 0.07, 0.14), ["it"]),
        POURED,
    ),
    "tilted over a closed box": (serve(-0.08, 100, ["it"]), {}),
    "a block tilted over a bowl": (serve(-0.05, 100, ["other"], BLOCK), {}),
    "stir": (wield(0.145, 0.04), {"it": {"can-stir"}, "other": {"stirrable"}}),
    "dip": (wield(0.145, 0), {}),
    "circles in the air": (wield(0.25, 0.04), {}),
    "wipe a table": (rub(0.025, 6), {"it": {"can-wipe"}}),
    "wipe a wall": (rub(0.25, 6, WALL), {"it": {"can-wipe"}}),
    "wave above a table": (rub(0.12, 6), {}),
    "wave in the air": (rub(0.25, 6, None), {}),
    "open a drawer": (drawer((10, 0, 0, 0.05), (25, 0, 0.15, 0.05)), {"other": {"openable"}}),
    "shut a drawer": (drawer((10, 0, 0.15, 0.05), (25, 0, 0, 0.05)), {"other": {"closeable"}}),
    "rattle a drawer": (drawer((10, 0, 0, 0.05), (15, 0, 0.03, 0.05), (20, 0, 0, 0.05)), {}),
    "push": (drag(-0.15), {"it": {"pushable"}}),
    "pull": (drag(0.15), {"it": {"pullable"}}),
    "jostle": (drag(0.02), {}),
    "lift and put back": (handled(BLOCK, visit(0.05, 0, 0.2), LIFTED), {}),
    "roll": (nudge(0.3, 0.1), {"it": {"rollable"}}),
    "slide on": (nudge(1.4, 2.5), {"it": {"pushable"}}),
    "throw": (toss(1.3), {"it": {"throwable"}}),
    "drop": (toss(0), {}),
    "swing": (toss(1.3, let_go=45), {}),
    "cover": (set_down(CUP, (0.04, 0.04, 0.04), 0, 0.05), COVERED),
    "set beside": (set_down(CUP, (0.04, 0.04, 0.04), 0.09, 0.05), {}),
    "lid": (
        set_down((0.09, 0.09, 0.02), CUP, 0, 0.11, ["other"]),
        COVERED | {"other": {"coverable", "closeable"}},
    ),
    "stack": (set_down((0.09, 0.09, 0.02), CUP, 0, 0.11), {}),
    "drink": (raised((0.08, 0.08, 0.13), 1.5, 60), {"it": {"drinkable"}}),
    "sip": (raised(CUP, 1.5, 10, ["it"]), {"it": {"drinkable"}}),
    "tilted at the chest": (raised(CUP, 1.15, 60, ["it"]), {}),
    "a closed thing at the head": (raised(CUP, 1.5, 0), {}),
    "a phone at the head": (raised((0.07, 0.015, 0.14), 1.5, 60), {}),
    "sit": (crouch(0), {"it": {"sittable"}}),
    "squat beside": (crouch(0.5), {}),
    "kick": (ball(1.6, standing(-0.45)), {"it": {"kickable"}}),
    "stand by": (ball(0, standing(-0.45)), {}),
    "moves far from the feet": (ball(1.6, standing(-1.0)), {}),
}

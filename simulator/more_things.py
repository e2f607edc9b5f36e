"""Utensils, more containers, and things for the whole body. Lengths are metres."""

import numpy as np
from numpy.random import Generator

from affkg.renderer.motion import Form
from simulator import things
from simulator.looks import any_look
from simulator.things import Part, Thing, box, solid, turned


def stick(random: Generator) -> Thing:
    return turned("stick", Form.CYLINDER, random, (0.012, 0.1), (0.016, 0.125))


def spatula(random: Generator) -> Thing:
    return box("spatula", random, (0.016, 0.01, 0.1), (0.022, 0.013, 0.125))


def phone(random: Generator) -> Thing:
    return box("phone", random, (0.028, 0.012, 0.06), (0.036, 0.016, 0.075))


def tumbler(random: Generator) -> Thing:
    return turned("tumbler", Form.CUP, random, (0.033, 0.055), (0.04, 0.075))


def jug(random: Generator) -> Thing:
    return turned("jug", Form.CUP, random, (0.047, 0.06), (0.053, 0.08))


def tub(random: Generator) -> Thing:
    top, taper, half = random.uniform((0.08, 0.8, 0.045), (0.1, 0.92, 0.065))
    return solid("tub", Form.CUP, (top * taper, top, half), any_look(random))


def lid(random: Generator, container: Thing) -> Thing:
    """Return a disc that closes a round container."""
    radius = container.half[0] + random.uniform(0.003, 0.006)
    return solid("lid", Form.CYLINDER, (radius, radius, random.uniform(0.016, 0.019)), any_look(random))


def football(random: Generator) -> Thing:
    radius = random.uniform(0.09, 0.125)
    return solid("football", Form.SPHERE, (radius, radius, radius), any_look(random))


def parcel(random: Generator) -> Thing:
    return box("parcel", random, (0.08, 0.08, 0.07), (0.13, 0.14, 0.11))


def bucket(random: Generator) -> Thing:
    top, taper, half = random.uniform((0.13, 0.75, 0.11), (0.17, 0.9, 0.15))
    return solid("bucket", Form.CUP, (top * taper, top, half), any_look(random))


def chest(random: Generator) -> Thing:
    return box("chest", random, (0.15, 0.16, 0.18), (0.19, 0.22, 0.23))


def pouffe(random: Generator) -> Thing:
    return turned("pouffe", Form.CYLINDER, random, (0.16, 0.18), (0.2, 0.22))


def stool(random: Generator) -> Thing:
    """Return a square seat on four legs."""
    side, half, seat, leg = random.uniform((0.15, 0.2, 0.02, 0.018), (0.18, 0.235, 0.035, 0.025))
    look = any_look(random)
    corners = (side - leg) * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])
    parts = [Part(Form.BOX, (side, side, seat), look, (0, 0, half - seat))]
    parts += [Part(Form.BOX, (leg, leg, half - seat), look, (x, y, -seat)) for x, y in corners]
    return Thing("stool", parts, (side, side, half))


CUPS = (things.mug, things.beaker, tumbler, jug)
VESSELS = (*things.CONTAINERS, tub)
STIRRERS = (stick, spatula)
SEATS = (stool, chest, pouffe)
KICKED = (football, football, parcel)
FLOOR_CLUTTER = (football, parcel, bucket)

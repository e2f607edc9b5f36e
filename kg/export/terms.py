"""What affkg's words are in SOMA, DUL and OWL-Time."""

from typing import NamedTuple


class Disposition(NamedTuple):
    """A SOMA disposition, with the roles of the object that has it and of the one that brings it out."""

    type: str
    bearer: str | None = None
    trigger: str | None = None


CLASSES = {
    "Video": "soma:Episode",
    "Entity": "dul:PhysicalObject",
    "SpatialRelation": "soma:State",
    "Graphlet": "dul:Situation",
    "Shape": "dul:Description",
    "Cluster": "dul:Collection",
    "Affordance": "soma:Affordance",
}
KINDS = {"hand": "soma:PrehensileEffector", "head": "soma:Head", "body": "dul:PhysicalAgent"}
"""A hand may be a robot's gripper."""
LINKS = {
    "HAS_ENTITY": "dul:includesObject",
    "INCLUDES": "dul:includesEvent",
    "HAS_SHAPE": "dul:satisfies",
    "IN_CLUSTER": "dul:isMemberOf",
    "BELONGS_TO": "dul:isPartOf",
    "PART_OF": "dul:isPartOf",
}
STATES = {
    ("DiSR", "Sup"): "soma:SupportState",
    ("DiSR", "Cont"): "soma:ContainmentState",
    ("RCC2", "C"): "soma:ContactState",
}
DISPOSITIONS = {
    "can-contain": Disposition("soma:Containment", "soma:Container", "soma:IncludedObject"),
    "can-support": Disposition("soma:Deposition", "soma:Deposit", "soma:DepositedObject"),
    "can-cover": Disposition("soma:Coverage", "soma:Cover", "soma:CoveredObject"),
    "holdable": Disposition("soma:Graspability"),
    "sittable": Disposition("soma:CanBeSatOn"),
}
"""`pourable` is said of a jug, and so is not `soma:Pourable`, which is said of what is in it."""
OTHER_DISPOSITION = Disposition("soma:Disposition")
ROLES = {
    "containable": "soma:IncludedObject",
    "supportable": "soma:DepositedObject",
    "coverable": "soma:CoveredObject",
}
"""SOMA has no disposition for being on the receiving end, only a role."""
ALLEN = {
    "before": ("soma:before", "time:intervalBefore"),
    "meets": ("soma:meets", "time:intervalMeets"),
    "overlaps": ("soma:overlappedOn", "time:intervalOverlaps"),
    "starts": ("soma:starts", "time:intervalStarts"),
    "during": ("soma:during", "time:intervalDuring"),
    "finishes": ("soma:finishes", "time:intervalFinishes"),
    "equals": ("soma:simultaneous", "time:intervalEquals"),
}
"""SOMA's relation goes between two events, and OWL-Time's between their intervals."""

"""What affkg's words are in SOMA, DUL and OWL-Time."""

from typing import NamedTuple


class Disposition(NamedTuple):
    """A SOMA disposition, with the roles of the object that has it and of the one that brings it out."""

    type: str
    bearer: str | None = None
    trigger: str | None = None


class TaskType(NamedTuple):
    """A SOMA task, with the roles of the thing that is handled and of the step's target."""

    type: str
    thing: str = "soma:Patient"
    target: str = "dul:Role"


CLASSES = {
    "Video": "soma:Episode",
    "Entity": "dul:PhysicalObject",
    "SpatialRelation": "soma:State",
    "Graphlet": "dul:Situation",
    "Shape": "dul:Description",
    "Cluster": "dul:Collection",
    "Affordance": "soma:Affordance",
    "Step": "dul:Action",
    "Path": "dul:SpatioTemporalRegion",
    "Grip": "dul:Situation",
    "Correction": "dul:InformationObject",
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
    "HAS_STEP": "dul:includesAction",
    "NEXT": "dul:directlyPrecedes",
    "REQUIRES": "dul:hasPrecondition",
    "ADDS": "dul:hasPostcondition",
    "DELETES": "soma:terminates",
}
TASKS = {
    "pick": TaskType("soma:PickingUp", "soma:MovedObject"),
    "take-out": TaskType("soma:PickingUp", "soma:MovedObject", "soma:Origin"),
    "place": TaskType("soma:Placing", "soma:MovedObject", "soma:Destination"),
    "put-in": TaskType("soma:Placing", "soma:MovedObject", "soma:Destination"),
    "pour": TaskType("soma:PouringInto", "soma:Tool", "soma:Destination"),
    "push": TaskType("soma:Pushing", "soma:MovedObject"),
    "stir": TaskType("soma:Stirring", "soma:Tool", "soma:Patient"),
    "wipe": TaskType("soma:Cleaning", "soma:Tool", "soma:Patient"),
    "open": TaskType("soma:Opening"),
    "close": TaskType("soma:Closing"),
}
"""No role here is one of `ROLES`, which say what a thing affords."""
OTHER_TASK = TaskType("soma:PhysicalTask")
_HOUSEHOLD = (
    "bottle", "bowl", "box", "bread", "cereal box", "cup", "cupboard", "dishwasher", "door", "drawer",
    "fork", "glass", "jar", "knife", "lid", "oven", "pan", "plate", "pot", "refrigerator", "salt shaker",
    "sink", "spatula", "spoon", "table", "water bottle", "wine bottle", "wine glass",
)  # fmt: skip
CATEGORIES = {word: f"soma:{word.title().replace(' ', '')}" for word in _HOUSEHOLD}
CATEGORIES |= {
    "mug": "soma:Cup",
    "frying pan": "soma:Pan",
    "saucepan": "soma:Pot",
    "drinking glass": "soma:Glass",
}
"""The categories that SOMA-HOME has a class for."""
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

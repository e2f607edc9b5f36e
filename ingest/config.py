"""Every parameter of perception and of the relations. One set serves all recordings.

The suffix is the unit: metres, square metres, seconds, or pixels of the working size. A share has none.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    # Change
    recoloured: float = 16
    """In `tone_distance`: more than noise and soft shadow make, less than two paints differ by."""
    witnesses: int = 8
    """Each frame is compared with so many others, which between them see behind whatever moves."""
    keyframe_s: float = 0.29
    """The networks see a changing picture this often. Optical flow drifts little in that time."""
    flow_miss_m2: float = 0.0025
    """If flow leaves more unexplained than half a palm, the networks see the frame too."""

    # Hands
    upright_prior: float = 0.2
    """Most cameras are upright, so the network's unit vector must favour another side by this much."""
    fixed_actor_chance: float = 0.9
    """Clothes and toys look like people, so what never moves is one only if the network is this sure."""
    refresh: int = 12
    """The body-part network sees all of one keyframe in so many, and of the others what has changed."""
    context_patches: int = 3
    """It sees this many patches around that, to tell what it is."""
    sure_hand: float = 0.8
    """Somewhere on a hand the network is this sure of it."""
    least_hand_m2: float = 0.001
    """Two fingers."""
    hand_m: float = 0.12
    """The length of a hand or a gripper that is closed on something."""
    trunk_m: float = 0.18
    """Thicker than any arm, and thinner than any torso."""
    fringe_px: int = 4
    """How far the body-part network's edges, and depth's, may be from those in colour."""

    # Objects
    least_object_px: int = 20
    """SAM's masks are unreliable below this area."""
    least_held_m2: float = 0.0025
    """What is never seen by itself must show more than a few fingertips do."""
    longest_object_m: float = 0.9
    """What is longer is furniture."""
    tallest_object_m: float = 0.45
    """Objects are looked for up to this height over a surface."""
    faint_thing: float = 0.15
    """The network takes this share of even an unfamiliar object for a thing, and next to none of a room."""
    least_object_score: float = 0.55
    """Of SAM's quality times the share of the outline at which the object ends in depth."""
    least_neighbour_score: float = 0.7
    """The same for a mask beside an object, which may be only a scrap of it."""
    distinct_score: float = 0.8
    """A mask this good is an object on depth's word alone, and no later mask may swallow it."""
    wholeness: float = 0.3
    """Overlapping masks rank by their score times this power of their area, so a whole beats its parts."""
    whole_likeness: float = 0.9
    """If a single point brings out a mask this well, it is one object, though it bends."""
    new_viewpoint: float = 0.4
    """A camera that has gone so many metres, or turned so many radians, sees other objects."""
    prompts: int = 48
    """The most that one frame is searched with: a crowded table's worth."""
    search_s: float = 3.0
    """One more frame may be searched for so much of the recording: people take up things no faster."""
    stale: float = 0.1
    """SAM tracks an object once this share of its pixels has changed."""
    step_m: float = 0.16
    """How far a hand takes an object between two keyframes. SAM looks this far around its last place."""
    least_track_score: float = 0.3
    """SAM's estimate of a tracked mask's IoU is low for what a hand half hides, and lower for junk."""
    lost_s: float = 2.0
    """After this long out of sight, an object is left for the detector to find again."""
    same_look: float = 0.7
    """The least cosine between DINOv2's features of one object at two times."""
    similar_look: float = 0.4
    """The same for one that SAM's memory or its colour speaks for too. A hand may hide half of it."""

    # Solids
    at_rest: float = 0.9
    """An object has not moved if its old shape explains this share of what shows. The rest is edges."""
    rigid: float = 0.75
    """Most of it. A rigid move must explain this share of what shows, or else the shape is taken anew."""
    hidden_m: float = 0.02
    """A point is in empty space if the sensor reads this much farther."""

    # Relations
    surest: float = 4.0
    """The most log odds that one frame gives, since any one measurement may be an outlier."""
    unseen: float = 0.2
    """The log odds against a support or a contact in a frame that does not show the object."""
    independent_s: float = 0.15
    """Frames this far apart make their own errors."""
    changes_a_second: float = 0.4
    """How often a relation begins or ends while things move."""
    resting_m: float = 0.008
    """A moving object is still supported this far over what is below, and a still one twice as far."""
    sunk_m: float = 0.01
    """How far below a container's top its content reaches."""
    enclosed: float = 0.25
    """The share of the content's low points that the container surrounds. The rest may stick out sideways."""
    adjacent_m: float = 0.015
    """Objects this near are `Adj`."""
    inferred: float = 0.85
    """The most confidence in what does not show: a ledge, an opening, an object out of the hand."""
    glimpse_s: float = 0.5
    """A body part that touches nothing, and is seen for less than this in all, was a mistake."""


CONFIG = Config()

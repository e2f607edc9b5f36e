"""The parameters that perception and the relations share. One set serves all recordings.

A threshold that only one module needs stands at its top. The suffix is the unit: metres, square metres,
seconds, hertz, or pixels of the working size. Shares, scores and probabilities run from 0 to 1.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    most: float = 0.75
    """The share that counts as most of something, where a bare majority is too little."""

    # Change
    color_change: float = 16
    """In `tone_distance`: more than noise and soft shadow make, less than two paints differ by."""
    reference_views: int = 8
    """Each frame is compared with so many others, which between them see behind whatever moves."""
    keyframe_s: float = 0.29
    """The networks see a changing picture this often. Optical flow drifts little in that time."""
    max_flow_miss_m2: float = 0.0025
    """If flow leaves more unexplained than half a palm, the networks see the frame too."""

    # Hands
    upright_prior: float = 0.2
    """Most cameras are upright, so the network's unit vector must favour another side by this much."""
    static_actor_probability: float = 0.9
    """Clothes and toys look like people, so what never moves is one only if the network is this sure."""
    refresh_keyframes: int = 12
    """The body-part network sees all of one keyframe in so many, and of the others what has changed."""
    context_patches: int = 3
    """It sees this many patches around that, to tell what it is."""
    sure_hand_probability: float = 0.8
    """Somewhere on a hand the network is this sure of it."""
    min_hand_m2: float = 0.001
    """Two fingers."""
    hand_m: float = 0.12
    """The length of a hand or a gripper that is closed on something."""
    trunk_m: float = 0.18
    """Thicker than any arm, and thinner than any torso."""
    fringe_px: int = 4
    """How far the body-part network's edges, and depth's, may be from those in colour."""

    # Objects
    min_object_px: int = 20
    """SAM's masks are unreliable below this area."""
    min_held_m2: float = 0.0025
    """What is never seen by itself must show more than a few fingertips do."""
    max_object_length_m: float = 0.9
    """What is longer is furniture."""
    max_object_height_m: float = 0.45
    """Objects are looked for up to this height over a surface."""
    min_thing_share: float = 0.15
    """The network takes this share of even an unfamiliar object for a thing, and next to none of a room."""
    ground_share: float = 0.3
    """A mask of which more is level with a surface may be a shadow or a reflection."""
    same_mask_share: float = 0.7
    """Two masks that overlap by more than this show the same thing."""
    min_object_score: float = 0.55
    """Of SAM's quality times the share of the outline at which the object ends in depth."""
    min_neighbour_score: float = 0.7
    """The same for a mask beside an object, which may be only a scrap of it."""
    distinct_score: float = 0.8
    """A mask this good is an object on depth's word alone, and no later mask may swallow it."""
    area_exponent: float = 0.3
    """Overlapping masks rank by their score times this power of their area, so a whole beats its parts."""
    whole_point_agreement: float = 0.9
    """If a single point brings out a mask this well, it is one object, though it bends."""
    new_viewpoint: float = 0.4
    """A camera that has gone so many metres, or turned so many radians, sees other objects."""
    max_prompts: int = 48
    """The most that one frame is searched with: a crowded table's worth."""
    search_s: float = 3.0
    """One more frame may be searched for so much of the recording: people take up things no faster."""
    stale_share: float = 0.1
    """SAM tracks an object once this share of its pixels has changed."""
    step_m: float = 0.16
    """How far a hand takes an object between two keyframes. SAM looks this far around its last place."""
    min_track_score: float = 0.3
    """SAM's estimate of a tracked mask's IoU is low for what a hand half hides, and lower for junk."""
    lost_s: float = 2.0
    """After this long out of sight, an object is left for the detector to find again."""
    same_appearance: float = 0.7
    """The least cosine between DINOv2's features of one object at two times."""
    similar_appearance: float = 0.4
    """The same for one that SAM's memory or its colour speaks for too. A hand may hide half of it."""

    # Solids
    at_rest_share: float = 0.9
    """An object has not moved if its old shape explains this share of what shows. The rest is edges."""
    free_space_m: float = 0.02
    """A point is in empty space if the sensor reads this much farther."""

    # Relations
    max_log_odds: float = 4.0
    """The most evidence that one frame gives, since any one measurement may be an outlier."""
    unseen_log_odds: float = 0.2
    """The evidence against a support or a contact in a frame that does not show the object."""
    independent_s: float = 0.15
    """Frames this far apart make their own errors."""
    transition_rate_hz: float = 0.4
    """How often a relation begins or ends while things move."""
    resting_m: float = 0.008
    """A moving object is still supported this far over what is below, and a still one twice as far."""
    sunk_m: float = 0.01
    """How far below a container's top its content reaches."""
    enclosed_share: float = 0.25
    """The share of the content's low points that the container surrounds. The rest may stick out sideways."""
    adjacent_m: float = 0.015
    """Objects this near are `Adj`."""
    inferred: float = 0.85
    """The most confidence in what does not show: a ledge, an opening, an object out of the hand."""
    glimpse_s: float = 0.5
    """What shows for less than this may be a mistake, such as a body part that touches nothing."""


CONFIG = Config()

"""Whatever reaches into the scene and moves by itself."""

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask, compiled, thinned
from affkg.ingest.geometry.regions import bounds, depth_step, grown, nearest_around, opened, pieces
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.anatomy import HAND_M, LEAST_HAND_M2, Actor, Anatomy, area
from affkg.ingest.perception.colours import Complexion
from affkg.ingest.perception.foreground import MOBILE, Shot
from affkg.ingest.sampling import spaced


def entrance(views: list[View]) -> Mask:
    """Return the rim of what the depth sensor covers, through which things come into view."""
    covered: Mask = np.any([view.depth > 0 for view in spaced(views, 10)], axis=0)
    height, width = covered.shape
    # A margin that never has depth is the sensor's. A wider gap is only a scene out of range.
    x0, y0, x1, y1 = bounds(opened(covered, 2)) if covered.any() else (0, 0, width, height)
    x0, y0, x1, y1 = (
        min(x0, width // 6),
        min(y0, height // 6),
        max(x1, width * 5 // 6),
        max(y1, height * 5 // 6),
    )
    rim, margin = np.ones_like(covered), max(4, width // 50)
    rim[y0 + margin : y1 - margin, x0 + margin : x1 - margin] = False
    return rim


def loose_pieces(shot: Shot) -> tuple[list[Mask], Floats]:
    """Return what is mobile and no known object, in connected pieces, and depth with their holes filled."""
    view = shot.view
    loose = (shot.state == MOBILE) & (shot.owner == 0)
    # Sensors fatten things, so the pixels beside an object that have its depth are not someone else's.
    beside = nearest_around(view.depth, (shot.owner > 0) & (view.depth > 0), 5)
    fringe = np.abs(view.depth - beside) < depth_step(view.depth)
    loose &= grown(opened(loose & ~fringe & (view.depth > 0)), 3) | (view.depth == 0)
    loose = opened(loose)
    depth = _filled(view.depth, loose)
    return pieces(loose & (depth > 0), depth, 25), depth


def length(view: View, piece: Mask, depth: Floats) -> float:
    """Return the diagonal of a piece's box, in metres."""
    x0, y0, x1, y1 = bounds(piece)
    return float(
        np.hypot(x1 - x0, y1 - y0) * np.median(depth[y0:y1, x0:x1][piece[y0:y1, x0:x1]]) / view.camera.fx
    )


def find_actors(
    shot: Shot, rim: Mask, carried: set[int], complexion: Complexion
) -> tuple[list[Actor], Floats]:
    """Return the actors in a shot, and their depth. `carried` are the objects off their rest."""
    view, rim = shot.view, rim | shot.view.blind
    parts, depth = loose_pieces(shot)
    found, scraps = [], []
    for piece in parts:
        size = length(view, piece, depth)
        if grown(piece, -2).any() and size > (0.08 if (piece & rim).any() else 0.25):
            looks = complexion.worn_share(view.tone[piece][::5]) if complexion.is_known else 1.0
            found.append((Anatomy(shot, piece, depth, rim, complexion).actor(carried), looks))
        else:
            scraps.append(piece)
    # Beside a person, what does not look like them and is no arm from outside is something that they moved.
    least = min(0.6, max((looks for _, looks in found), default=0))
    actors = [one for one, looks in found if looks >= least or (not one.has_trunk and (one.mask & rim).any())]
    for person in [actor for actor in actors if actor.has_trunk]:
        actors, scraps = _reunited(person, actors, scraps, view, depth, complexion)
    for scrap in scraps if actors else []:
        _attach(scrap, actors, shot, depth, carried, complexion)
    for actor in actors:
        actor.hands = _distinct(actor.hands, view, depth)
    return actors, depth


def _reunited(
    person: Actor, actors: list[Actor], scraps: list[Mask], view: View, depth: Floats, complexion: Complexion
) -> tuple[list[Actor], list[Mask]]:
    """Give a person the head or the leg that something in front has cut off. Return what is left."""
    points = thinned(view.points(person.mask, depth), 500)
    top, spot = np.percentile(points[:, 2], 90), np.median(points[:, :2], axis=0)
    limbs, taken = [actor for actor in actors if not actor.has_trunk], set()
    for piece in [*(limb.mask for limb in limbs), *scraps]:
        own = view.points(piece, depth)
        centre, (across, along, _) = own.mean(axis=0), np.ptp(thinned(own, 100), axis=0)
        aside, is_bare = np.linalg.norm(centre[:2] - spot), complexion.skin_share(view.tone[piece]) > 0.3
        is_head = aside < 0.15 and 0.1 < centre[2] - top < 0.4 and max(across, along) < 0.3
        is_leg = aside < 0.45 and own[:, 2].max() < top - 0.6 and complexion.is_known and not is_bare
        if is_head and area(piece, view, depth) > 2 * LEAST_HAND_M2:
            heights = view.cloud(depth)[..., 2]
            person.head = piece | (person.mask & (heights > own[:, 2].max() - 0.22))
        elif not is_leg:
            continue
        person.mask = person.mask | piece
        taken.add(id(piece))
    others = [actor for actor in actors if id(actor.mask) not in taken]
    return others, [scrap for scrap in scraps if id(scrap) not in taken]


def _attach(
    scrap: Mask, actors: list[Actor], shot: Shot, depth: Floats, carried: set[int], complexion: Complexion
) -> None:
    """Give a small piece to a hand: fingers show beyond what they grip, and a hand can hide its own arm."""
    view = shot.view
    centre = view.points(scrap, depth).mean(axis=0)
    hands = [hand for actor in actors for hand in actor.hands]
    away = [float(np.linalg.norm(view.points(hand, depth).mean(axis=0) - centre)) for hand in hands]
    if min(away, default=np.inf) < 0.7 * HAND_M:
        hands[np.argmin(away)] |= scrap
        return
    is_skin = area(scrap, view, depth) > LEAST_HAND_M2 / 2 and complexion.skin_share(view.tone[scrap]) > 0.5
    if is_skin and carried & set(shot.owner[grown(scrap, 3)].tolist()):
        for actor in actors:
            if actor.has_trunk and (actor.mask & grown(scrap, 4)).any():
                actor.hands.append(scrap)
                return


def _distinct(hands: list[Mask], view: View, depth: Floats) -> list[Mask]:
    """Join what is one hand seen in parts, and return the largest two."""
    joined: list[tuple[Floats, Mask]] = []
    for hand in sorted(hands, key=np.count_nonzero, reverse=True):
        centre = view.points(hand, depth).mean(axis=0)
        same = next((mask for other, mask in joined if np.linalg.norm(other - centre) < 0.6 * HAND_M), None)
        if same is None:
            joined.append((centre, hand))
        else:
            same |= hand
    return [hand for _, hand in joined[:2]]


@compiled
def _filled(depth: Floats, mask: Mask) -> Floats:
    """Give each pixel of the mask that has no depth that of the nearest one that has."""
    height, width = depth.shape
    filled = depth.copy()
    queue, starts = np.empty(depth.size, np.int32), np.flatnonzero(mask & (depth > 0))
    queue[: len(starts)], head, tail = starts, 0, len(starts)
    while head < tail:
        y, x = divmod(queue[head], width)
        head += 1
        for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
            if 0 <= v < height and 0 <= u < width and mask[v, u] and filled[v, u] == 0:
                filled[v, u], queue[tail], tail = filled[y, x], v * width + u, tail + 1
    return filled

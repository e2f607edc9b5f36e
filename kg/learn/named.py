"""The affordances that users make by naming clusters: what such a cluster's graphlets are about has one."""

from affkg.activity import DOUBTFUL
from affkg.calculi import CALCULI
from affkg.kg.database.graph import Transaction, statement
from affkg.queries.files import spelling

_GAPS = sorted(calculus.gap for calculus in CALCULI.values() if calculus.gap)


def afford_named_clusters(tx: Transaction, video: str | None = None) -> None:
    """Give a newly stored video's objects those affordances, or with no video renew them everywhere."""
    if video is None:
        tx.run(statement("retract_named", __package__))
    clusters = [
        {"id": row["id"], "name": spelling(row["label"])}
        for row in tx.run(statement("read_named", __package__))
    ]
    if clusters:
        tx.run(
            statement("afford_named", __package__),
            clusters=clusters,
            video=video,
            gaps=_GAPS,
            doubtful=DOUBTFUL,
        )

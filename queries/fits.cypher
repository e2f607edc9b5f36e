// Which containers would this object fit in?
// First those that it was seen inside. Then those whose opening its two shorter sides pass through: the same
// video's, then the tightest. Last, those that it was only doubtfully inside.
// `sticks_out` says that, whichever way it goes in, it is taller than the container.
// @param object: object - an object's name, id or category
// @param video: video = null - the video that it is in, by name or id
// @param sure: number = 0.7 - an episode with a lower confidence is doubtful
// @param limit: count = 10 - how many to show
// @empty It was seen inside nothing, and either it has no measured size or no measured opening is wide enough.
CYPHER 5
// @include objects
WITH object ORDER BY object.id
CALL (object) {
  WITH [(home:Affkg)-[:HAS_ENTITY]->(object) | home][0] AS home,
       COLLECT {
         MATCH (object)-[:SAME_AS*0..]-(same:Affkg)
         WITH DISTINCT object, same RETURN same ORDER BY same <> object, same.id
       } AS sightings,
       COLLECT {
         MATCH (contain:Affkg {id: 'affordance:can-contain'})<-[:DOES_NOT_AFFORD]-()-[:SAME_AS*0..]-(same:Affkg)
         USING INDEX SEEK contain:Affkg(id)
         RETURN DISTINCT same
       } AS denied
  WITH *, COLLECT { UNWIND [same IN sightings WHERE same.size IS NOT NULL][0].size AS side RETURN side ORDER BY side } AS sides
  CALL (sightings, home, sides) {
    UNWIND sightings[..100] AS same
    UNWIND [(same)<-[:HAS_OBJECT]-(episode)<-[:SUBJECT_OF]-(container) WHERE episode.relation = 'Cont' |
            [container, coalesce(episode.confidence, 1.0)]] AS inside
    RETURN inside[0] AS container, CASE WHEN inside[1] >= $sure THEN 2 ELSE 0 END AS strength
    UNION ALL
    UNWIND [(home)-[:HAS_ENTITY]->(entity) WHERE entity.opening[0] >= sides[1] AND entity.opening[1] >= sides[0] | entity]
      AS container
    RETURN container, 1 AS strength
    UNION ALL
    WITH sides WHERE sides <> []
    MATCH (container:Affkg)
    USING INDEX SEEK container:Affkg(opening)
    WHERE container.opening >= [sides[1], sides[0]] AND container.opening[1] >= sides[0]
    WITH sides, container ORDER BY container.opening
    // One sighting stands for each physical container.
    WITH sides, container
    WHERE [(container)-[:SAME_AS]->(earlier)
           WHERE earlier.opening[0] >= sides[1] AND earlier.opening[1] >= sides[0] AND 'Affkg' IN labels(earlier) | 1] = []
    RETURN container, 1 AS strength LIMIT toInteger($limit) + 40
  }
  WITH home, sightings, denied, sides, container, max(strength) AS strength
  WHERE NOT container IN sightings AND NOT container IN denied
  WITH *, [(video:Affkg)-[:HAS_ENTITY]->(container) | video][0] AS video, COLLECT {
    MATCH (container)-[:SAME_AS*0..]->(first:Affkg) WITH DISTINCT first
    WHERE [(first)-[:SAME_AS]->(next) WHERE 'Affkg' IN labels(next) | next] = []
    RETURN first ORDER BY first.id
  }[0] AS physical
  WITH * ORDER BY video <> home, strength DESC, container.opening, container.id
  WITH home, sides, coalesce(physical, container) AS physical, max(strength) AS strength,
       collect(container)[0] AS container, collect(video)[0] AS video
  WITH *, container.opening AS opening
  // The side that is upright when it goes in: the shortest that leaves the other two room to pass.
  WITH *, [way IN [[0, 1, 2], [1, 0, 2], [2, 0, 1]]
           WHERE sides[way[1]] <= opening[1] AND sides[way[2]] <= opening[0] | sides[way[0]]][0] AS upright
  RETURN container, video, strength, opening, upright > container.size[2] AS sticks_out
  ORDER BY strength DESC, video <> home, opening, container.id
}
RETURN container.name AS container, video.name AS video, ['doubtful', 'by size', 'seen inside'][strength] AS evidence,
       opening, sticks_out, container.id AS id, object.id AS for_id, container.category AS category
LIMIT toInteger($limit)

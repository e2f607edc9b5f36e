// What could stand in for this object?
// Another physical object that shares what this one is for. Being held, put down, put in or covered counts as
// a purpose only for an object that has no other. The fewest missing purposes come first, then what is known
// before what is predicted, then the same video, then the nearest in size.
// @param object: object - an object's name, id or category
// @param video: video = null - the video that it is in, by name or id
// @param affordance: affordance = null - the one purpose that matters
// @param limit: count = 10 - how many to show
// @empty No other object shares its affordances. `affkg query affordances` lists them.
CYPHER 5
// @include objects
WITH object ORDER BY object.id
CALL (object) {
  WITH object, [(home:Affkg)-[:HAS_ENTITY]->(object) | home][0] AS home,
       COLLECT { MATCH (object)-[:SAME_AS*0..]-(same:Affkg) RETURN DISTINCT same } AS sightings
  WITH *, COLLECT {
    UNWIND sightings AS same
    UNWIND [(same)-[link:AFFORDS|DOES_NOT_AFFORD]->() | link] AS link
    WITH endNode(link) AS affordance, collect(DISTINCT type(link)) AS said
    WHERE affordance:Affkg AND said = ['AFFORDS']
    RETURN affordance.name AS name ORDER BY name
  } AS uses
  WITH *, [name IN uses WHERE NOT name IN ['holdable', 'supportable', 'containable', 'coverable']] AS special
  WITH object, home, sightings,
       CASE WHEN $affordance IS NOT NULL THEN [$affordance] WHEN special = [] THEN uses ELSE special END AS purposes
  CALL (home, purposes) {
    UNWIND [(home)-[:HAS_ENTITY]->(other:Affkg) | other] AS other
    RETURN other
    UNION
    // An archive has too many to rank, so take some that have every purpose, and some for each.
    UNWIND purposes AS name
    MATCH (affordance:Affkg {id: 'affordance:' + name})
    USING INDEX SEEK affordance:Affkg(id)
    WITH affordance ORDER BY COUNT { (affordance)<-[:AFFORDS]-() }
    WITH collect(affordance) AS every
    UNWIND [every] + [one IN every WHERE size(every) > 1 | [one]] AS needed
    CALL (needed) {
      WITH needed, needed[0] AS rarest
      MATCH (rarest)<-[:AFFORDS]-(other:Affkg)
      // One sighting stands for each physical object: the earliest of a line that has them all.
      WITH *, [(other)-[:SAME_AS]->(earlier) WHERE 'Affkg' IN labels(earlier) | earlier] AS earlier
      WHERE none(same IN earlier WHERE all(one IN needed WHERE one IN [(same)-[:AFFORDS]->(has) | has]))
        AND all(one IN needed[1..] WHERE one IN [(other)-[:AFFORDS]->(has) | has])
      RETURN other LIMIT toInteger($limit) + 40
    }
    RETURN other
  }
  WITH * WHERE NOT other IN sightings
  CALL (other, purposes) {
    MATCH (other)-[:SAME_AS*0..]-(same:Affkg)
    WITH DISTINCT same, purposes
    MATCH (same)-[link:AFFORDS|DOES_NOT_AFFORD]->(affordance)
    WHERE affordance.name IN purposes
    WITH affordance.name AS name, min(same.id) AS witness,
         collect(CASE type(link) WHEN 'AFFORDS' THEN link.source ELSE 'denied' END) AS sources
    ORDER BY name
    WHERE NOT 'denied' IN sources
    RETURN count(*) AS shared, count(CASE WHEN 'observed' IN sources OR 'user' IN sources THEN 1 END) AS known,
           min(witness) AS physical, collect(CASE WHEN 'observed' IN sources THEN name END) AS observed,
           collect(CASE WHEN 'user' IN sources THEN name END) AS user,
           collect(CASE WHEN 'predicted' IN sources THEN name END) AS predicted
  }
  WITH *, [(video:Affkg)-[:HAS_ENTITY]->(other) | video][0] AS video WHERE shared > 0
  WITH * ORDER BY video <> home, other.id
  WITH object, home, purposes, physical, shared, known, observed, user, predicted,
       collect(other)[0] AS other, collect(video)[0] AS video
  RETURN other, video, observed, user, predicted,
         [name IN purposes WHERE NOT name IN observed + user + predicted] AS lacks
  ORDER BY shared DESC, known DESC, video <> home,
           reduce(gap = 0.0, side IN [0, 1, 2] | gap + abs(other.size[side] - object.size[side])), video.name, other.id
}
RETURN other.name AS substitute, video.name AS video, observed, user, predicted, lacks, other.id AS id,
       object.id AS for_id, other.category AS category
LIMIT toInteger($limit)

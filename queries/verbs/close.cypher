// Its lid, door or drawer was moved back to it, or a loose lid was set on it.
// @says closes {object}
// @condition a lid, door or drawer moves back to it, or a hand sets a loose lid on it
CALL () {
  MATCH (video:Affkg {id: $video})
  USING INDEX SEEK video:Affkg(id)
  WITH video LIMIT 1
  MATCH (video)-[:HAS_ENTITY]->(part)-[:SUBJECT_OF]->(evidence {relation: 'closing', calculus: 'motion'})
  RETURN coalesce([(part)-[:PART_OF]->(whole:Affkg) | whole][0], part) AS thing, evidence, null AS frame
  UNION ALL
  UNWIND $holds AS hold
  MATCH (lid:Affkg {id: hold.entity})
  USING INDEX SEEK lid:Affkg(id)
  UNWIND [(lid)-[:SUBJECT_OF]->(cover {relation: 'covers'})
          WHERE cover.end_frame > hold.end_frame AND abs(cover.start_s - hold.end_s) <= 1 | cover] AS evidence
  WITH hold, lid, evidence, [(evidence)-[:HAS_OBJECT]->(below) | below][0] AS thing
  WHERE thing.convexity = 'concave' AND coalesce(lid.convexity, '') <> 'concave'
  RETURN thing, evidence, hold.end_frame + 1 AS frame
}
RETURN thing.id AS entity, evidence.id AS evidence, frame AS start_frame, frame AS end_frame

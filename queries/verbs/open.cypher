// Its lid, door or drawer was moved away from it, or a loose lid was lifted off.
// @says opens {object}
// @condition a lid, door or drawer moves away from it, or a hand lifts a loose lid off it
CALL () {
  MATCH (video:Affkg {id: $video})
  USING INDEX SEEK video:Affkg(id)
  WITH video LIMIT 1
  MATCH (video)-[:HAS_ENTITY]->(part)-[:SUBJECT_OF]->(evidence {relation: 'opening', calculus: 'motion'})
  RETURN coalesce([(part)-[:PART_OF]->(whole:Affkg) | whole][0], part) AS thing, evidence, null AS frame
  UNION ALL
  UNWIND $holds AS hold
  MATCH (lid:Affkg {id: hold.entity})
  USING INDEX SEEK lid:Affkg(id)
  UNWIND [(lid)-[:SUBJECT_OF]->(cover {relation: 'covers'})
          WHERE cover.start_frame < hold.start_frame AND abs(cover.end_s - hold.start_s) <= 1 | cover] AS evidence
  WITH hold, lid, evidence, [(evidence)-[:HAS_OBJECT]->(below) | below][0] AS thing
  WHERE thing.convexity = 'concave' AND coalesce(lid.convexity, '') <> 'concave'
  RETURN thing, evidence, hold.start_frame AS frame
}
RETURN thing.id AS entity, evidence.id AS evidence, frame AS start_frame, frame AS end_frame

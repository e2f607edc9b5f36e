// Give the unnamed sightings of these entities the name that the user gave another, or else their own back.
UNWIND $ids AS id
MATCH (start:Affkg {id: id})
USING INDEX SEEK start:Affkg(id)
CALL (start) {
  MATCH (start)-[:SAME_AS*0..]-(same:Affkg)
  WITH DISTINCT same
  WITH same, substring(same.id, size(split(same.id, '/')[0]) + 1) AS own ORDER BY same.id
  WITH same, own, same.name <> own AND same.name_source IS NULL AS given
  WITH collect(CASE WHEN given THEN same.name END)[0] AS name,
       collect(CASE WHEN NOT given AND own =~ 'object-[0-9]+' THEN [same, own] END) AS unnamed
  UNWIND unnamed AS pair
  WITH name, pair[0] AS same, coalesce(name, pair[1]) AS shown
  WHERE same.name <> shown
  SET same.name = shown, same.name_source = CASE WHEN name IS NOT NULL THEN 'same_as' END
}

MATCH (shape:Affkg)
WHERE shape.id STARTS WITH 'shape:' AND shape.cluster IS NOT NULL
RETURN shape.structure AS structure, shape.vector AS vector
ORDER BY shape.id

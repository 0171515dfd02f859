-- Marks a capture as processing unless it has signers to ask, and reads it with all the names that its metadata page shows.
-- $1 token, $2 the step for its history
WITH started AS (
  UPDATE operations SET state = 'processing', history = history || $2::text::jsonb
  WHERE token = $1::uuid AND state = 'queued' AND NOT signers @> '[{"answer": null}]'
)
SELECT
  o.state, o.input, o.signers, o.requester_id AS "capturerId", o.external_id AS "externalId", o.upload_key AS "uploadKey",
  o.original_sha256 AS "originalSha256",
  t.name AS issuer, t.locale, t.time_zone AS "timeZone",
  (SELECT name FROM classes WHERE id = o.input ->> 'classId') AS "className",
  (SELECT name FROM legal_bases WHERE id = o.input #>> '{access,legalBasis}') AS "legalBasisName",
  (SELECT register FROM documents WHERE id = (o.input ->> 'replaces')::uuid) AS "replacedRegister",
  (
    -- The capturer, then the signers.
    SELECT json_agg(json_build_object(
      'name', (SELECT name FROM users WHERE id = person.entry ->> 'user'),
      'role', (
        SELECT json_build_array(r.title, u.name, a.name)
        FROM roles r JOIN units u ON u.id = r.unit_id JOIN agencies a ON a.id = u.agency_id
        WHERE r.id = person.entry ->> 'role')
    ) ORDER BY person.place)
    FROM jsonb_array_elements(
      jsonb_build_object('user', o.requester_id, 'role', o.input #>> '{role,id}') || o.signers
    ) WITH ORDINALITY AS person (entry, place)
  ) AS people,
  g.register, g.subject_id::text AS "documentId"
FROM operations o
JOIN tenants t ON t.id = o.tenant_id
LEFT JOIN registers g ON (g.tenant_id, g.token) = (o.tenant_id, o.token)
WHERE o.token = $1::uuid

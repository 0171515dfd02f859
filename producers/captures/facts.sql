-- What the directory says of the names in one capture request, in one round trip.
-- $1 capturer, $2 class, $3 legal basis, $4 signing users, $5 signing roles, $6 the file's SHA-256, $7 backlog limit
SELECT
  t.default_access AS "defaultAccess",
  (
    SELECT coalesce(json_agg(json_build_object(
      'id', id, 'userId', user_id, 'unitId', unit_id, 'agencyId', agency_id, 'canCapture', can_capture) ORDER BY id), '[]')
    FROM (
      SELECT * FROM active_roles WHERE user_id = ANY ($4::text[] || $1::text)
      UNION SELECT * FROM active_roles WHERE id = ANY ($5::text[])
    ) AS r
  ) AS roles,
  ARRAY(SELECT id FROM users WHERE id = ANY ($4::text[]) AND active) AS users,
  (
    SELECT json_build_object('id', id, 'active', active, 'legalBases', legal_bases, 'agencies', agencies)
    FROM classes
    WHERE id = coalesce($2::text, (SELECT id FROM classes WHERE is_default AND active LIMIT 1))
  ) AS "documentClass",
  (SELECT level FROM legal_bases WHERE id = $3::text AND active) AS "legalBasisLevel",
  (
    -- Where a certification forbids any addition, the sealed copy is the original, and may come again.
    SELECT register FROM documents WHERE (sha256 = $6::text AND original_sha256 <> $6::text) OR print_sha256 = $6::text LIMIT 1
  ) AS "sealedAs",
  (
    SELECT count(*)::int
    FROM (SELECT FROM operations WHERE state IN ('queued', 'processing') LIMIT $7::int) AS o
  ) AS unfinished
FROM tenants t

-- Ends a capture and writes its document, grants and audit entry, in one round trip. It returns no row if the capture had ended already.
-- $1 token, $2 the step for its history, $3 the document as JSON with the table's column names, $4 who may always read it
WITH document AS (
  SELECT * FROM jsonb_populate_record(NULL::documents, $3::text::jsonb)
), completed AS (
  UPDATE operations o
  SET state = 'completed', history = history || $2::text::jsonb,
    result = jsonb_build_object('documentId', d.id, 'register', d.register)
  FROM document d WHERE o.token = $1::uuid AND o.state = 'processing'
  RETURNING o.token
), stored AS (
  INSERT INTO documents SELECT document.* FROM document, completed RETURNING tenant_id, id, capturer_id
), audited AS (
  INSERT INTO lacre_audit.entries (tenant_id, actor, action, resource, outcome, details)
  SELECT tenant_id, capturer_id, 'document.capture', id::text, 'allowed', jsonb_build_object('token', $1::uuid) FROM stored
)
INSERT INTO grants (tenant_id, document_id, user_id, source)
SELECT tenant_id, id, user_id, 'capture' FROM stored, unnest($4::text[]) AS user_id
RETURNING 1

-- One role for each service. None can log in or owns anything: a login is granted the roles that it may take.
-- Roles belong to the whole cluster, so another database may have made them, or be making them now.
DO $$
DECLARE
  service text;
BEGIN
  FOREACH service IN ARRAY ARRAY['admin', 'dispatch', 'extract', 'index', 'notify', 'query', 'relay', 'scheduler', 'seal'] LOOP
    CONTINUE WHEN to_regrole('lacre_' || service) IS NOT NULL;
    BEGIN
      EXECUTE format('CREATE ROLE %I NOLOGIN', 'lacre_' || service);
    EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
    END;
  END LOOP;
END $$;

-- Directory. `managed` marks the rows that `lacre tenant apply` made, which are the only ones that it changes.

-- The id is the slug, which QR codes hold for ever.
CREATE TABLE tenants (
  id text PRIMARY KEY CHECK (id <> ''),
  name text NOT NULL,
  locale text NOT NULL,
  time_zone text NOT NULL,
  default_access text NOT NULL CHECK (default_access IN ('public', 'organization', 'unit'))
);

CREATE TABLE agencies (
  tenant_id text NOT NULL REFERENCES tenants,
  id text NOT NULL,
  name text NOT NULL,
  active boolean NOT NULL,
  managed boolean NOT NULL,
  PRIMARY KEY (tenant_id, id)
);

CREATE TABLE units (
  tenant_id text NOT NULL,
  id text NOT NULL,
  agency_id text NOT NULL,
  name text NOT NULL,
  active boolean NOT NULL,
  managed boolean NOT NULL,
  PRIMARY KEY (tenant_id, id),
  FOREIGN KEY (tenant_id, agency_id) REFERENCES agencies
);

CREATE TABLE users (
  tenant_id text NOT NULL REFERENCES tenants,
  id text NOT NULL,
  name text NOT NULL,
  email text,
  permissions text[] NOT NULL,
  active boolean NOT NULL,
  managed boolean NOT NULL,
  PRIMARY KEY (tenant_id, id)
);

CREATE TABLE roles (
  tenant_id text NOT NULL,
  id text NOT NULL,
  user_id text NOT NULL,
  unit_id text NOT NULL,
  title text NOT NULL,
  can_capture boolean NOT NULL,
  active boolean NOT NULL,
  managed boolean NOT NULL,
  PRIMARY KEY (tenant_id, id),
  FOREIGN KEY (tenant_id, user_id) REFERENCES users,
  FOREIGN KEY (tenant_id, unit_id) REFERENCES units
);
CREATE INDEX roles_user ON roles (tenant_id, user_id);

CREATE TABLE legal_bases (
  tenant_id text NOT NULL REFERENCES tenants,
  id text NOT NULL,
  name text NOT NULL,
  level text NOT NULL CHECK (level IN ('secret', 'classified')),
  active boolean NOT NULL,
  managed boolean NOT NULL,
  PRIMARY KEY (tenant_id, id)
);

-- The id is the class's code.
CREATE TABLE classes (
  tenant_id text NOT NULL REFERENCES tenants,
  id text NOT NULL,
  name text NOT NULL,
  is_default boolean NOT NULL,
  legal_bases text[] NOT NULL,
  -- Empty means all.
  agencies text[] NOT NULL,
  retention_after text,
  retention_then text CHECK (retention_then IN ('dispose', 'keep')),
  active boolean NOT NULL,
  managed boolean NOT NULL,
  PRIMARY KEY (tenant_id, id)
);
CREATE INDEX classes_default ON classes (tenant_id) WHERE is_default;

-- A role counts only while its holder, its unit and its agency do.
CREATE VIEW active_roles WITH (security_invoker) AS
  SELECT r.tenant_id, r.id, r.user_id, r.unit_id, u.agency_id, r.can_capture
  FROM roles r
  JOIN users h ON (h.tenant_id, h.id) = (r.tenant_id, r.user_id)
  JOIN units u ON (u.tenant_id, u.id) = (r.tenant_id, r.unit_id)
  JOIN agencies a ON (a.tenant_id, a.id) = (u.tenant_id, u.agency_id)
  WHERE r.active AND h.active AND u.active AND a.active;

CREATE TABLE api_keys (
  tenant_id text NOT NULL,
  id text NOT NULL,
  user_id text NOT NULL,
  sha256 text NOT NULL UNIQUE,
  created_at timestamptz(3) NOT NULL DEFAULT now(),
  revoked_at timestamptz(3),
  PRIMARY KEY (tenant_id, id),
  FOREIGN KEY (tenant_id, user_id) REFERENCES users
);

-- Operations

CREATE TABLE idempotency_keys (
  tenant_id text NOT NULL,
  user_id text NOT NULL,
  path text NOT NULL,
  key text NOT NULL,
  body_sha256 text NOT NULL,
  reply json NOT NULL,
  created_at timestamptz(3) NOT NULL,
  PRIMARY KEY (tenant_id, user_id, path, key)
);
CREATE INDEX idempotency_keys_age ON idempotency_keys (tenant_id, created_at);

CREATE TABLE operations (
  tenant_id text NOT NULL,
  token uuid NOT NULL,
  type text NOT NULL,
  state text NOT NULL
    CHECK (state IN ('created', 'queued', 'awaiting_signatures', 'processing', 'completed', 'failed', 'cancelled')),
  requester_id text NOT NULL,
  external_id text,
  upload_key text,
  original_sha256 text,
  input jsonb NOT NULL,
  -- Those asked to sign, with their answers. It is changed only under the row's lock.
  signers jsonb NOT NULL DEFAULT '[]',
  history jsonb NOT NULL,
  result jsonb,
  error jsonb,
  created_at timestamptz(3) NOT NULL,
  PRIMARY KEY (tenant_id, token),
  FOREIGN KEY (tenant_id, requester_id) REFERENCES users
);
CREATE INDEX operations_requester ON operations (tenant_id, requester_id, created_at, token);
CREATE INDEX operations_original ON operations (tenant_id, original_sha256) WHERE original_sha256 IS NOT NULL;
CREATE INDEX operations_unfinished ON operations (tenant_id, upload_key)
  WHERE state NOT IN ('completed', 'failed', 'cancelled');
CREATE INDEX operations_awaiting ON operations (tenant_id, created_at, token) WHERE state = 'awaiting_signatures';
CREATE INDEX operations_working ON operations (tenant_id) WHERE state IN ('queued', 'processing');
-- An operation that made no document gives its external id back, so that a corrected file can have it.
CREATE UNIQUE INDEX operations_external_id ON operations (tenant_id, external_id)
  WHERE external_id IS NOT NULL AND state NOT IN ('failed', 'cancelled');

-- A register, and the id of what will bear it, are reserved before sealing, so that every attempt stamps the same one.
CREATE TABLE registers (
  tenant_id text NOT NULL,
  register text NOT NULL,
  token uuid NOT NULL,
  subject_id uuid NOT NULL,
  PRIMARY KEY (tenant_id, register),
  UNIQUE (tenant_id, token),
  FOREIGN KEY (tenant_id, token) REFERENCES operations
);

-- Documents

CREATE TABLE documents (
  tenant_id text NOT NULL,
  id uuid NOT NULL,
  register text NOT NULL,
  name text NOT NULL,
  class_id text NOT NULL,
  kind text NOT NULL CHECK (kind IN ('born-digital', 'scan')),
  pages integer NOT NULL,
  bytes integer NOT NULL,
  sha256 text NOT NULL,
  original_sha256 text NOT NULL,
  -- Null where the sealed copy is the stamped one.
  print_sha256 text,
  embedded_signatures jsonb NOT NULL,
  captured_at timestamptz(3) NOT NULL,
  capturer_id text NOT NULL,
  role_id text,
  -- Where the role stood at the capture. Access follows these, wherever the role moves afterwards.
  unit_id text,
  agency_id text,
  signers jsonb NOT NULL,
  access_level text NOT NULL CHECK (access_level IN ('public', 'organization', 'unit', 'secret', 'classified')),
  legal_basis_id text,
  access_years integer,
  legal_value text NOT NULL CHECK (legal_value IN ('original', 'authenticated-copy', 'simple-copy')),
  status text NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'replaced', 'annulled', 'disposed')),
  version integer NOT NULL DEFAULT 1,
  -- Counts every change, to its grants too, so that the search index can tell the later of two writes.
  revision integer NOT NULL DEFAULT 1,
  external_id text,
  produced_at date,
  attributes jsonb NOT NULL,
  scan jsonb,
  replaces_id uuid,
  replaced_by_id uuid,
  annulment jsonb,
  PRIMARY KEY (tenant_id, id),
  UNIQUE (tenant_id, register),
  FOREIGN KEY (tenant_id, register) REFERENCES registers,
  FOREIGN KEY (tenant_id, class_id) REFERENCES classes,
  FOREIGN KEY (tenant_id, replaces_id) REFERENCES documents,
  FOREIGN KEY (tenant_id, capturer_id) REFERENCES users,
  CHECK ((access_level IN ('secret', 'classified')) = (legal_basis_id IS NOT NULL)),
  CHECK ((access_level = 'classified') = (access_years IS NOT NULL))
);
CREATE INDEX documents_captured ON documents (tenant_id, captured_at, id);
CREATE INDEX documents_capturer ON documents (tenant_id, capturer_id, captured_at, id);
CREATE INDEX documents_original ON documents (tenant_id, original_sha256, captured_at, id);
CREATE INDEX documents_sealed ON documents (tenant_id, sha256);
CREATE INDEX documents_print ON documents (tenant_id, print_sha256) WHERE print_sha256 IS NOT NULL;
CREATE UNIQUE INDEX documents_external_id ON documents (tenant_id, external_id) WHERE external_id IS NOT NULL;

CREATE TABLE grants (
  tenant_id text NOT NULL,
  id uuid NOT NULL DEFAULT gen_random_uuid(),
  document_id uuid NOT NULL,
  user_id text,
  unit_id text,
  source text NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT now(),
  PRIMARY KEY (tenant_id, document_id, id),
  FOREIGN KEY (tenant_id, document_id) REFERENCES documents,
  CHECK ((user_id IS NULL) <> (unit_id IS NULL))
);

-- Row-level security. With no tenant set, the setting is null or empty, and no row matches.

CREATE PROCEDURE lacre.confine_to_tenant(p_table regclass, p_column name DEFAULT 'tenant_id') LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', p_table);
  EXECUTE format($policy$CREATE POLICY tenant ON %s USING (%I = current_setting('lacre.tenant', true))$policy$, p_table, p_column);
END $$;

CALL lacre.confine_to_tenant('tenants', 'id');
CALL lacre.confine_to_tenant('agencies');
CALL lacre.confine_to_tenant('units');
CALL lacre.confine_to_tenant('users');
CALL lacre.confine_to_tenant('roles');
CALL lacre.confine_to_tenant('legal_bases');
CALL lacre.confine_to_tenant('classes');
CALL lacre.confine_to_tenant('api_keys');
CALL lacre.confine_to_tenant('idempotency_keys');
CALL lacre.confine_to_tenant('operations');
CALL lacre.confine_to_tenant('registers');
CALL lacre.confine_to_tenant('documents');
CALL lacre.confine_to_tenant('grants');

-- The two questions that come before a tenant is known. Forced security binds the owner too, so the functions, which
-- run as the owner, get a policy of their own. It admits the owner only while it acts through one of them.
CREATE POLICY definer ON tenants FOR SELECT TO CURRENT_USER USING (current_setting('lacre.definer', true) = 'on');
CREATE POLICY definer ON users FOR SELECT TO CURRENT_USER USING (current_setting('lacre.definer', true) = 'on');
CREATE POLICY definer ON api_keys FOR SELECT TO CURRENT_USER USING (current_setting('lacre.definer', true) = 'on');

CREATE FUNCTION lacre.authenticate(p_sha256 text) RETURNS TABLE (tenant_id text, user_id text, permissions text[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM set_config('lacre.definer', 'on', true);
  RETURN QUERY
  SELECT k.tenant_id, k.user_id, u.permissions
  FROM public.api_keys k JOIN public.users u ON (u.tenant_id, u.id) = (k.tenant_id, k.user_id)
  WHERE k.sha256 = p_sha256 AND k.revoked_at IS NULL AND u.active;
END $$;

CREATE FUNCTION lacre.tenant_ids() RETURNS SETOF text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM set_config('lacre.definer', 'on', true);
  RETURN QUERY SELECT id FROM public.tenants ORDER BY id;
END $$;

-- Privileges

-- What any service that runs a consumer group needs.
CREATE PROCEDURE lacre.allow_consuming(p_role regrole) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($grants$
    GRANT USAGE ON SCHEMA public, lacre, lacre_streaming TO %1$s;
    GRANT EXECUTE ON FUNCTION lacre_streaming.publish TO %1$s;
    GRANT SELECT, INSERT, UPDATE ON lacre_streaming.partitions, lacre_streaming.subscriptions TO %1$s;
    GRANT SELECT ON lacre_streaming.live_partitions, lacre_streaming.pauses TO %1$s;
    GRANT SELECT, INSERT, UPDATE, DELETE ON lacre_streaming.parked TO %1$s;
    GRANT SELECT, INSERT, DELETE ON lacre_streaming.inbox TO %1$s
  $grants$, p_role);
END $$;

REVOKE ALL ON ALL ROUTINES IN SCHEMA lacre FROM PUBLIC;
GRANT USAGE ON SCHEMA public, lacre, lacre_streaming
  TO lacre_admin, lacre_dispatch, lacre_query, lacre_relay, lacre_scheduler;
GRANT SELECT ON tenants, agencies, units, users, roles, active_roles, legal_bases, classes
  TO lacre_admin, lacre_dispatch, lacre_query, lacre_seal;

GRANT INSERT, UPDATE ON tenants, agencies, units, users, roles, legal_bases, classes TO lacre_admin;
GRANT SELECT, INSERT, UPDATE (revoked_at) ON api_keys TO lacre_admin;
GRANT SELECT ON ALL TABLES IN SCHEMA lacre_streaming TO lacre_admin;
GRANT UPDATE ON lacre_streaming.parked TO lacre_admin;
GRANT INSERT ON lacre_streaming.actions TO lacre_admin;
GRANT INSERT, UPDATE, DELETE ON lacre_streaming.pauses TO lacre_admin;
GRANT EXECUTE ON FUNCTION lacre.tenant_ids TO lacre_admin, lacre_scheduler;

GRANT EXECUTE ON FUNCTION lacre.authenticate TO lacre_dispatch, lacre_query;
GRANT SELECT ON operations, documents, grants TO lacre_dispatch, lacre_query;
GRANT SELECT ON lacre_streaming.parked, lacre_streaming.partitions, lacre_streaming.subscriptions, lacre_streaming.actions
  TO lacre_dispatch, lacre_query;

GRANT INSERT ON operations, lacre_streaming.actions TO lacre_dispatch;
GRANT UPDATE (state, attempts, value, due_at) ON lacre_streaming.parked TO lacre_dispatch;
GRANT UPDATE (state, history, signers, error) ON operations TO lacre_dispatch;
GRANT UPDATE (status, version, revision, annulment, access_level, legal_basis_id, access_years) ON documents TO lacre_dispatch;
GRANT INSERT, DELETE ON grants TO lacre_dispatch;
GRANT INSERT, UPDATE ON users, roles TO lacre_dispatch;
GRANT SELECT, INSERT, UPDATE ON idempotency_keys TO lacre_dispatch;
GRANT EXECUTE ON FUNCTION lacre_streaming.publish TO lacre_dispatch;

GRANT SELECT, DELETE ON lacre_streaming.outbox TO lacre_relay;
GRANT SELECT ON lacre_streaming.outbox_topics TO lacre_relay;

GRANT SELECT ON operations TO lacre_scheduler;
GRANT SELECT, DELETE ON idempotency_keys TO lacre_scheduler;

GRANT SELECT, UPDATE (state, history, result, error, upload_key) ON operations TO lacre_seal;
GRANT UPDATE (status, version, revision, replaced_by_id) ON documents TO lacre_seal;
GRANT SELECT, INSERT ON registers, documents, grants TO lacre_seal;
CALL lacre.allow_consuming('lacre_seal');

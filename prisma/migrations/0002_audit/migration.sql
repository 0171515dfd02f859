CREATE SCHEMA lacre_audit;

-- It holds ids, and never what a person typed. `actor` is null for someone who had not signed in.
CREATE TABLE lacre_audit.entries (
  tenant_id text NOT NULL,
  id bigint GENERATED ALWAYS AS IDENTITY,
  at timestamptz(3) NOT NULL DEFAULT clock_timestamp(),
  actor text,
  action text NOT NULL,
  resource text NOT NULL,
  outcome text NOT NULL CHECK (outcome IN ('allowed', 'denied')),
  details jsonb NOT NULL DEFAULT '{}',
  PRIMARY KEY (tenant_id, id)
);
CREATE INDEX entries_resource ON lacre_audit.entries (tenant_id, resource, id);
CREATE INDEX entries_actor ON lacre_audit.entries (tenant_id, actor, id);
CREATE INDEX entries_action ON lacre_audit.entries (tenant_id, action, id);
CALL lacre.confine_to_tenant('lacre_audit.entries');

-- No service is granted a change. This stops the owner too, where the services log in as it.
CREATE FUNCTION lacre_audit.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE insufficient_privilege USING MESSAGE = 'The audit trail can only be added to.';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON lacre_audit.entries
  FOR EACH STATEMENT EXECUTE FUNCTION lacre_audit.refuse_change();

-- The streaming library records every redrive and discard, from the API or the command line, and knows of no audit.
CREATE FUNCTION lacre_audit.copy_action() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  earlier text := current_setting('lacre.tenant', true);
BEGIN
  PERFORM set_config('lacre.tenant', NEW.tenant, true);
  INSERT INTO lacre_audit.entries (tenant_id, actor, action, resource, outcome, details)
  VALUES (NEW.tenant, NEW.actor, 'dead-letter.' || NEW.action, NEW.parked_id::text, 'allowed',
    jsonb_build_object('group', NEW.group_name, 'corrected', NEW.corrected));
  PERFORM set_config('lacre.tenant', coalesce(earlier, ''), true);
  RETURN NULL;
END $$;
CREATE TRIGGER audit AFTER INSERT ON lacre_streaming.actions
  FOR EACH ROW WHEN (NEW.tenant IS NOT NULL AND NEW.parked_id IS NOT NULL) EXECUTE FUNCTION lacre_audit.copy_action();

-- With no right to `at` or `id`, a service cannot backdate an entry.
GRANT USAGE ON SCHEMA lacre_audit TO lacre_admin, lacre_dispatch, lacre_query, lacre_seal;
GRANT INSERT (tenant_id, actor, action, resource, outcome, details) ON lacre_audit.entries
  TO lacre_admin, lacre_dispatch, lacre_query, lacre_seal;
GRANT SELECT ON lacre_audit.entries TO lacre_query;

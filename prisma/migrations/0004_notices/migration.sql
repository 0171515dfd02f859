CREATE TABLE notifications (
  tenant_id text NOT NULL,
  id uuid NOT NULL,
  user_id text NOT NULL,
  type text NOT NULL,
  token uuid,
  document_id uuid,
  created_at timestamptz(3) NOT NULL,
  read boolean NOT NULL DEFAULT false,
  mailed boolean NOT NULL DEFAULT false,
  PRIMARY KEY (tenant_id, id),
  UNIQUE (tenant_id, token, type, user_id),
  FOREIGN KEY (tenant_id, user_id) REFERENCES users
);
CREATE INDEX notifications_user ON notifications (tenant_id, user_id, created_at, id);

CREATE TABLE preferences (
  tenant_id text NOT NULL,
  user_id text NOT NULL,
  -- The types of notice that are not to be e-mailed.
  muted text[] NOT NULL,
  PRIMARY KEY (tenant_id, user_id),
  FOREIGN KEY (tenant_id, user_id) REFERENCES users
);

CREATE TABLE webhooks (
  tenant_id text NOT NULL REFERENCES tenants,
  id uuid NOT NULL,
  url text NOT NULL,
  events text[] NOT NULL,
  secret text NOT NULL,
  created_at timestamptz(3) NOT NULL,
  PRIMARY KEY (tenant_id, id)
);

CREATE TABLE deliveries (
  tenant_id text NOT NULL,
  id uuid NOT NULL,
  webhook_id uuid NOT NULL,
  type text NOT NULL,
  -- The very text that is signed and sent, each time.
  body text NOT NULL,
  state text NOT NULL CHECK (state IN ('pending', 'delivered', 'failed')),
  -- A replay begins a new round, and ends the retries of the one before.
  round integer NOT NULL DEFAULT 1,
  attempts jsonb NOT NULL DEFAULT '[]',
  due_at timestamptz(3),
  created_at timestamptz(3) NOT NULL,
  PRIMARY KEY (tenant_id, id),
  FOREIGN KEY (tenant_id, webhook_id) REFERENCES webhooks ON DELETE CASCADE
);
CREATE INDEX deliveries_webhook ON deliveries (tenant_id, webhook_id, created_at, id);
CREATE INDEX deliveries_age ON deliveries (tenant_id, created_at);

CALL lacre.confine_to_tenant('notifications');
CALL lacre.confine_to_tenant('preferences');
CALL lacre.confine_to_tenant('webhooks');
CALL lacre.confine_to_tenant('deliveries');

CALL lacre.allow_consuming('lacre_notify');
GRANT SELECT ON tenants, users, operations, preferences, webhooks TO lacre_notify;
GRANT SELECT, INSERT, UPDATE (mailed) ON notifications TO lacre_notify;
GRANT SELECT, INSERT, UPDATE (state, attempts, due_at) ON deliveries TO lacre_notify;

GRANT SELECT ON notifications, preferences, deliveries TO lacre_dispatch, lacre_query;
GRANT SELECT (tenant_id, id, url, events, created_at) ON webhooks TO lacre_dispatch, lacre_query;
GRANT UPDATE (read) ON notifications TO lacre_dispatch;
GRANT INSERT, UPDATE ON preferences TO lacre_dispatch;
GRANT INSERT, DELETE ON webhooks TO lacre_dispatch;
GRANT UPDATE (state, round, due_at) ON deliveries TO lacre_dispatch;
GRANT SELECT (tenant_id, state, created_at), DELETE ON deliveries TO lacre_scheduler;

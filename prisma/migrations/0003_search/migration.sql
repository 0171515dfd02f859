-- The text itself is in the object store. A document with no row here has not been read yet.
CREATE TABLE texts (
  tenant_id text NOT NULL,
  document_id uuid NOT NULL,
  state text NOT NULL CHECK (state IN ('ocr', 'ready', 'unreadable')),
  -- The numbers of the pages that need OCR, and how many of them have had it.
  ocr_pages integer[] NOT NULL DEFAULT '{}',
  ocr_done integer NOT NULL DEFAULT 0,
  problem text,
  PRIMARY KEY (tenant_id, document_id),
  FOREIGN KEY (tenant_id, document_id) REFERENCES documents
);

-- The indices that a change must be written to: the live one, and during a rebuild the next.
CREATE TABLE search_indices (
  tenant_id text NOT NULL REFERENCES tenants,
  name text NOT NULL,
  PRIMARY KEY (tenant_id, name)
);

-- Documents whose readers have changed since the index last showed them. A search asks the database about these.
CREATE TABLE search_backlog (
  tenant_id text NOT NULL,
  document_id uuid NOT NULL,
  revision integer NOT NULL,
  PRIMARY KEY (tenant_id, document_id)
);

CALL lacre.confine_to_tenant('texts');
CALL lacre.confine_to_tenant('search_indices');
CALL lacre.confine_to_tenant('search_backlog');

CALL lacre.allow_consuming('lacre_extract');
GRANT SELECT ON tenants, documents TO lacre_extract;
GRANT SELECT, INSERT, UPDATE ON texts TO lacre_extract;

CALL lacre.allow_consuming('lacre_index');
GRANT SELECT ON tenants, documents, grants, texts TO lacre_index, lacre_admin;
GRANT SELECT, INSERT ON search_indices TO lacre_index;
GRANT SELECT, INSERT, DELETE ON search_indices TO lacre_admin;
GRANT SELECT, DELETE ON search_backlog TO lacre_index, lacre_admin;

GRANT SELECT ON texts, search_indices, search_backlog TO lacre_dispatch, lacre_query;
GRANT INSERT, UPDATE ON search_backlog TO lacre_dispatch;

# After a change here or to a schema, run: npm run generate
title: Lacre's events
version: 1
doc: >-
  Values are Avro, in Confluent's wire format. They carry ids, never names or file contents.

headers:
  lacre-event-id: The event's own id, the same in every copy of it.
  lacre-tenant: The tenant's id.

topics:
  - name: capture.requested
    doc: Captures to seal.
    schema: capture-requested.avsc
    owner: dispatch
    key: tenant/token
    partitions: 4
    groups: [seal]

  - name: capture.requested-bulk
    doc: A tenant's captures beyond 20 unfinished.
    schema: capture-requested.avsc
    owner: dispatch
    key: tenant/token
    partitions: 4
    groups: [seal-bulk]

  - name: document.captured
    doc: Documents, once sealed and stored.
    schema: document-captured.avsc
    owner: seal
    key: tenant/documentId
    partitions: 4

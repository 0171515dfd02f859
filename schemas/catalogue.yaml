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
    groups: [extract, index, notify]

  - name: document.changed
    doc: Documents whose status or readers changed.
    schema: document-changed.avsc
    owner: dispatch
    key: tenant/documentId
    partitions: 4
    groups: [index]

  - name: document.text-extracted
    doc: Documents with new text.
    schema: text-extracted.avsc
    owner: extract
    key: tenant/documentId
    partitions: 4
    groups: [index]

  - name: ocr.requested
    doc: Scans to read, a few pages to an event.
    schema: ocr-requested.avsc
    owner: extract
    key: tenant/documentId
    partitions: 4
    groups: [ocr]

  - name: operation.changed
    doc: Operations that await signatures, failed or were cancelled.
    schema: operation-changed.avsc
    owner: seal
    key: tenant/token
    partitions: 4
    groups: [notify]

  - name: mail.requested
    doc: E-mails to send.
    schema: mail-requested.avsc
    owner: notify
    key: tenant/notificationId
    partitions: 4
    groups: [mail]

  - name: delivery.requested
    doc: Calls to webhooks. The key makes an endpoint's attempts of one number take turns.
    schema: delivery-requested.avsc
    owner: notify
    key: tenant/webhookId/attempt
    partitions: 4
    groups: [webhooks]

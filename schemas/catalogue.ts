/** The value of each topic, as its schema describes it. */
export interface Events {
  captureRequested: { token: string };
  captureRequestedBulk: { token: string };
  documentCaptured: { documentId: string; register: string; token: string; sha256: string; capturedAt: number };
}

export interface CatalogueEntry {
  name: string;
  schema: URL;
  partitions: number;
  /** The consumer groups that read it. Each has a dead-letter topic. */
  groups: string[];
}

const schema = (name: string): URL => new URL(`./${name}.avsc`, import.meta.url);

export const catalogue: Record<keyof Events, CatalogueEntry> = {
  captureRequested: { name: "capture.requested", schema: schema("capture-requested"), partitions: 4, groups: ["seal"] },
  captureRequestedBulk: {
    name: "capture.requested-bulk",
    schema: schema("capture-requested"),
    partitions: 4,
    groups: ["seal-bulk"],
  },
  documentCaptured: { name: "document.captured", schema: schema("document-captured"), partitions: 4, groups: [] },
};

/** Every key is the tenant's id, then the operation's token or the document's id. */
export const eventKey = (tenantId: string, id: string): string => `${tenantId}/${id}`;

export const idInKey = (key: string): string => key.slice(key.indexOf("/") + 1);

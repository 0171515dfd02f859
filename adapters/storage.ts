import { createHash, randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import type { BucketItem, Client } from "minio";
import type { PageText } from "../domain/page-text.js";
import { putWhole, s3Client } from "./s3.js";
import { required, type Settings } from "./settings.js";

const PDF = "application/pdf";
const TICKET_MS = 3_600_000;
const DOWNLOAD_SECONDS = 300;

export interface UploadTicket {
  id: string;
  url: string;
  fields: Record<string, string>;
  expiresAt: Date;
}

export interface StoredFile {
  tenantId: string;
  documentId: string;
  copy: "original" | "sealed" | "print";
  sha256: string;
}

/** The key says whose upload it is, so nobody can capture another's, and no row is needed to remember it. */
export function uploadKey(tenantId: string, userId: string, uploadId: string): string {
  return `${tenantId}/${createHash("sha256").update(userId).digest("hex").slice(0, 32)}/${uploadId.toLowerCase()}`;
}

/** Where a file waits for its signers, out of any ticket's reach. It is swept like an upload. */
export const heldKey = (tenantId: string, token: string): string => `${tenantId}/held/${token}`;

/** The key holds the content's hash, so a stale worker cannot overwrite the winner's file. */
const fileKey = ({ tenantId, documentId, copy, sha256 }: StoredFile): string =>
  `${tenantId}/${documentId}/${copy}-${sha256}.pdf`;

type TextOwner = Pick<StoredFile, "tenantId" | "documentId">;

/** The file's own text, OCR's from the nth page that needs it, or the two together. */
type TextPart = "native" | `ocr-${number}` | "whole";

const textKey = ({ tenantId, documentId }: TextOwner, part: TextPart): string =>
  `${tenantId}/${documentId}/text-${part}.json`;

const sizeOf = (response: IncomingMessage): number => Number(response.headers["content-length"]);

/** Into shared memory, which a thread reads with no copy. */
async function readShared(response: IncomingMessage): Promise<{ bytes: Buffer; sha256: string }> {
  const hash = createHash("sha256");
  const bytes = Buffer.from(new SharedArrayBuffer(sizeOf(response)));
  let filled = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    hash.update(chunk);
    filled += chunk.copy(bytes, filled);
  }
  return { bytes, sha256: hash.digest("hex") };
}

const codeOf = (error: unknown): unknown => (error as { code?: unknown }).code;

/** The object store: a bucket of uploads, which are temporary, and one of documents, which never change. */
export class Storage {
  readonly #client: Client;
  /** Signs URLs for the host that clients reach, which may not be the one that Lacre does. */
  readonly #signer: Client;
  readonly #uploads: string;
  readonly #documents: string;

  constructor(settings: Settings) {
    const url = new URL(required(settings, "LACRE_S3_URL"));
    const prefix = url.pathname.replaceAll("/", "") || "lacre";
    this.#client = s3Client(url);
    this.#signer = settings.LACRE_S3_PUBLIC_URL ? s3Client(url, new URL(settings.LACRE_S3_PUBLIC_URL)) : this.#client;
    this.#uploads = `${prefix}-uploads`;
    this.#documents = `${prefix}-documents`;
  }

  async createBuckets(): Promise<void> {
    for (const bucket of [this.#uploads, this.#documents]) {
      if (await this.#client.bucketExists(bucket)) continue;
      await this.#client.makeBucket(bucket).catch((error: unknown) => {
        if (codeOf(error) !== "BucketAlreadyOwnedByYou") throw error;
      });
    }
  }

  async check(): Promise<void> {
    if (!(await this.#client.bucketExists(this.#documents))) {
      throw new Error(`The bucket ${this.#documents} does not exist. Run: lacre migrate`);
    }
  }

  /** A form that stores exactly `size` bytes. It works, and can overwrite what it stored, until it expires. */
  async ticket(tenantId: string, userId: string, size: number): Promise<UploadTicket> {
    const id = randomUUID();
    const expiresAt = new Date(Date.now() + TICKET_MS);
    const policy = this.#signer.newPostPolicy();
    policy.setBucket(this.#uploads);
    policy.setKey(uploadKey(tenantId, userId, id));
    policy.setExpires(expiresAt);
    policy.setContentLengthRange(size, size);
    const { postURL, formData } = await this.#signer.presignedPostPolicy(policy);
    return { id, url: postURL, fields: formData, expiresAt };
  }

  /** Hashes an upload without holding it in memory. */
  async describeUpload(key: string): Promise<{ sha256: string; bytes: number; storedAt: Date } | undefined> {
    const response = await this.#openUpload(key);
    if (!response) return undefined;
    const hash = createHash("sha256");
    for await (const chunk of response) hash.update(chunk as Buffer);
    return {
      sha256: hash.digest("hex"),
      bytes: sizeOf(response),
      storedAt: new Date(response.headers["last-modified"] ?? Date.now()),
    };
  }

  async readUpload(key: string): Promise<{ bytes: Buffer; sha256: string } | undefined> {
    const response = await this.#openUpload(key);
    if (!response) return undefined;
    return readShared(response);
  }

  /** Throws if the bytes are not those that were stored. */
  async readFile(file: StoredFile): Promise<Buffer> {
    const read = await readShared((await this.#client.getObject(this.#documents, fileKey(file))) as IncomingMessage);
    if (read.sha256 !== file.sha256) throw new Error(`The stored file ${fileKey(file)} does not have its hash.`);
    return read.bytes;
  }

  async readText(owner: TextOwner, part: TextPart): Promise<PageText[]> {
    return (await json(await this.#client.getObject(this.#documents, textKey(owner, part)))) as PageText[];
  }

  putText(owner: TextOwner, part: TextPart, pages: PageText[]): Promise<void> {
    const bytes = Buffer.from(JSON.stringify(pages));
    const place = { bucketName: this.#documents, objectName: textKey(owner, part) };
    const sha256 = createHash("sha256").update(bytes).digest("hex");
    return putWhole(this.#client, { ...place, type: "application/json", bytes, sha256 });
  }

  async *uploadsBefore(tenantId: string, time: Date): AsyncGenerator<string> {
    for await (const item of this.#client.listObjectsV2(
      this.#uploads,
      `${tenantId}/`,
      true,
    ) as AsyncIterable<BucketItem>) {
      if (item.name !== undefined && item.lastModified < time) yield item.name;
    }
  }

  async removeUploads(keys: string[]): Promise<void> {
    if (keys.length > 0) await this.#client.removeObjects(this.#uploads, keys);
  }

  hold(key: string, file: { bytes: Uint8Array; sha256: string }): Promise<void> {
    return putWhole(this.#client, { bucketName: this.#uploads, objectName: key, type: PDF, ...file });
  }

  putFile(file: StoredFile, bytes: Uint8Array): Promise<void> {
    const place = { bucketName: this.#documents, objectName: fileKey(file) };
    return putWhole(this.#client, { ...place, type: PDF, bytes, sha256: file.sha256 });
  }

  heldUrl(key: string, fileName: string): Promise<string> {
    return this.#url(this.#uploads, key, fileName);
  }

  downloadUrl(file: StoredFile, fileName: string): Promise<string> {
    return this.#url(this.#documents, fileKey(file), fileName);
  }

  /** `fileName` must be plain ASCII with no quotes. */
  #url(bucket: string, key: string, fileName: string): Promise<string> {
    return this.#signer.presignedGetObject(bucket, key, DOWNLOAD_SECONDS, {
      "response-content-disposition": `inline; filename="${fileName}"`,
    });
  }

  async #openUpload(key: string): Promise<IncomingMessage | undefined> {
    try {
      return (await this.#client.getObject(this.#uploads, key)) as IncomingMessage;
    } catch (error) {
      if (codeOf(error) === "NoSuchKey") return undefined;
      throw error;
    }
  }
}

import { SchemaRegistry } from "@kafkajs/confluent-schema-registry";
import type { SchemaRegistryAPIClient } from "@kafkajs/confluent-schema-registry/dist/api/index.js";
import avsc from "avsc";
import { stringify } from "lossless-json";

export type Compatibility = `${"BACKWARD" | "FORWARD" | "FULL"}${"" | "_TRANSITIVE"}` | "NONE";

/** The registry did not answer, which says nothing about the message that needed it. */
export class RegistryUnavailable extends Error {}

export interface SubjectVersion {
  version: number;
  id: number;
  /** Its text. */
  schema: string;
  /** Absent for Avro. */
  schemaType?: string;
  references?: { subject: string; version: number }[];
}

const TIMEOUT_MS = 5_000;

const statusOf = (error: unknown): number | undefined => (error as { status?: number }).status;

/** A Confluent-compatible schema registry. */
export class Registry {
  /** Its URL with no credentials. */
  readonly address: string;
  readonly #client: SchemaRegistry;
  readonly #subjects: SchemaRegistryAPIClient["Subject"];

  constructor(url: string) {
    const { origin, pathname, username, password } = new URL(url);
    this.address = origin + pathname.replace(/\/$/, "");
    this.#client = new SchemaRegistry({
      host: this.address,
      auth: username ? { username: decodeURIComponent(username), password: decodeURIComponent(password) } : undefined,
      retry: { retries: 0 },
      middlewares: [() => ({ request: (request) => request.enhance({ timeout: TIMEOUT_MS }) })],
    });
    // The client's `register` refuses any subject whose level is not the one it is told, and sets one on new subjects.
    this.#subjects = (this.#client as unknown as { api: SchemaRegistryAPIClient }).api.Subject;
  }

  /** Undefined if the registry says that there is no such id, or that it is not an Avro schema's. */
  async schema(id: number): Promise<avsc.Type | undefined> {
    const schema: unknown = await this.#ask(() => this.#client.getSchema(id));
    return avsc.Type.isType(schema) ? (schema as avsc.Type) : undefined;
  }

  /** Undefined if the subject has no such version. */
  async idOf(subject: string, schema: unknown): Promise<number | undefined> {
    const reply = await this.#ask(() => this.#subjects.registered({ subject, body: bodyOf(schema) }));
    return reply?.data<{ id: number }>().id;
  }

  /** Registers a version. A new subject gets `compatibility`; one that exists keeps its level. */
  async register(subject: string, schema: unknown, compatibility: Compatibility): Promise<number> {
    const known = await this.idOf(subject, schema);
    if (known !== undefined) return known;
    const isNew = !(await this.#ask(() => this.#subjects.latestVersion({ subject })));
    const reply = await this.#ask(() => this.#subjects.register({ subject, body: bodyOf(schema) }));
    if (!reply) throw this.#notARegistry();
    if (isNew) await this.setLevel(subject, compatibility);
    return reply.data<{ id: number }>().id;
  }

  async subjects(): Promise<string[]> {
    const subjects = (await this.#ask(() => this.#subjects.all()))?.data<unknown>();
    if (!Array.isArray(subjects)) throw this.#notARegistry();
    return subjects as string[];
  }

  /** Undefined if there is none, or it was deleted. */
  async version(subject: string, version: number | "latest"): Promise<SubjectVersion | undefined> {
    return (await this.#ask(() => this.#subjects.version({ subject, version })))?.data<SubjectVersion>();
  }

  /** Undefined if the subject has none of its own. */
  async levelOf(subject: string): Promise<Compatibility | undefined> {
    const reply = await this.#ask(() => this.#subjects.config({ subject }));
    return reply?.data<{ compatibilityLevel: Compatibility }>().compatibilityLevel;
  }

  async setLevel(subject: string, compatibility: Compatibility): Promise<void> {
    const reply = await this.#ask(() => this.#subjects.updateConfig({ subject, body: { compatibility } }));
    if (!reply) throw new Error(`The registry did not let the level of ${subject} be set.`);
  }

  #notARegistry(): Error {
    return new RegistryUnavailable(`${this.address} is not a schema registry. Is its path missing?`);
  }

  async #ask<Reply>(request: () => Promise<Reply>): Promise<Reply | undefined> {
    try {
      return await request();
    } catch (cause) {
      const status = statusOf(cause);
      if (status === 404) return undefined;
      // A dropped connection surfaces as 400, so only these statuses, or none, are answers about the schema itself.
      if (status === undefined || status === 409 || status === 422) throw cause;
      const state = status === 401 || status === 403 ? `refuses these credentials (${status})` : "is not answering";
      throw new RegistryUnavailable(`The schema registry at ${this.address} ${state}`, { cause });
    }
  }
}

/** Always one spelling, because Apicurio takes other white space for a new version. */
const bodyOf = (schema: unknown): { schema: string } => ({ schema: stringify(schema) ?? "" });

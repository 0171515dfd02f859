import { SchemaRegistry } from "@kafkajs/confluent-schema-registry";
import type { SchemaRegistryAPIClient } from "@kafkajs/confluent-schema-registry/dist/api/index.js";
import avsc from "avsc";

export type Compatibility = `${"BACKWARD" | "FORWARD" | "FULL"}${"" | "_TRANSITIVE"}` | "NONE";

/** The registry did not answer, which says nothing about the message that needed it. */
export class RegistryUnavailable extends Error {}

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
    if (!reply) throw new RegistryUnavailable(`${this.address} is not a schema registry. Is its path missing?`);
    if (isNew) await this.#ask(() => this.#subjects.updateConfig({ subject, body: { compatibility } }));
    return reply.data<{ id: number }>().id;
  }

  async #ask<Reply>(request: () => Promise<Reply>): Promise<Reply | undefined> {
    try {
      return await request();
    } catch (cause) {
      const status = statusOf(cause);
      if (status === 404) return undefined;
      // A dropped connection surfaces as 400, so only these statuses, or none, are answers about the schema itself.
      if (status === undefined || status === 409 || status === 422) throw cause;
      throw new RegistryUnavailable(`The schema registry at ${this.address} is not answering`, { cause });
    }
  }
}

/** Always one spelling, because Apicurio takes other white space for a new version. */
const bodyOf = (schema: unknown): { schema: string } => ({ schema: JSON.stringify(schema) });

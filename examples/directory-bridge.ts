// Keeps a tenant's users and roles in step with a personnel database, from Debezium's change events, through Lacre's
// HTTP API. docs/tenants.md has its settings. LACRE_DATABASE_URL is a database of the bridge's own, for its retries.
import { LacreClient, LacreError, UnreachableError } from "lacre/client";
import { connect, deadLetterTopic, type Outcome, pgDatabase, reject, unavailable } from "lacre/streaming";
import pg from "pg";

/** A row of either table: people (id, name, email, active), or roles (id, person_id, unit, title, active). */
interface Row {
  id: string | number;
  active?: boolean;
  name: string;
  email?: string | null;
  person_id: string | number;
  unit: string;
  title: string;
}

interface Change {
  /** Created, updated, deleted, read by a snapshot, or truncated. */
  op?: "c" | "u" | "d" | "r" | "t";
  before?: Row | null;
  after?: Row | null;
  source?: { table?: string };
  /** With `schemas.enable`, the change is in here. */
  payload?: Change;
}

function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name}.`);
  return value;
}

const lacre = new LacreClient({ url: setting("LACRE_URL"), apiKey: setting("LACRE_API_KEY"), retries: 0 });

/** Every call states a row's whole value, so one that is repeated after a crash does no harm. */
async function apply({ op, before, after, source }: Change): Promise<unknown> {
  const table = source?.table;
  if (table !== "people" && table !== "roles") return undefined;
  const row = op === "d" ? before : after;
  if (row?.id === undefined) return reject(`Cannot apply a change of kind "${op}" that names no row.`);

  const [id, active] = [String(row.id), Boolean(row.active ?? true)];
  if (op === "d") return table === "people" ? lacre.deactivateUser(id) : lacre.deactivateRole(id);
  if (table === "people") return lacre.putUser(id, { name: row.name, email: row.email || null, active });
  return lacre.putRole(id, { user: String(row.person_id), unit: row.unit, title: row.title, active });
}

function outcomeOf(error: unknown, { op }: Change): Outcome | undefined {
  if (error instanceof UnreachableError) return unavailable(error);
  if (!(error instanceof LacreError)) throw error;
  // A revoked key is no fault of this message's, and would otherwise kill every one.
  if ([401, 403, 429, 502, 503, 504].includes(error.status)) return unavailable(error);
  if (error.status === 404 && op === "d") return undefined;
  const codes = error.errors.map(({ field, code }) => `${field} ${code}`).join(", ") || error.code;
  // A role and its person have different keys, so the role may come first.
  if (error.status >= 500 || codes === "user user_not_found") throw new Error(codes);
  return reject(codes);
}

const pool = new pg.Pool({ connectionString: setting("LACRE_DATABASE_URL") });
const streaming = await connect({ brokers: setting("LACRE_KAFKA_BROKERS").split(","), database: pgDatabase(pool) });
await streaming.migrate();

const [name, group] = [setting("BRIDGE_TOPIC"), "directory-bridge"];
const changes = await streaming.topic<Change | null>({ name, format: "json" });
await streaming.relay({ topics: [deadLetterTopic(name, group)] });
await changes.consume({
  group,
  concurrency: 8,
  retry: { attempts: 10 },
  handler({ value }) {
    // The tombstone that follows a delete says nothing new.
    const change = value?.payload ?? value ?? {};
    return apply(change).catch((error: unknown) => outcomeOf(error, change));
  },
});

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void streaming.close().then(() => pool.end()));
console.log(`Applying ${name}.`);

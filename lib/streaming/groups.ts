import { setTimeout } from "node:timers/promises";
import { type Accountable, accountOf } from "./actor.js";
import type { Database } from "./database/database.js";
import type { Kafka } from "./kafka/client.js";
import { lagsOf } from "./kafka/groups.js";
import { describeError, type Logger } from "./logger.js";

export interface GroupStatus {
  group: string;
  topics: string[];
  /** Whether any consumer is running. */
  active: boolean;
  /** Offsets not yet committed. Null if Kafka could not say. */
  lag: number | null;
  /** In the database, to be retried or waiting behind another. The dead are not counted. */
  parked: number;
  dead: number;
  paused: boolean;
  /** The operator's reason, or the outage's error. */
  reason: string | null;
  /** The operator. Null in an outage, which ends by itself. */
  pausedBy: string | null;
  /** The age of the oldest event for its topics that is still in this database's outbox. */
  outboxAgeMs: number | null;
}

const OUTBOX_AGES = `
  SELECT t.topic, (
    SELECT greatest(0, floor(extract(epoch FROM now() - o.created_at) * 1000))::float8
    FROM lacre_streaming.outbox o WHERE o.topic = t.topic ORDER BY o.id LIMIT 1) AS "ageMs"
  FROM lacre_streaming.outbox_topics t`;

const GROUPS = `
  SELECT g."group", g.topics, live.count > 0 AS active, counts.parked, counts.dead,
    (z.actor IS NOT NULL OR live.outage IS NOT NULL) AS paused,
    CASE WHEN z.actor IS NULL THEN live.outage ELSE z.reason END AS reason, z.actor AS "pausedBy",
    (SELECT max("ageMs") FROM (${OUTBOX_AGES}) ages WHERE topic = ANY (g.topics)) AS "outboxAgeMs"
  FROM (SELECT group_name AS "group", array_agg(topic ORDER BY topic) AS topics FROM lacre_streaming.subscriptions GROUP BY 1) g
  LEFT JOIN lacre_streaming.pauses z ON z.group_name = g."group",
  LATERAL (SELECT count(*), min(outage) AS outage FROM lacre_streaming.live_partitions WHERE group_name = g."group") live,
  LATERAL (
    SELECT (count(*) FILTER (WHERE d.state NOT IN ('dead', 'done')))::int AS parked,
      (count(*) FILTER (WHERE d.state = 'dead'))::int AS dead
    FROM lacre_streaming.partitions p JOIN lacre_streaming.parked d ON d.partition_id = p.id WHERE p.group_name = g."group"
  ) counts
  ORDER BY 1`;

const CHANGES = {
  pause: `INSERT INTO lacre_streaming.pauses (group_name, actor, reason) VALUES ($1, $2, $3)
    ON CONFLICT (group_name) DO UPDATE SET actor = $2, reason = $3`,
  resume: "DELETE FROM lacre_streaming.pauses WHERE group_name = $1",
};

/** The consumer groups that have run on this database. */
export class Groups<Tx> {
  readonly #database: Database<Tx>;
  readonly #kafka: Kafka | undefined;
  readonly #logger: Logger;

  constructor(database: Database<Tx>, kafka: Kafka | undefined, logger: Logger) {
    this.#database = database;
    this.#kafka = kafka;
    this.#logger = logger;
  }

  /** It answers while Kafka is down too, which is when it is most needed. */
  async list(): Promise<GroupStatus[]> {
    const groups = await this.#database.query<Omit<GroupStatus, "lag">>(GROUPS);
    const lags = await (this.#kafka &&
      lagsOf(this.#kafka, groups).catch((error: unknown) => {
        this.#logger.warn({ error: describeError(error) }, "Kafka did not give the lag");
      }));
    return groups.map(({ group, topics, active, ...rest }, index) => ({
      group,
      topics,
      active,
      lag: lags?.[index] ?? null,
      ...rest,
    }));
  }

  /** For each topic with events still to be relayed, the age of the oldest. */
  outbox(): Promise<{ topic: string; ageMs: number }[]> {
    return this.#database.query(OUTBOX_AGES);
  }

  /** Resolves once no running consumer will start another message. False if there is no such group. */
  async pause(group: string, account: Accountable = {}): Promise<boolean> {
    if (!(await this.#change("pause", group, account))) return false;
    const unaware = `SELECT 1 FROM lacre_streaming.live_partitions JOIN lacre_streaming.pauses USING (group_name)
      WHERE group_name = $1 AND NOT paused`;
    while ((await this.#database.query(unaware, [group])).length > 0) await setTimeout(50);
    return true;
  }

  /** False if there is no such group. */
  resume(group: string, account: Accountable = {}): Promise<boolean> {
    return this.#change("resume", group, account);
  }

  async #change(action: keyof typeof CHANGES, group: string, account: Accountable): Promise<boolean> {
    const known = await this.#database.query("SELECT 1 FROM lacre_streaming.subscriptions WHERE group_name = $1", [
      group,
    ]);
    if (known.length === 0) return false;
    const { actor, reason } = accountOf(account);
    await this.#database.query(
      `WITH changed AS (${CHANGES[action]} RETURNING 1)
       INSERT INTO lacre_streaming.actions (action, actor, reason, group_name) SELECT $4, $2, $3, $1 FROM changed`,
      [group, actor, reason, action],
    );
    return true;
  }
}

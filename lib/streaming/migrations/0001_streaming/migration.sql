-- Outbox

CREATE TABLE lacre_streaming.outbox (
  id bigint GENERATED ALWAYS AS IDENTITY,
  topic text NOT NULL,
  key bytea,
  value bytea,
  headers bytea NOT NULL,
  size integer NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (topic, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);

-- Always empty. A row that is inserted and deleted still makes a second insert of its key wait for the end of the
-- transaction. That is a lock per key with no limit on their number, where advisory locks run out at about 20,000.
CREATE UNLOGGED TABLE lacre_streaming.key_locks (hash bigint PRIMARY KEY)
  WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);

-- Adds events to the outbox and returns the transaction's id, for `announce`. Ids are taken while the keys are locked,
-- so for each key the order of ids is the order of commits.
CREATE FUNCTION lacre_streaming.publish(p_topic text, p_keys bytea[], p_values bytea[], p_headers bytea[])
RETURNS text LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
  hashes bigint[] := ARRAY(
    SELECT DISTINCT hashtextextended(p_topic || ' ' || encode(key, 'hex'), 0)
    FROM unnest(p_keys) AS key WHERE key IS NOT NULL ORDER BY 1);
  transaction_id text := pg_current_xact_id()::text;
BEGIN
  INSERT INTO lacre_streaming.key_locks SELECT unnest(hashes);
  DELETE FROM lacre_streaming.key_locks WHERE hash = ANY (hashes);
  INSERT INTO lacre_streaming.outbox (topic, key, value, headers, size)
  SELECT p_topic, key, value, headers, 32 + coalesce(length(key), 0) + coalesce(length(value), 0) + length(headers)
  FROM unnest(p_keys, p_values, p_headers) AS event (key, value, headers);
  PERFORM pg_advisory_xact_lock(hashtextextended('lacre_streaming ' || transaction_id, 0));
  RETURN transaction_id;
END $$;
REVOKE ALL ON FUNCTION lacre_streaming.publish FROM PUBLIC;

-- Waits, briefly, for a publishing transaction to end, and then wakes the relays. A NOTIFY inside that transaction
-- would make every commit in the cluster queue for one lock.
CREATE FUNCTION lacre_streaming.announce(p_topic text, p_transaction_id text)
RETURNS boolean LANGUAGE plpgsql SET lock_timeout = '200ms' AS $$
BEGIN
  PERFORM pg_advisory_xact_lock_shared(hashtextextended('lacre_streaming ' || p_transaction_id, 0));
  PERFORM pg_notify('lacre_outbox', p_topic);
  RETURN true;
EXCEPTION WHEN lock_not_available THEN
  RETURN false;
END $$;

-- Takes a topic's oldest events, unless another relay has the topic. The caller commits once Kafka has them.
-- Ids are handed out before commit, so "id > last" would skip a slow transaction's rows.
CREATE FUNCTION lacre_streaming.take_outbox(p_topic text, p_rows integer, p_bytes integer, p_idle_ms integer)
RETURNS TABLE (key bytea, value bytea, headers bytea) LANGUAGE plpgsql AS $$
BEGIN
  IF NOT pg_try_advisory_xact_lock(hashtext('lacre_streaming.outbox'), hashtext(p_topic)) THEN RETURN; END IF;
  -- A frozen relay would otherwise keep the topic for ever.
  PERFORM set_config('idle_in_transaction_session_timeout', p_idle_ms::text, true);
  -- Should this commit be lost, the events are only sent again.
  PERFORM set_config('synchronous_commit', 'off', true);
  RETURN QUERY
  WITH oldest AS (
    SELECT o.ctid, o.size, sum(o.size) OVER (ORDER BY o.id ROWS UNBOUNDED PRECEDING) AS total
    FROM lacre_streaming.outbox o WHERE o.topic = p_topic ORDER BY o.id LIMIT p_rows
  ), taken AS (
    DELETE FROM lacre_streaming.outbox o
    WHERE o.ctid = ANY (ARRAY(SELECT ctid FROM oldest WHERE total <= p_bytes OR total = size))
    RETURNING o.id, o.key, o.value, o.headers
  )
  SELECT t.key, t.value, t.headers FROM taken t ORDER BY t.id;
END $$;

CREATE VIEW lacre_streaming.outbox_topics AS
  WITH RECURSIVE topics AS (
    SELECT min(topic) AS topic FROM lacre_streaming.outbox
    UNION ALL
    SELECT (SELECT min(o.topic) FROM lacre_streaming.outbox o WHERE o.topic > t.topic) FROM topics t WHERE t.topic IS NOT NULL
  )
  SELECT topic FROM topics WHERE topic IS NOT NULL;

-- Consumers

-- Who may write for a group's partition: the consumer that holds the current epoch.
CREATE TABLE lacre_streaming.partitions (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  group_name text NOT NULL,
  topic text NOT NULL,
  partition integer NOT NULL,
  epoch integer NOT NULL DEFAULT 0,
  -- False once an owner has let go in good order.
  owned boolean NOT NULL DEFAULT false,
  -- Takeovers from an owner that did not let go, since the committed offset last moved.
  crashes integer NOT NULL DEFAULT 0,
  -- An offset that Kafka accepted. Being fed from below it means that the group was reset or the topic made again.
  committed bigint NOT NULL DEFAULT 0,
  -- An owner that let go had finished or parked everything below this, whether or not Kafka heard of it.
  handed_over bigint NOT NULL DEFAULT 0,
  -- What the owner last said of itself.
  seen_at timestamptz NOT NULL DEFAULT now(),
  paused boolean NOT NULL DEFAULT false,
  outage text,
  -- Inbox rows from before this time can go once the log starts at this offset.
  prune_before timestamptz,
  prune_at_offset bigint,
  UNIQUE (group_name, topic, partition)
);

-- An owner checks in every two seconds.
CREATE VIEW lacre_streaming.live_partitions AS
  SELECT * FROM lacre_streaming.partitions WHERE owned AND seen_at > now() - interval '4 seconds';

-- How each group reads each topic, so that its dead letters can be shown and corrected from the database alone.
CREATE TABLE lacre_streaming.subscriptions (
  group_name text NOT NULL,
  topic text NOT NULL,
  encoding jsonb NOT NULL,
  PRIMARY KEY (group_name, topic)
);

CREATE TABLE lacre_streaming.pauses (
  group_name text PRIMARY KEY,
  actor text NOT NULL,
  reason text
);

CREATE TABLE lacre_streaming.inbox (
  group_name text NOT NULL,
  event_id text NOT NULL,
  partition_id integer NOT NULL,
  applied_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (event_id, group_name)
);
CREATE INDEX inbox_age ON lacre_streaming.inbox (partition_id, applied_at);

-- Messages taken off their partition. Only the first unfinished row of a lane is ever due or dead.
-- A done row stays, emptied, until the committed offset passes it, so that a replay skips it.
CREATE TABLE lacre_streaming.parked (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  partition_id integer NOT NULL,
  -- Negative for a row from before its group was reset or its topic made again.
  "offset" bigint NOT NULL,
  lane text COLLATE "C" NOT NULL,
  event_id text NOT NULL,
  tenant text,
  key bytea,
  value bytea,
  headers bytea NOT NULL,
  state text NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'due', 'dead', 'discarded', 'done')),
  due_at timestamptz,
  -- In its owner's memory now.
  leased boolean NOT NULL,
  -- Was in flight when its process died.
  suspect boolean NOT NULL,
  attempts integer NOT NULL DEFAULT 0,
  -- [{attempt, at, error}], the latest 50.
  errors jsonb NOT NULL DEFAULT '[]',
  error text,
  cause text,
  parked_at timestamptz NOT NULL DEFAULT now(),
  dead_at timestamptz,
  UNIQUE (partition_id, "offset")
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX parked_lane ON lacre_streaming.parked (lane, partition_id, "offset") WHERE state <> 'done';
CREATE INDEX parked_due ON lacre_streaming.parked (partition_id, due_at) WHERE due_at IS NOT NULL AND NOT leased;
CREATE INDEX parked_done ON lacre_streaming.parked (partition_id, "offset") WHERE state = 'done';
CREATE INDEX parked_dead ON lacre_streaming.parked (id) WHERE state = 'dead';

-- Who redrove, discarded, paused or resumed what, and why. It is never pruned.
CREATE TABLE lacre_streaming.actions (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT now(),
  action text NOT NULL,
  actor text NOT NULL,
  reason text,
  group_name text NOT NULL,
  topic text,
  parked_id bigint,
  event_id text,
  tenant text,
  error text,
  corrected boolean NOT NULL DEFAULT false,
  replaced_value bytea
);
CREATE INDEX actions_parked ON lacre_streaming.actions (parked_id);

-- Fails unless the caller still owns the partition, and keeps a takeover waiting until the caller's transaction ends.
CREATE FUNCTION lacre_streaming.fence(p_partition integer, p_epoch integer, p_idle_ms integer)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('idle_in_transaction_session_timeout', p_idle_ms::text, true),
    pg_advisory_xact_lock_shared(hashtext('lacre_streaming.partitions'), p_partition);
  IF NOT EXISTS (SELECT FROM lacre_streaming.partitions WHERE id = p_partition AND epoch = p_epoch) THEN
    RAISE 'lacre_fenced: another consumer has taken this partition';
  END IF;
  RETURN true;
END $$;

-- True if this transaction is the first to apply the event for the group.
CREATE FUNCTION lacre_streaming.claim(p_partition integer, p_epoch integer, p_idle_ms integer, p_group text, p_event text)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  PERFORM lacre_streaming.fence(p_partition, p_epoch, p_idle_ms);
  INSERT INTO lacre_streaming.inbox (group_name, event_id, partition_id) VALUES (p_group, p_event, p_partition)
  ON CONFLICT DO NOTHING;
  RETURN FOUND;
END $$;

-- With p_patient it takes nothing from an owner that is alive, and so is about to hand the partition over.
CREATE FUNCTION lacre_streaming.take_partition(
  p_group text, p_topic text, p_partition integer, p_patient boolean, p_rewound boolean
) RETURNS SETOF lacre_streaming.partitions LANGUAGE plpgsql AS $$
DECLARE
  found_id integer;
  shift bigint;
BEGIN
  INSERT INTO lacre_streaming.partitions (group_name, topic, partition)
  SELECT p_group, p_topic, p_partition
  WHERE NOT EXISTS (
    SELECT FROM lacre_streaming.partitions WHERE (group_name, topic, partition) = (p_group, p_topic, p_partition))
  ON CONFLICT DO NOTHING;
  SELECT id INTO found_id FROM lacre_streaming.partitions
  WHERE (group_name, topic, partition) = (p_group, p_topic, p_partition);
  IF p_patient AND EXISTS (SELECT FROM lacre_streaming.live_partitions WHERE id = found_id) THEN RETURN; END IF;

  PERFORM pg_advisory_xact_lock(hashtext('lacre_streaming.partitions'), found_id);
  UPDATE lacre_streaming.parked SET leased = false, suspect = true WHERE partition_id = found_id AND leased;
  -- The offsets are about to be used again, so the parked rows move below zero and keep their place in each lane.
  IF p_rewound THEN
    DELETE FROM lacre_streaming.parked WHERE partition_id = found_id AND state = 'done';
    SELECT max("offset") - least(min("offset"), 0) + 1 INTO shift FROM lacre_streaming.parked WHERE partition_id = found_id;
    UPDATE lacre_streaming.parked
    SET "offset" = "offset" - shift, lane = CASE WHEN lane LIKE '#%' THEN '#' || "offset" - shift ELSE lane END
    WHERE partition_id = found_id;
    UPDATE lacre_streaming.partitions SET committed = 0, handed_over = 0, prune_at_offset = NULL WHERE id = found_id;
  END IF;
  RETURN QUERY
  UPDATE lacre_streaming.partitions
  SET epoch = epoch + 1, owned = true, crashes = CASE WHEN owned THEN crashes + 1 ELSE 0 END,
    seen_at = now(), paused = false, outage = NULL
  WHERE id = found_id RETURNING *;
END $$;

CREATE FUNCTION lacre_streaming.release_partition(p_partition integer, p_epoch integer, p_committed bigint, p_handed_over bigint)
RETURNS boolean LANGUAGE sql AS $$
  SELECT lacre_streaming.fence(p_partition, p_epoch, 0);
  UPDATE lacre_streaming.parked SET leased = false WHERE partition_id = p_partition AND leased;
  UPDATE lacre_streaming.partitions
  SET owned = false, committed = greatest(committed, p_committed), handed_over = greatest(handed_over, p_handed_over)
  WHERE id = p_partition RETURNING true;
$$;

-- Records how a consumer is, for the partitions that it owns, and says whether an operator has paused its group.
CREATE FUNCTION lacre_streaming.check_in(p_group text, p_owned jsonb, p_paused boolean, p_outage text)
RETURNS boolean LANGUAGE sql AS $$
  UPDATE lacre_streaming.partitions p
  SET seen_at = now(), paused = p_paused, outage = p_outage, committed = greatest(p.committed, o.committed)
  FROM jsonb_to_recordset(p_owned) AS o (id integer, epoch integer, committed bigint)
  WHERE (p.id, p.epoch) = (o.id, o.epoch)
    AND (p.seen_at < now() - interval '1.75 seconds' OR (p.paused, p.outage) IS DISTINCT FROM (p_paused, p_outage));
  SELECT EXISTS (SELECT FROM lacre_streaming.pauses WHERE group_name = p_group);
$$;

-- Deletes up to p_rows inbox rows of events that can no longer be delivered, and returns how many.
-- Every copy of an event that was applied a day before the log ended at some offset lies below that offset. The day
-- allows for a relay that sent a batch, died before deleting it, and was slow to be replaced.
CREATE FUNCTION lacre_streaming.prune_inbox(p_partition integer, p_start bigint, p_end bigint, p_rows integer)
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
  mark lacre_streaming.partitions;
  deleted integer := 0;
BEGIN
  SELECT * INTO mark FROM lacre_streaming.partitions WHERE id = p_partition;
  IF mark.prune_at_offset > p_start THEN RETURN 0; END IF;
  IF mark.prune_at_offset IS NOT NULL THEN
    DELETE FROM lacre_streaming.inbox WHERE ctid = ANY (ARRAY(
      SELECT i.ctid FROM lacre_streaming.inbox i
      WHERE i.partition_id = p_partition AND i.applied_at < mark.prune_before AND NOT EXISTS (
        SELECT FROM lacre_streaming.parked d WHERE d.partition_id = p_partition AND d.event_id = i.event_id)
      LIMIT p_rows));
    GET DIAGNOSTICS deleted = ROW_COUNT;
  END IF;
  IF deleted < p_rows THEN
    UPDATE lacre_streaming.partitions SET prune_before = now() - interval '1 day', prune_at_offset = p_end
    WHERE id = p_partition;
  END IF;
  RETURN deleted;
END $$;

-- Applies all that an owner has to say about its parked messages, and leases it up to p_lease lanes that are due.
-- Safe to repeat, for when a commit's reply is lost: p_holding then lists the offsets that the owner does hold.
CREATE FUNCTION lacre_streaming.settle(
  p_partition integer, p_epoch integer, p_committed bigint, p_holding bigint[], p_lease integer,
  p_parks jsonb, p_keys bytea[], p_values bytea[], p_headers bytea[], p_updates jsonb
) RETURNS SETOF lacre_streaming.parked LANGUAGE plpgsql
-- The table swings between empty and huge faster than its statistics follow.
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
  change record;
BEGIN
  PERFORM lacre_streaming.fence(p_partition, p_epoch, 15000);

  IF p_holding IS NOT NULL THEN
    UPDATE lacre_streaming.parked SET leased = false
    WHERE partition_id = p_partition AND leased AND "offset" <> ALL (p_holding);
  END IF;

  INSERT INTO lacre_streaming.parked (partition_id, "offset", lane, event_id, tenant, leased, suspect, key, value, headers)
  SELECT p_partition, p.* FROM ROWS FROM (
    jsonb_to_recordset(p_parks) AS ("offset" bigint, lane text, "eventId" text, tenant text, leased boolean, suspect boolean),
    unnest(p_keys), unnest(p_values), unnest(p_headers)
  ) AS p
  ON CONFLICT DO NOTHING;

  FOR change IN SELECT * FROM jsonb_to_recordset(p_updates)
    AS ("offset" bigint, state text, "dueInMs" float8, attempts integer, error text, cause text, running boolean)
  LOOP
    IF change.state = 'done' AND change."offset" < p_committed THEN
      DELETE FROM lacre_streaming.parked WHERE partition_id = p_partition AND "offset" = change."offset";
    ELSIF change.state = 'done' THEN
      UPDATE lacre_streaming.parked SET state = 'done', due_at = NULL, leased = false, value = NULL, headers = ''
      WHERE partition_id = p_partition AND "offset" = change."offset";
    ELSIF change.state = 'waiting' THEN
      UPDATE lacre_streaming.parked SET leased = false WHERE partition_id = p_partition AND "offset" = change."offset";
    ELSE
      UPDATE lacre_streaming.parked SET
        state = change.state,
        due_at = now() + change."dueInMs" * interval '1 millisecond',
        dead_at = CASE WHEN change.state = 'dead' THEN now() END,
        attempts = change.attempts,
        leased = change.running,
        suspect = change.running,
        error = coalesce(change.error, error),
        cause = coalesce(change.cause, cause),
        errors = CASE WHEN change.error IS NULL THEN errors ELSE
          CASE WHEN jsonb_array_length(errors) < 50 THEN errors ELSE errors - 0 END
          || jsonb_build_object('attempt', change.attempts, 'at', now(), 'error', change.error) END
      WHERE partition_id = p_partition AND "offset" = change."offset";
    END IF;
  END LOOP;

  UPDATE lacre_streaming.parked SET state = 'due', due_at = now()
  WHERE state = 'waiting' AND id = ANY (ARRAY(
    SELECT (
      SELECT head.id FROM lacre_streaming.parked head
      WHERE head.lane = changed.lane AND head.partition_id = p_partition AND head.state <> 'done'
      ORDER BY head.lane, head.partition_id, head."offset" LIMIT 1)
    FROM (SELECT DISTINCT lane COLLATE "C" AS lane FROM jsonb_to_recordset(p_parks || p_updates) AS (lane text)) changed));

  DELETE FROM lacre_streaming.parked WHERE partition_id = p_partition AND state = 'done' AND "offset" < p_committed;
  IF p_committed > 0 THEN
    UPDATE lacre_streaming.partitions SET crashes = 0 WHERE id = p_partition AND crashes > 0;
  END IF;

  -- A head that has not failed brings the small rows behind it along, or a busy key would get one message a round trip.
  RETURN QUERY
  WITH heads AS (
    SELECT id, lane, "offset", state = 'due' AND attempts = 0 AND NOT suspect AS hopeful FROM lacre_streaming.parked
    WHERE partition_id = p_partition AND due_at <= now() AND NOT leased ORDER BY due_at LIMIT p_lease
  ), followers AS (
    SELECT behind.id FROM heads, LATERAL (
      SELECT w.id, bool_and(
        w.state = 'waiting' AND NOT w.suspect AND
        coalesce(length(w.key), 0) + coalesce(length(w.value), 0) + length(w.headers) <= 8192
      ) OVER (ORDER BY w."offset" ROWS UNBOUNDED PRECEDING) AS fits
      FROM lacre_streaming.parked w
      WHERE heads.hopeful AND w.lane = heads.lane AND w.partition_id = p_partition AND w.state <> 'done'
        AND w."offset" > heads."offset"
      ORDER BY w."offset" LIMIT 31
    ) behind WHERE behind.fits
  )
  UPDATE lacre_streaming.parked SET leased = true
  WHERE id = ANY (ARRAY(SELECT id FROM heads UNION ALL SELECT id FROM followers))
  RETURNING *;
END $$;

// An application's process, for tests to kill and freeze. It prints "ready", and then "handling NAME" for each attempt.
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { connect } from "lacre/streaming";
import { nameOf, openClient, writeRow } from "./clients.js";

const { client, url, connection, topic, relay, consume, workMs, crashOn, holdBefore, holdInside } = JSON.parse(
  process.argv[2],
);
const { pool, database } = openClient(client, url);
const streaming = await connect({ ...connection, database });

async function hold() {
  const released = once(process, "SIGUSR2");
  console.log("holding");
  await released;
}

async function handler(message) {
  const name = nameOf(message);
  console.log(`handling ${name}`);
  if (name === crashOn) process.kill(process.pid, "SIGKILL");
  if (workMs) await setTimeout(Math.random() * workMs);
  try {
    if (name === holdBefore) await hold();
    await message.transaction(async (tx) => {
      await writeRow(database, tx, consume.group, message);
      if (name === holdInside) await hold();
    });
  } catch (error) {
    console.log(`refused ${name}`);
    throw error;
  }
}

process.once("SIGTERM", () => streaming.close().then(() => pool.end()));
if (relay) await streaming.relay();
if (consume) await (await streaming.topic(topic)).consume({ ...consume, handler });
console.log("ready");

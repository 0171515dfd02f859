import { expect, vi } from "vitest";
import { env } from "./stack.js";

export const searchServer = (path, init) => fetch(env.LACRE_SEARCH_URL + path, init);

/** Resolves to the document, once nothing more of its text is to be read. */
export async function textRead({ client }, id) {
  await expect
    .poll(async () => (await client.document(id)).text.state, { timeout: 600_000, interval: 200 })
    .toMatch(/ready|unreadable/);
  return client.document(id);
}

/** Waits until searches see a document that has not been changed, with its whole text. */
export async function indexed({ slug }, id) {
  const version = async () =>
    (await (await searchServer(`/lacre.${slug}/_doc/${id}?realtime=false&_source=false`)).json())._version ?? 0;
  await vi.waitUntil(async () => (await version()) >= 3, { timeout: 300_000 });
}

/** Captures a file, and resolves to its id once it can be found by its text. */
export async function findable(user, file, fields) {
  const { id } = await user.captured(await file, fields);
  await indexed(user, id);
  return id;
}

import { join } from "node:path";
import { downloadsFolder } from "../../cli/stack/home.js";
import { installFromConda } from "../../cli/stack/install/programs.js";
import { cliFor, removeHome, temporaryFolder } from "./cli.js";

/** Starts a stack in a home of its own. With LACRE_TEST_HOME, that home is used and left running, for quick reruns. */
export default async function setup(project) {
  const kept = process.env.LACRE_TEST_HOME;
  const home = kept ?? temporaryFolder();
  const lacre = cliFor(home);
  const up = lacre.begin(["up", "--detach", "--json"]);
  up.child.stderr.pipe(process.stderr);
  const { status, stdout } = await up.ended;
  if (status !== 0) throw new Error(`The tests' stack did not start. Its logs are in ${home}.`);
  // The stack outlives the process that started it, so an interrupted run must stop it too.
  if (!kept) process.once("exit", () => lacre.begin(["down"], {}, { detached: true }));

  const tools = join(downloadsFolder(), "test-tools-1");
  await installFromConda(tools, ["poppler=26.09", "openssl=3"], "the PDF tools", new AbortController().signal);
  project.provide("stack", { home, env: JSON.parse(stdout).env, tools: join(tools, "bin") });
  return () => (kept ? undefined : removeHome(home));
}

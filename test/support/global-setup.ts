import { join } from "node:path";
import { installPyHanko } from "../../bench/seal/pyhanko.js";
import { downloadsFolder } from "../../cli/stack/home.js";
import { copyWithDependencies } from "../../cli/stack/install/maven.js";
import { programFolders } from "../../cli/stack/install/folders.js";
import { installFromConda, installFromMaven } from "../../cli/stack/install/programs.js";
import { cliFor, removeHome, temporaryFolder } from "./cli.js";

/** The client, and what its registry and Avro modules import. */
const PYTHON_CLIENT = [
  "python=3.12",
  "python-confluent-kafka=2.14.0",
  "fastavro",
  "attrs",
  "authlib",
  "cachetools",
  "httpx",
];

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

  const { signal } = new AbortController();
  const [tools, python, avro, veraPdf] = ["test-tools-1", "test-python-1", "test-avro-1", "test-verapdf-1"].map(
    (name) => join(downloadsFolder(), name),
  );
  await installFromConda(tools, ["poppler=26.09", "openssl=3"], "the PDF tools", signal);
  await installFromConda(python, PYTHON_CLIENT, "Python's Kafka client", signal);
  await installFromMaven(avro, "Apache Avro", signal, (job) =>
    copyWithDependencies(["org.apache.avro:avro:1.12.1"], job),
  );
  await installFromMaven(veraPdf, "veraPDF", signal, (job) =>
    copyWithDependencies(["org.verapdf:validation-model:1.30.2"], job),
  );
  const javaWith = (folder) => [join(programFolders().conda, "bin/java"), "-cp", join(folder, "*")];
  project.provide("stack", {
    home,
    env: JSON.parse(stdout).env,
    tools: join(tools, "bin"),
    python: join(python, "bin/python"),
    pyHanko: await installPyHanko(),
    javaWithAvro: javaWith(avro),
    veraPdf: javaWith(veraPdf),
  });
  return () => (kept ? undefined : removeHome(home));
}

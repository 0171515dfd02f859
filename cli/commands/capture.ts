import pLimit from "p-limit";
import { required } from "../../adapters/settings.js";
import { type Access, type Kind, LacreClient, type Level } from "../../lib/client/index.js";
import { CaptureRun } from "../capture-run.js";
import { Failure } from "../failure.js";
import { listInputs } from "../files.js";
import { count, type JsonOption, note, report, table } from "../output.js";
import { progressBar } from "../progress.js";
import { currentSettings } from "../settings.js";

interface Options extends JsonOption {
  class?: string;
  access?: Level;
  legalBasis?: string;
  years?: number;
  role?: string;
  kind?: Kind;
  signer?: string;
  out?: string;
  concurrency: number;
}

export async function capture(paths: string[], options: Options): Promise<void> {
  const { role, kind, signer } = options;
  const common = {
    class: options.class,
    role,
    kind,
    access: accessOf(options),
    signers: signer ? [{ user: signer }] : [],
  };
  const inputs = await listInputs(paths, options.out);
  const settings = currentSettings();
  const server = { url: required(settings, "LACRE_URL"), apiKey: required(settings, "LACRE_API_KEY") };
  // A wrong address or key is told at once. After that, a restart of the server is worth waiting half a minute for.
  await new LacreClient({ ...server, retries: 0 }).operations({ limit: 1 });
  const run = new CaptureRun(new LacreClient({ ...server, retries: 10 }), common);

  const bar = progressBar("Capturing", inputs.length);
  const results = await pLimit(options.concurrency)
    .map(inputs, (input) => run.capture(input).finally(() => bar.increment()))
    .finally(() => bar.stop());

  const done = results.filter(({ error }) => !error);
  const skipped = done.filter((result) => result.skipped).length;
  report(
    options,
    results,
    table(done.map((each) => [each.register ?? "", each.file, each.skipped ? "already captured" : ""])),
  );
  for (const { file, error } of results) if (error) note(`${file}: ${error.detail} (${error.code})`);
  const refused = results.length - done.length;
  note(`${count(results.length, "file")}: ${done.length - skipped} captured, ${skipped} skipped, ${refused} refused.`);
  if (refused > 0) process.exitCode = 1;
}

function accessOf({ access: level, legalBasis, years }: Options): Access | undefined {
  if (level) return { level, legalBasis, years };
  if (legalBasis || years) throw new Failure("--legal-basis and --years need --access secret or --access classified.");
  return undefined;
}

import { constants } from "node:fs";
import { access, mkdir, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { required, type Settings } from "../../adapters/settings.js";
import { type Access, type Kind, LacreClient, type Level } from "../../lib/client/index.js";
import { reportCsv } from "../capture/report.js";
import { type CaptureResult, CaptureRun, type Item, type Terms } from "../capture/run.js";
import { Failure } from "../failure.js";
import { listInputs, nameOf, writeWhole } from "../files.js";
import { readManifest } from "../manifest/manifest.js";
import { showMistakes, showRows } from "../manifest/show.js";
import { count, type JsonOption, note, report, table } from "../output.js";
import { progressBar } from "../progress.js";
import { currentSettings } from "../settings.js";

interface Options extends JsonOption {
  manifest?: string;
  encoding?: string;
  dryRun?: boolean;
  report?: string;
  class?: string;
  access?: Level;
  legalBasis?: string;
  years?: number;
  role?: string;
  kind?: Kind;
  signer?: string[];
  out?: string;
  concurrency: number;
}

export async function capture(paths: string[], options: Options): Promise<void> {
  const { manifest, role, kind, signer } = options;
  if (manifest && paths.length > 0) throw new Failure("Give either paths or --manifest, not both.");
  if (!manifest && paths.length === 0) throw new Failure("Name the PDFs to capture, or give --manifest.");
  if (!manifest && (options.dryRun || options.encoding)) throw new Failure("--dry-run and --encoding need --manifest.");
  const terms = {
    class: options.class,
    role,
    kind,
    access: accessOf(options),
    signers: signer?.map((user) => ({ user })),
  };
  if (options.report) await checkReport(options.report, manifest);
  if (manifest) return captureManifest(manifest, terms, options);

  const items = (await listInputs(paths, options.out)).map(({ path, out }) => ({
    file: path,
    path,
    request: { ...terms, name: nameOf(path) },
    out: () => out,
  }));
  return captureAll(await connect(currentSettings()), items, options);
}

async function captureManifest(manifest: string, terms: Terms, options: Options): Promise<void> {
  const { dryRun, encoding = "utf-8", out: folder } = options;
  const settings = currentSettings();
  const client = dryRun && !settings.LACRE_API_KEY ? undefined : await connect(settings);
  const { rows, mistakes } = await readManifest(manifest, encoding, terms, client);
  if (mistakes.length > 0) return showMistakes(manifest, mistakes, options);
  if (dryRun || !client) return showRows(rows, client !== undefined, options);

  const out = (register: string): string | undefined => folder && join(folder, `${register}.pdf`);
  return captureAll(
    client,
    rows.map((row) => ({ ...row, out })),
    options,
  );
}

async function connect(settings: Settings): Promise<LacreClient> {
  const server = { url: required(settings, "LACRE_URL"), apiKey: required(settings, "LACRE_API_KEY") };
  // A wrong address or key is told at once. After that, a restart of the server is worth waiting half a minute for.
  await new LacreClient({ ...server, retries: 0 }).operations({ limit: 1 });
  return new LacreClient({ ...server, retries: 10 });
}

async function captureAll(client: LacreClient, items: Item[], options: Options): Promise<void> {
  const run = new CaptureRun(client);
  const bar = progressBar("Capturing", items.length);
  const results = await pLimit(options.concurrency)
    .map(items, (item) => run.capture(item).finally(() => bar.increment()))
    .finally(() => bar.stop());
  if (options.report) await writeWhole(options.report, reportCsv(results));

  const done = results.filter(({ error }) => !error);
  report(options, results, table(done.map((each) => [each.register ?? "", each.file, remarkOn(each)])));
  for (const { line, file, error } of results)
    if (error) note(`${line ? `Line ${line}, ` : ""}${file}: ${error.detail} (${error.code})`);
  const waiting = done.filter(({ register }) => !register).length;
  const skipped = done.filter((result) => result.register && result.skipped).length;
  const refused = results.length - done.length;
  const tally = `${done.length - waiting - skipped} captured, ${skipped} skipped, ${refused} refused`;
  note(`${count(results.length, "file")}: ${tally}${waiting > 0 ? `, ${waiting} awaiting signatures` : ""}.`);
  if (refused > 0) process.exitCode = 1;
}

const remarkOn = ({ register, skipped }: CaptureResult): string =>
  register ? (skipped ? "already captured" : "") : "awaiting signatures";

/** Before the work, so that hours of it do not end in a report that cannot be written. */
async function checkReport(path: string, manifest: string | undefined): Promise<void> {
  if (!/\.csv$/i.test(path)) throw new Failure("The name given to --report must end in .csv.");
  if (manifest && (await realpath(manifest)) === (await realpath(path).catch(() => path)))
    throw new Failure("The report would overwrite the spreadsheet. Choose another name for --report.");
  await mkdir(dirname(path), { recursive: true });
  await access(dirname(path), constants.W_OK);
}

function accessOf({ access: level, legalBasis, years }: Options): Access | undefined {
  if (level) return { level, legalBasis, years };
  if (legalBasis || years) throw new Failure("--legal-basis and --years need --access secret or --access classified.");
  return undefined;
}

// Text extraction beside pdftotext, and OCR beside OCRmyPDF.
// Usage: npm run bench:text [-- FOLDER_OF_PDFS]
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { PdfiumPool } from "../../adapters/pdfium/pool.js";
import { listInputs } from "../../cli/files.js";
import { table } from "../../cli/output.js";
import { save } from "../scratch.js";
import { textPdf } from "../seal/samples.js";
import { median, sum, timed, verdict } from "../stack.js";
import { measureOcr } from "./ocr.js";
import { installPeers } from "./peers.js";

const TURNS = 7;
const peers = await installPeers();
const pool = new PdfiumPool();

async function beside(title: string, paths: string[]): Promise<string[]> {
  const each = <Value>(work: (path: string) => Promise<Value>): Promise<Value[]> =>
    pLimit(pool.threads).map(paths, work);
  const own = (): Promise<number[]> =>
    each(async (path) => {
      const read = await pool.readText(await readFile(path));
      return read.ok ? read.value.pages.length : 0;
    });
  // With -raw it skips its analysis of the layout.
  const peer = (): Promise<unknown> =>
    each((path) =>
      promisify(execFile)(join(peers, "pdftotext"), ["-raw", "-q", path, "-"], { maxBuffer: 2 ** 30 }).catch(
        () => undefined,
      ),
    );
  const pages = sum(await own());
  await own();
  const turns: { own: number; peer: number }[] = [];
  while (turns.length < TURNS) turns.push({ own: pages / (await timed(own)), peer: pages / (await timed(peer)) });
  const ratio = median(turns.map((turn) => turn.own / turn.peer));
  const rates = (["own", "peer"] as const).map((side) => median(turns.map((turn) => turn[side])).toFixed(0));
  return [`${title}, ${pages} pages`, ...rates, `${ratio.toFixed(2)}× (target 1.5×: ${verdict(ratio >= 1.5)})`];
}

const copies = async (count: number, pages: number): Promise<string[]> =>
  Array<string>(count).fill(save(`${pages}.pdf`, await textPdf(pages)));

const [, , folder] = process.argv;
const real = folder ? (await listInputs([folder], undefined)).map(({ path }) => path) : [];
console.log(`${availableParallelism()} × ${cpus()[0]?.model ?? "unknown processor"}, Node ${process.version}\n`);
console.log(
  table([
    ["Pages a second", "Lacre", "pdftotext", "Median ratio"],
    await beside("50 short files", await copies(50, 3)),
    await beside("2 long files", await copies(2, 200)),
    ...(folder ? [await beside(`${real.length} files from the folder`, real)] : []),
  ]),
);
await pool.close();
await measureOcr(peers);

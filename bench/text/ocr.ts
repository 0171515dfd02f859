import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { degrees, PDFDocument, StandardFonts } from "pdf-lib";
import { table } from "../../cli/output.js";
import { tesseractPath } from "../../cli/stack/install/folders.js";
import { installTesseract } from "../../cli/stack/install/programs.js";
import { OcrReader } from "../../consumers/ocr/reader.js";
import { prose } from "../prose.js";
import { save } from "../scratch.js";
import { median, sum, timed, verdict } from "../stack.js";
import { OCRMYPDF_VERSION } from "./peers.js";

const ROUNDS = 2;

/** Each page's dots an inch, its turn and its tilt, in degrees. */
const PAGES = [
  [200, 0, 0.5],
  [300, 0, -1],
  [150, 0, 0],
  [200, 90, 1],
  [300, 180, 0.3],
  [200, 0, -0.4],
] as const;

/** Known words, printed, tilted, and turned into JPEG pictures. */
async function makeScan(peers: string, texts: string[]): Promise<Uint8Array> {
  const scan = await PDFDocument.create();
  for (const [index, [dpi, turn, tilt]] of PAGES.entries()) {
    const printed = await PDFDocument.create();
    const font = await printed.embedFont(StandardFonts.TimesRoman);
    printed.addPage().drawText(texts[index] ?? "", {
      x: 70,
      y: 760,
      size: 11,
      lineHeight: 16,
      maxWidth: 450,
      font,
      rotate: degrees(tilt),
    });
    const args = [
      "-jpeg",
      "-jpegopt",
      "quality=40",
      "-gray",
      "-r",
      `${dpi}`,
      save("printed.pdf", await printed.save()),
    ];
    const picture = new Uint8Array(execFileSync(join(peers, "pdftoppm"), args, { maxBuffer: 2 ** 28 }));
    const page = scan.addPage();
    page.drawImage(await scan.embedJpg(picture), page.getSize());
    page.setRotation(degrees(turn));
  }
  return scan.save();
}

function wordsRight(truth: string, read = ""): number {
  const left = read.split(/\s+/);
  return truth.split(" ").filter((word) => left.includes(word) && left.splice(left.indexOf(word), 1)).length;
}

export async function measureOcr(peers: string): Promise<void> {
  await installTesseract(new AbortController().signal);
  const texts = PAGES.map((_, index) => prose(index, 320));
  const scan = await makeScan(peers, texts);
  const [input, sidecar] = [save("scan.pdf", scan), save("sidecar.txt", new Uint8Array())];
  const reader = new OcrReader(tesseractPath());
  const env = { ...process.env, PATH: [dirname(tesseractPath()), peers, process.env.PATH].join(":") };
  // Text alone, with no PDF made or optimised.
  const options = [
    "-q",
    "-l",
    "por",
    "--output-type",
    "none",
    "-O0",
    "--jobs",
    `${reader.threads}`,
    "--sidecar",
    sidecar,
  ];
  const peer = (...more: string[]): string[] => {
    execFileSync(join(peers, "ocrmypdf"), [...options, ...more, input, "-"], { env });
    return readFileSync(sidecar, "utf8").split("\f");
  };
  const sides: Record<string, () => string[] | Promise<string[]>> = {
    Lacre: async () =>
      (
        await reader.read(
          scan,
          PAGES.map((_, index) => index + 1),
          "pt-BR",
        )
      ).map(({ text }) => text),
    "OCRmyPDF, --rotate-pages": () => peer("--rotate-pages", "--rotate-pages-threshold", "2"),
    "OCRmyPDF, Tesseract turns them": () => peer("--tesseract-pagesegmode", "1"),
  };

  const results = Object.entries(sides).map(([name, run]) => ({ name, run, rates: [] as number[], right: 0 }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const side of results) {
      let pages: string[] = [];
      side.rates.push(PAGES.length / (await timed(async () => (pages = await side.run()))));
      side.right = sum(texts.map((text, index) => wordsRight(text, pages[index])));
    }
  }
  await reader.close();

  const [own] = results;
  const rows = results.map(({ name, rates, right }) => {
    const ratio = median(own?.rates ?? []) / median(rates);
    const met = verdict(ratio >= 1.5 && (own?.right ?? 0) >= right);
    return [
      name,
      median(rates).toFixed(2),
      `${right}`,
      name === own?.name ? "" : `${ratio.toFixed(2)}× (target 1.5×, and no fewer right: ${met})`,
    ];
  });
  const words = texts.join(" ").split(" ").length;
  console.log(
    `\n${table([[`OCR (OCRmyPDF ${OCRMYPDF_VERSION})`, "Pages a second", `Right of ${words}`, ""], ...rows])}`,
  );
}

import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { degrees, PDFDocument } from "pdf-lib";
import { scratchFile, tools, unique } from "./stack.js";

export const tool = (name, args) => execFileSync(join(tools, name), args, { maxBuffer: 2 ** 28, stdio: "pipe" });

/** A PDF that no other has the bytes of. */
export async function newPdf(pages = 1, text = unique("text")) {
  const document = await PDFDocument.create();
  for (let page = 0; page < pages; page++) document.addPage().drawText(text, { x: 50, y: 700 });
  return Buffer.from(await document.save());
}

/** One page for each text. */
export async function pdfOf(...texts) {
  const document = await PDFDocument.create();
  for (const text of texts) document.addPage().drawText(text, { x: 50, y: 740, size: 16, maxWidth: 500 });
  return Buffer.from(await document.save());
}

/** Pictures of some texts, one to a page. `turned` is in degrees, and `margin` is real text beside each picture. */
export async function scanOf(texts, { turned = 0, margin } = {}) {
  const document = await PDFDocument.create();
  for (const text of texts) {
    const picture = await document.embedPng(
      tool("pdftoppm", ["-png", "-gray", "-r", "150", scratchFile(await pdfOf(text))]),
    );
    const page = document.addPage();
    page.drawImage(picture, page.getSize());
    page.setRotation(degrees(turned));
    if (margin) page.drawText(margin, { x: 50, y: 20, size: 8 });
  }
  return Buffer.from(await document.save());
}

/** A PDF written out by hand from its objects, numbered from 1, of which the first is the catalog. */
export function rawPdf(...objects) {
  let file = "%PDF-1.7\n%\xe2\xe3\xcf\xd3\n";
  const offsets = objects.map((object, index) => {
    const offset = file.length;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
    return `${String(offset).padStart(10, "0")} 00000 n \n`;
  });
  const table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n${offsets.join("")}`;
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R /ID [<01> <01>] >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + trailer, "latin1");
}

export function stream(data, entries = "") {
  const text = typeof data === "string" ? data : data.toString("latin1");
  return `<< /Length ${text.length} ${entries} >>\nstream\n${text}\nendstream`;
}

/** Its page is object 3, its content 4, and `more` are numbered from 5. */
export function onePage({
  page = "",
  tree = "/MediaBox [0 0 595 842]",
  catalog = "",
  content = stream(""),
  more = [],
} = {}) {
  return rawPdf(
    `<< /Type /Catalog /Pages 2 0 R ${catalog} >>`,
    `<< /Type /Pages /Kids [3 0 R] /Count 1 ${tree} >>`,
    `<< /Type /Page /Parent 2 0 R /Contents 4 0 R ${page} >>`,
    content,
    ...more,
  );
}

/** The least file that is PDF/A: a blank page, so it needs no font and no output intent. */
export function archivalPdf(part, conformance) {
  const metadata = `<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""
    xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/" pdfaid:part="${part}" pdfaid:conformance="${conformance}"/>
    </rdf:RDF></x:xmpmeta><?xpacket end="w"?>`;
  return onePage({
    catalog: "/Metadata 5 0 R",
    page: "/Resources << >>",
    more: [stream(metadata, "/Type /Metadata /Subtype /XML")],
  });
}

export async function encryptedPdf(options, text = "segredo") {
  const document = await PDFDocument.load(await newPdf(1, text));
  document.encrypt(options);
  return Buffer.from(await document.save());
}

export const textOf = (bytes, page) =>
  tool("pdftotext", ["-raw", ...(page ? ["-f", `${page}`, "-l", `${page}`] : []), scratchFile(bytes), "-"]).toString();

/** What poppler, which we did not write, makes of a file's signatures. */
export function signaturesOf(bytes) {
  const report = spawnSync(join(tools, "pdfsig"), ["-nocert", scratchFile(bytes)], { encoding: "utf8" }).stdout;
  return report
    .split(/^Signature #\d+:/m)
    .filter((part) => part.includes("Signed Ranges"))
    .map((part) => ({
      valid: part.includes("Signature is Valid"),
      whole: part.includes("- Total document signed"),
      type: /Signature Type: (.*)/.exec(part)[1],
      signer: /Common Name: (.*)/.exec(part)?.[1],
    }));
}

/** A page as a viewer shows it, `side` pixels on its longer side. */
export function render(bytes, page = 1, side = 1000) {
  const ppm = tool("pdftoppm", [
    "-cropbox",
    "-scale-to",
    `${side}`,
    "-f",
    `${page}`,
    "-l",
    `${page}`,
    scratchFile(bytes),
  ]);
  const [header, width, height] = /^P6\s(\d+) (\d+)\s255\s/.exec(ppm.toString("latin1", 0, 30));
  return { width: Number(width), height: Number(height), pixels: ppm.subarray(header.length) };
}

/** The box, in fractions of the page from its top left, around all that sealing changed on a page. */
export function changedArea(original, sealed, page = 1) {
  const [before, after] = [render(original, page), render(sealed, page)];
  if (before.width !== after.width || before.height !== after.height) throw new Error("The page changed size.");
  const area = { left: 1, right: 0, top: 1, bottom: 0, blue: 0 };
  for (let at = 0; at < after.pixels.length; at += 3) {
    if ([0, 1, 2].every((channel) => before.pixels[at + channel] === after.pixels[at + channel])) continue;
    const [x, y] = [((at / 3) % after.width) / after.width, Math.floor(at / 3 / after.width) / after.height];
    [area.left, area.right] = [Math.min(area.left, x), Math.max(area.right, x)];
    [area.top, area.bottom] = [Math.min(area.top, y), Math.max(area.bottom, y)];
    if (after.pixels[at + 2] > after.pixels[at] + 30) area.blue++;
  }
  return area;
}

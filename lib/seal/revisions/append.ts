import type { PDFObject, PDFRef } from "pdf-lib";
import type { Revision } from "./revision.js";

const OFFSET_BYTES = 5;

/** The file's bytes, unchanged, and after them an update that holds these objects, in this order. */
export function appendUpdate(revision: Revision, refs: PDFRef[]): Uint8Array {
  const { file, context, origin, encryption, section } = revision;
  const parts: Uint8Array[] = [file];
  let position = file.length - origin;
  const write = (part: string | Uint8Array): void => {
    parts.push(typeof part === "string" ? Buffer.from(part, "latin1") : part);
    position += part.length;
  };
  const offsets = new Map<PDFRef, number>();
  const writeObject = (ref: PDFRef, object: PDFObject): void => {
    offsets.set(ref, position);
    write(`${ref.objectNumber} ${ref.generationNumber} obj\n`);
    write(bytesOf(object));
    write("\nendobj\n");
  };

  write("\n");
  for (const ref of refs) {
    const object = context.lookup(ref) ?? context.obj(null);
    writeObject(ref, encryption?.encryptStrings(object, ref) ?? object);
  }

  // Readers expect each section in the form of the one before.
  const startxref = position;
  const streamRef = section.isStream ? context.nextRef() : undefined;
  if (streamRef) offsets.set(streamRef, startxref);
  const entries = [...offsets].toSorted(([a], [b]) => a.objectNumber - b.objectNumber);
  const trailer = context.obj({
    ...context.trailerInfo,
    Size: context.largestObjectNumber + 1,
    Prev: revision.startxref,
  });
  if (streamRef) {
    const stream = context.stream(Buffer.concat(entries.map(streamRow)), {
      Type: "XRef",
      W: [1, OFFSET_BYTES, 2],
      Index: entries.flatMap(([ref]) => [ref.objectNumber, 1]),
    });
    for (const [key, value] of trailer.entries()) stream.dict.set(key, value);
    writeObject(streamRef, stream);
  } else {
    write(`xref\n0 1\n0000000000 65535 f \n${entries.map(tableRow).join("")}trailer\n`);
    write(bytesOf(trailer));
  }
  write(`\nstartxref\n${startxref}\n%%EOF\n`);

  // A buffer of its own, which a thread can hand over.
  const bytes = new Uint8Array(origin + position);
  parts.reduce((at, part) => (bytes.set(part, at), at + part.length), 0);
  return bytes;
}

function bytesOf(object: PDFObject): Uint8Array {
  const bytes = new Uint8Array(object.sizeInBytes());
  object.copyBytesInto(bytes, 0);
  return bytes;
}

const tableRow = ([{ objectNumber, generationNumber }, offset]: [PDFRef, number]): string =>
  `${objectNumber} 1\n${String(offset).padStart(10, "0")} ${String(generationNumber).padStart(5, "0")} n \n`;

function streamRow([{ generationNumber }, offset]: [PDFRef, number]): Buffer {
  const row = Buffer.alloc(1 + OFFSET_BYTES + 2, 1);
  row.writeUIntBE(offset, 1, OFFSET_BYTES);
  row.writeUInt16BE(generationNumber, 1 + OFFSET_BYTES);
  return row;
}

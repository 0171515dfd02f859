import {
  type PDFCatalog,
  type PDFContext,
  PDFHeader,
  PDFHexString,
  PDFName,
  PDFNumber,
  type PDFObject,
  PDFParser,
  type PDFRawStream,
  PDFRef,
} from "pdf-lib";

export interface Pdf {
  context: PDFContext;
  catalog: PDFCatalog;
}

const [CR, LF, GREATER_THAN] = [13, 10, 62];

/** pdf-lib's parser, made quick on signatures, and on streams whose length is not stated beside them. */
export class Parser extends PDFParser {
  readonly #file: Buffer;

  /** Streams are views of `file`, not copies. */
  constructor(file: Buffer) {
    // Invalid objects are kept for the caller to find: to a first reading, every encrypted object stream is one.
    super(file, Infinity, false);
    this.#file = file;
  }

  get objects(): PDFContext {
    return this.context;
  }

  header(): PDFHeader {
    const [, major = 1, minor = 7] = /%PDF-(\d)\.(\d)/.exec(this.#file.toString("latin1", 0, 1_100)) ?? [];
    return PDFHeader.forVersion(Number(major), Number(minor));
  }

  valueAt(position: number): PDFObject {
    this.bytes.moveTo(position);
    return this.parseObject();
  }

  objectAt(position: number): { ref: PDFRef; object: PDFObject } {
    const head = /^\s*(\d+)\s+(\d+)\s*obj/.exec(this.#file.toString("latin1", position, position + 48));
    if (!head) throw new Error("No object starts here.");
    return { ref: PDFRef.of(Number(head[1]), Number(head[2])), object: this.valueAt(position + head[0].length) };
  }

  protected override parseHexString(): PDFHexString {
    const start = this.bytes.offset() + 1;
    const end = this.#file.indexOf(GREATER_THAN, start);
    if (end < 0) throw new Error("A string never ends.");
    this.bytes.moveTo(end + 1);
    return PDFHexString.of(this.#file.toString("latin1", start, end));
  }

  /** A stream may hold a whole PDF, with streams of its own. */
  protected override findEndOfStreamFallback(): number {
    const [file, start] = [this.#file, this.bytes.offset()];
    let depth = 1;
    for (let at = file.indexOf("stream", start); at >= 0; at = file.indexOf("stream", at + 1)) {
      const before = file.toString("latin1", Math.max(start, at - 6), at);
      if (/>>\s*$/.test(before)) depth++;
      if (!before.endsWith("end") || --depth > 0) continue;
      this.bytes.moveTo(at + "stream".length);
      let end = at - "end".length;
      if (end > start && file[end - 1] === LF) end--;
      if (end > start && file[end - 1] === CR) end--;
      return end;
    }
    throw new Error("A stream never ends.");
  }
}

/** Gives a stream back the last bytes of its data, if they were taken for the line break before `endstream`. */
export function restoreEnd(stream: PDFRawStream, context: PDFContext): void {
  const declared = context.lookup(stream.dict.get(PDFName.Length));
  const { buffer, byteOffset, length } = stream.contents;
  const missing = declared instanceof PDFNumber ? declared.asNumber() - length : 0;
  if ((missing !== 1 && missing !== 2) || byteOffset + length + missing > buffer.byteLength) return;
  const whole = Buffer.from(buffer, byteOffset, length + missing);
  if (whole.subarray(length).every((byte) => byte === CR || byte === LF)) stream.contents = whole;
}

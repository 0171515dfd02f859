import { PDFCatalog, type PDFContext, PDFName, type PDFObject, PDFObjectParser, PDFRawStream, PDFRef } from "pdf-lib";
import { Encryption } from "../decrypt.js";
import { limits } from "../limits.js";
import { numberAt } from "../objects.js";
import { Parser, type Pdf, restoreEnd } from "../parser.js";
import { damaged, Refused, tooManyObjects } from "../refusal.js";
import { type Entry, readSection, type Section, unpredicted } from "./xref.js";

const unreadable = (): Refused => damaged("its table of objects does not match its contents");

function orUnreadable<Value>(read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw error instanceof Refused ? error : unreadable();
  }
}

/**
 * A file as viewers see it: through its cross-reference sections, each object parsed when first needed. pdf-lib's own
 * reading takes every object in the file's order, so it could be shown another document than the one that a person sees.
 */
export class Revision implements Pdf {
  readonly file: Buffer;
  readonly context: PDFContext;
  readonly catalog: PDFCatalog;
  /** The newest. */
  readonly section: Section;
  /** Where the header is, from which offsets count. */
  readonly origin: number;
  readonly startxref: number;
  /** What follows the last `%%EOF`. */
  readonly trailing: Buffer;
  readonly encryption: Encryption | undefined;
  readonly #parser: Parser;
  readonly #unread = new Map<number, Entry>();
  readonly #objectStreams = new Map<number, Map<number, Buffer>>();

  /** Throws a `Refused`, now or at any later look-up, if the file is not as its sections say. */
  constructor(file: Buffer) {
    this.file = file;
    this.#parser = new Parser(file);
    this.context = this.#parser.objects;
    this.origin = file.indexOf("%PDF-");
    const at = file.lastIndexOf("startxref");
    const ending = /^startxref\s+(\d+)\s*%%EOF/.exec(file.toString("latin1", at, at + 100));
    if (this.origin < 0 || !ending) throw unreadable();
    this.startxref = Number(ending[1]);
    this.trailing = file.subarray(at + ending[0].length);
    this.section = orUnreadable(() => this.#readSections());

    const read = (ref: PDFRef): PDFObject | undefined => orUnreadable(() => this.#read(ref));
    const indirectObjects = new (class extends Map<PDFRef, PDFObject> {
      override get = (ref: PDFRef): PDFObject | undefined => super.get(ref) ?? read(ref);
    })();
    Object.assign(this.context, { indirectObjects, header: orUnreadable(() => this.#parser.header()) });

    const [Root, Info, ID, Encrypt] = ["Root", "Info", "ID", "Encrypt"].map((key) =>
      this.section.trailer.get(PDFName.of(key)),
    );
    this.context.trailerInfo = { Root, Info, ID, Encrypt };
    this.encryption = Encryption.of(this.context);
    const catalog = this.context.lookup(Root);
    if (!(catalog instanceof PDFCatalog)) throw unreadable();
    this.catalog = catalog;
  }

  /** Parses every object, for a rewrite, which is never encrypted. */
  whole(): Pdf {
    for (const [number, entry] of this.#unread) {
      if (entry !== "free") this.context.lookup(PDFRef.of(number, "offset" in entry ? entry.generation : 0));
    }
    Encryption.forget(this.context);
    return this;
  }

  #readSections(): Section {
    const at = (offset: number): Section => readSection(this.file, this.#parser, this.origin + offset);
    const newest = at(this.startxref);
    const seen = new Set<number>();
    let largest = Math.min(numberAt(newest.trailer, "Size") ?? 0, limits.objects) - 1;
    for (let section: Section | undefined = newest; section;) {
      const [hidden, previous]: (number | undefined)[] = ["XRefStm", "Prev"].map(
        (key) => section && numberAt(section.trailer, key),
      );
      // In a hybrid file, the table calls free the objects that only its stream can place.
      for (const [number, entry] of hidden ? at(hidden).entries : []) {
        if (typeof section.entries.get(number) !== "object") section.entries.set(number, entry);
      }
      for (const [number, entry] of section.entries) {
        if (!this.#unread.has(number)) this.#unread.set(number, entry);
        largest = Math.max(largest, number);
      }
      if (this.#unread.size > limits.objects) throw tooManyObjects();
      if (previous && seen.has(previous)) throw unreadable();
      section = previous ? (seen.add(previous), at(previous)) : undefined;
    }
    this.context.largestObjectNumber = largest;
    return newest;
  }

  #read(ref: PDFRef): PDFObject | undefined {
    const entry = this.#unread.get(ref.objectNumber);
    if (!entry || entry === "free" || ref.generationNumber !== ("offset" in entry ? entry.generation : 0))
      return undefined;
    // First, so that an object that needs itself ends in an error.
    this.#unread.delete(ref.objectNumber);
    const object = "offset" in entry ? this.#readAt(ref, entry.offset) : this.#readWithin(ref, entry.stream);
    this.context.assign(ref, object);
    return object;
  }

  #readAt(ref: PDFRef, offset: number): PDFObject {
    const found = this.#parser.objectAt(this.origin + offset);
    if (found.ref !== ref) throw unreadable();
    if (found.object instanceof PDFRawStream) restoreEnd(found.object, this.context);
    return this.encryption?.decrypt(found.object, ref) ?? found.object;
  }

  #readWithin(ref: PDFRef, number: number): PDFObject {
    const members = this.#objectStreams.get(number) ?? membersOf(this.context.lookup(PDFRef.of(number)));
    this.#objectStreams.set(number, members);
    const bytes = members.get(ref.objectNumber);
    if (!bytes) throw unreadable();
    return PDFObjectParser.forBytes(bytes, this.context).parseObject();
  }
}

/** Where each object of an object stream begins. */
function membersOf(stream: PDFObject | undefined): Map<number, Buffer> {
  if (!(stream instanceof PDFRawStream)) throw unreadable();
  const [data, first = 0] = [unpredicted(stream), numberAt(stream.dict, "First")];
  const pairs = data.toString("latin1", 0, first).matchAll(/\s*(\d+)\s+(\d+)/gy);
  return new Map(Array.from(pairs, ([, number, offset]) => [Number(number), data.subarray(first + Number(offset))]));
}

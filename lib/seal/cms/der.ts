// ASN.1, read one level at a time. A signature may embed megabytes of revocation lists, which general decoders would
// turn into millions of objects, and it must be checked on the bytes as they were written.
import forge from "node-forge";

export const [BOOLEAN, INTEGER, OCTETS, NULL, OID, IA5, SEQUENCE, SET] = [1, 2, 4, 5, 6, 0x16, 0x30, 0x31];
export const [CONTEXT_0, CONTEXT_1, CONTEXT_3, CONTEXT_4] = [0xa0, 0xa1, 0xa3, 0xa4];

const CONSTRUCTED = 0x20;
const MAX_NESTING = 32;

export interface Element {
  tag: number;
  /** With its tag and length. */
  whole: Buffer;
  body: Buffer;
}

export class MalformedDer extends Error {}

export function tagged(tag: number, ...parts: Uint8Array[]): Buffer {
  const body = Buffer.concat(parts);
  const length: number[] = [];
  for (let rest = body.length; rest > 0; rest >>= 8) length.unshift(rest & 0xff);
  const header = body.length < 0x80 ? [tag, body.length] : [tag, 0x80 | length.length, ...length];
  return Buffer.concat([Buffer.from(header), body]);
}

export const sequence = (...parts: Uint8Array[]): Buffer => tagged(SEQUENCE, ...parts);

export const setOf = (parts: Uint8Array[], tag = SET): Buffer =>
  tagged(tag, ...parts.toSorted((a, b) => Buffer.compare(a, b)));

export const oid = (dotted: string): Buffer =>
  tagged(OID, Buffer.from(forge.asn1.oidToDer(dotted).getBytes(), "binary"));

/** The element that `bytes` begins with. Its length may be indefinite, as Java's signers write. */
export function readElement(bytes: Buffer, depth = 0): Element {
  const [tag = 0, first] = bytes;
  if (first === undefined || first > 0x84 || depth > MAX_NESTING) throw new MalformedDer();
  if (first === 0x80) {
    if (!(tag & CONSTRUCTED)) throw new MalformedDer();
    let end = 2;
    while (bytes[end] !== 0 || bytes[end + 1] !== 0) end += readElement(bytes.subarray(end), depth + 1).whole.length;
    return { tag, whole: bytes.subarray(0, end + 2), body: bytes.subarray(2, end) };
  }
  const start = first > 0x80 ? 2 + first - 0x80 : 2;
  const end = start + (first > 0x80 && start <= bytes.length ? bytes.readUIntBE(2, start - 2) : first);
  if (end > bytes.length) throw new MalformedDer();
  return { tag, whole: bytes.subarray(0, end), body: bytes.subarray(start, end) };
}

/** Throws unless it is there, with this tag. */
export function must(element: Element | undefined, tag: number): Element {
  if (element?.tag !== tag) throw new MalformedDer();
  return element;
}

export function partsOf(element: Element | undefined, tag = SEQUENCE): Element[] {
  const parts: Element[] = [];
  for (let rest = must(element, tag).body; rest.length > 0;) {
    const part = readElement(rest);
    parts.push(part);
    rest = rest.subarray(part.whole.length);
  }
  return parts;
}

/** Takes the next of some parts, if it has this tag. */
export const optional = (parts: Element[], tag: number): Element | undefined =>
  parts[0]?.tag === tag ? parts.shift() : undefined;

export const octetsOf = (element: Element | undefined): Buffer =>
  element?.tag === (OCTETS | CONSTRUCTED)
    ? Buffer.concat(partsOf(element, element.tag).map((part) => must(part, OCTETS).body))
    : must(element, OCTETS).body;

export const oidOf = (element: Element | undefined): string =>
  forge.asn1.derToOid(forge.util.createBuffer(must(element, OID).body.toString("binary")));

export function timeOf(element: Element | undefined): Date {
  const text = element?.body.toString("latin1") ?? "";
  const time = element?.tag === 0x17 ? forge.asn1.utcTimeToDate(text) : forge.asn1.generalizedTimeToDate(text);
  if (Number.isNaN(time.getTime())) throw new MalformedDer();
  return time;
}

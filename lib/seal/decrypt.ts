import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import {
  PDFArray,
  PDFBool,
  type PDFContext,
  PDFDict,
  PDFHexString,
  PDFName,
  type PDFObject,
  PDFRawStream,
  PDFRef,
} from "pdf-lib";
import { isString } from "./objects.js";
import { Parser, restoreEnd } from "./parser.js";
import { needsPassword } from "./refusal.js";

// pdf-lib's own decrypting reader also decrypts what the format leaves clear, which loses the trailer and the metadata,
// and does not escape the strings that it decrypts, so that a parenthesis in one breaks the file. Its ciphers are sound,
// but not exported.
interface Ciphers {
  createCipherTransform(object: number, generation: number): Cipher;
}
interface Cipher {
  decryptBytes(bytes: Uint8Array): Uint8Array;
  encryptString(latin1: string): string;
}
const { CipherTransformFactory } = (await import(
  new URL("../es/core/crypto.js", pathToFileURL(createRequire(import.meta.url).resolve("pdf-lib"))).href
)) as { CipherTransformFactory: new (encrypt: PDFDict, fileId: Uint8Array, password: string) => Ciphers };

const [BYTE_RANGE, CONTENTS] = [PDFName.of("ByteRange"), PDFName.of("Contents")];

/** A file's ciphers, under the empty password that opens those which only restrict editing. */
export class Encryption {
  readonly #ciphers: Ciphers;
  readonly #ref: PDFObject | undefined;
  readonly #clearTypes = new Set<unknown>([PDFName.of("XRef")]);

  /** Undefined if the file is not encrypted. */
  static of(context: PDFContext): Encryption | undefined {
    const encrypt = context.lookup(context.trailerInfo.Encrypt);
    return encrypt instanceof PDFDict ? new Encryption(context, encrypt) : undefined;
  }

  /** Makes decrypted objects a plain document. */
  static forget(context: PDFContext): void {
    const { Encrypt } = context.trailerInfo;
    if (Encrypt instanceof PDFRef) context.delete(Encrypt);
    delete context.trailerInfo.Encrypt;
  }

  private constructor(context: PDFContext, encrypt: PDFDict) {
    const ids = context.lookup(context.trailerInfo.ID);
    const id = ids instanceof PDFArray ? ids.lookup(0) : undefined;
    try {
      this.#ciphers = new CipherTransformFactory(encrypt, isString(id) ? id.asBytes() : new Uint8Array(), "");
    } catch {
      throw needsPassword();
    }
    this.#ref = context.trailerInfo.Encrypt;
    if (encrypt.lookup(PDFName.of("EncryptMetadata")) === PDFBool.False) this.#clearTypes.add(PDFName.of("Metadata"));
  }

  decrypt(object: PDFObject, ref: PDFRef): PDFObject {
    const isStream = object instanceof PDFRawStream;
    if (ref === this.#ref || (isStream && this.#clearTypes.has(object.dict.get(PDFName.Type)))) return object;
    const cipher = this.#ciphers.createCipherTransform(ref.objectNumber, ref.generationNumber);
    if (isStream) object.contents = cipher.decryptBytes(object.contents);
    return mapStrings(object, (bytes) => Buffer.from(cipher.decryptBytes(bytes)));
  }

  encryptStrings(object: PDFObject, ref: PDFRef): PDFObject {
    const cipher = this.#ciphers.createCipherTransform(ref.objectNumber, ref.generationNumber);
    return mapStrings(object, (bytes) =>
      Buffer.from(cipher.encryptString(Buffer.from(bytes).toString("latin1")), "latin1"),
    );
  }
}

/** Reads a whole file again, decrypting it. */
export async function decrypt(file: Buffer, encrypted: PDFContext, encryption: Encryption): Promise<PDFContext> {
  class DecryptingParser extends Parser {
    override parseObject(ref?: PDFRef): PDFObject {
      // Only an indirect object's own call has a ref, because none is passed down.
      const object = super.parseObject();
      if (!ref) return object;
      if (object instanceof PDFRawStream) restoreEnd(object, encrypted);
      return encryption.decrypt(object, ref);
    }
  }
  const context = await new DecryptingParser(file).parseDocument();
  Encryption.forget(context);
  return context;
}

function mapStrings(object: PDFObject, change: (bytes: Uint8Array) => Buffer): PDFObject {
  if (isString(object)) return PDFHexString.of(change(object.asBytes()).toString("hex"));
  if (object instanceof PDFArray)
    object.asArray().forEach((item, index) => object.set(index, mapStrings(item, change)));
  const dict = object instanceof PDFRawStream ? object.dict : object;
  if (!(dict instanceof PDFDict)) return object;
  // A signature's own bytes are never encrypted.
  for (const [key, value] of dict.entries())
    if (key !== CONTENTS || !dict.has(BYTE_RANGE)) dict.set(key, mapStrings(value, change));
  return object;
}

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
  type PDFRef,
  PDFString,
} from "pdf-lib";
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
}
const { CipherTransformFactory } = (await import(
  new URL("../es/core/crypto.js", pathToFileURL(createRequire(import.meta.url).resolve("pdf-lib"))).href
)) as { CipherTransformFactory: new (encrypt: PDFDict, fileId: Uint8Array, password: string) => Ciphers };

const isString = (object: unknown): object is PDFString | PDFHexString =>
  object instanceof PDFString || object instanceof PDFHexString;

/** Reads a file again, with the empty password that opens those which only restrict editing. */
export async function decrypt(file: Buffer, encrypted: PDFContext, encrypt: PDFDict): Promise<PDFContext> {
  const ids = encrypted.lookup(encrypted.trailerInfo.ID);
  const id = ids instanceof PDFArray ? ids.lookup(0) : undefined;
  let ciphers: Ciphers;
  try {
    ciphers = new CipherTransformFactory(encrypt, isString(id) ? id.asBytes() : new Uint8Array(), "");
  } catch {
    throw needsPassword();
  }
  const clearTypes = new Set<unknown>([PDFName.of("XRef")]);
  if (encrypt.lookup(PDFName.of("EncryptMetadata")) === PDFBool.False) clearTypes.add(PDFName.of("Metadata"));

  class DecryptingParser extends Parser {
    override parseObject(ref?: PDFRef): PDFObject {
      // Only an indirect object's own call has a ref, because none is passed down.
      const object = super.parseObject();
      if (!ref || ref === encrypted.trailerInfo.Encrypt) return object;
      const cipher = ciphers.createCipherTransform(ref.objectNumber, ref.generationNumber);
      if (!(object instanceof PDFRawStream)) return decryptStrings(object, cipher);
      restoreEnd(object, encrypted);
      if (clearTypes.has(object.dict.get(PDFName.Type))) return object;
      decryptStrings(object.dict, cipher);
      object.contents = cipher.decryptBytes(object.contents);
      object.dict.delete(PDFName.Length);
      return object;
    }
  }

  const context = await new DecryptingParser(file).parseDocument();
  const { Encrypt } = context.trailerInfo;
  if (Encrypt && !(Encrypt instanceof PDFDict)) context.delete(Encrypt as PDFRef);
  delete context.trailerInfo.Encrypt;
  return context;
}

function decryptStrings(object: PDFObject, cipher: Cipher): PDFObject {
  if (isString(object)) return PDFHexString.of(Buffer.from(cipher.decryptBytes(object.asBytes())).toString("hex"));
  if (object instanceof PDFArray)
    object.asArray().forEach((item, index) => object.set(index, decryptStrings(item, cipher)));
  if (object instanceof PDFDict)
    for (const [key, value] of object.entries()) object.set(key, decryptStrings(value, cipher));
  return object;
}

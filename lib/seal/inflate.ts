import { constants, inflateRawSync } from "node:zlib";
import { decodePDFRawStream, PDFContext, PDFName, type PDFRawStream } from "pdf-lib";
import { limits } from "./limits.js";
import { damaged, Refused, tooComplex } from "./refusal.js";

const FILTER = PDFName.of("Filter");
const FLATE = PDFName.of("FlateDecode");

export const inflatesTooFar = (): Refused =>
  tooComplex(`a part of it inflates to more than ${limits.inflatedBytes / 2 ** 20} MB`);

let overflows = 0;

/** pdf-lib's parser swallows the error of an object stream that overflowed, so callers compare this before and after. */
export const overflowCount = (): number => overflows;

// pdf-lib grows its decoders' buffers without bound, outside the heap that a worker's limit covers, and has no option
// for it. All its decoders grow through this one method of their common base class.
interface Decoder {
  ensureBuffer: (this: Decoder, bytes: number) => Uint8Array;
}
const anyDecoder = decodePDFRawStream(PDFContext.create().stream("", { Filter: "ASCIIHexDecode" }));
const decoderBase = Object.getPrototypeOf(Object.getPrototypeOf(anyDecoder)) as Decoder;
const grow = decoderBase.ensureBuffer;
decoderBase.ensureBuffer = function (bytes: number): Uint8Array {
  if (bytes <= limits.inflatedBytes) return grow.call(this, bytes);
  overflows++;
  throw inflatesTooFar();
};

/** The decoded bytes of a page's content stream. */
export function inflate(stream: PDFRawStream): Uint8Array {
  if (stream.contents.length === 0) return stream.contents;
  try {
    if (stream.dict.lookup(FILTER) === FLATE) {
      // Like viewers, skip the two-byte header and the checksum, which many producers get wrong.
      return inflateRawSync(stream.contents.subarray(2), {
        finishFlush: constants.Z_SYNC_FLUSH,
        maxOutputLength: limits.inflatedBytes,
      });
    }
    return decodePDFRawStream(stream).decode();
  } catch (error) {
    const overflowed = error instanceof Refused || (error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE";
    throw overflowed ? inflatesTooFar() : damaged("the content of a page cannot be read");
  }
}

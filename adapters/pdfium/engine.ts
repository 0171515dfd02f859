/// <reference types="emscripten" />
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { init, type WrappedPdfiumModule } from "@embedpdf/pdfium";

export type Pdfium = WrappedPdfiumModule;

/** A file that PDFium cannot read. The message says why, and quotes nothing of it. */
export class Unreadable extends Error {}

/** WebAssembly's memory never shrinks, so an engine that has grown past this is replaced. */
const KEPT_BYTES = 256 * 2 ** 20;

let engine: Promise<Pdfium> | undefined;

async function start(): Promise<Pdfium> {
  const wasm = readFileSync(createRequire(import.meta.url).resolve("@embedpdf/pdfium/pdfium.wasm"));
  const quiet = (): void => undefined;
  const pdfium = await init({ wasmBinary: new Uint8Array(wasm).buffer, print: quiet, printErr: quiet });
  pdfium.PDFiumExt_Init();
  return pdfium;
}

export function withMemory<Value>({ pdfium }: Pdfium, bytes: number, use: (address: number) => Value): Value {
  const address = pdfium.wasmExports.malloc(bytes || 1) >>> 0;
  if (!address) throw new Unreadable("It needs more memory than one file may use.");
  const value = use(address);
  pdfium.wasmExports.free(address);
  return value;
}

/** After a failure nothing is freed: the engine is dropped, with all that it held. */
export async function withDocument<Value>(
  file: Uint8Array,
  use: (pdfium: Pdfium, document: number) => Value,
): Promise<Value> {
  const pdfium = await (engine ??= start());
  try {
    return withMemory(pdfium, file.length, (address) => {
      pdfium.pdfium.HEAPU8.set(file, address);
      const document = pdfium.FPDF_LoadMemDocument(address, file.length, "");
      if (!document) throw new Unreadable("The file's structure cannot be read.");
      const value = use(pdfium, document);
      pdfium.FPDF_CloseDocument(document);
      if (pdfium.pdfium.HEAPU8.length > KEPT_BYTES) engine = undefined;
      return value;
    });
  } catch (error) {
    engine = undefined;
    throw (error as Error).name === "RuntimeError"
      ? new Unreadable("The file is damaged or too complex to read.")
      : error;
  }
}

/** Undefined if the page cannot be loaded. */
export function withPage<Value>(
  pdfium: Pdfium,
  document: number,
  number: number,
  use: (page: number) => Value,
): Value | undefined {
  const page = pdfium.FPDF_LoadPage(document, number - 1);
  if (!page) return undefined;
  const value = use(page);
  pdfium.FPDF_ClosePage(page);
  return value;
}

/** Calls a function that writes some numbers to consecutive addresses. */
export function outputs(
  pdfium: Pdfium,
  count: number,
  heap: "HEAPF32" | "HEAPU32",
  call: (at: (index: number) => number) => unknown,
): number[] {
  return withMemory(pdfium, 4 * count, (address) => {
    if (!call((index) => address + 4 * index)) return [];
    return [...pdfium.pdfium[heap].subarray(address / 4, address / 4 + count)];
  });
}

const MB = 1024 * 1024;

/** Past any of these a file is refused as `pdf_too_complex`. */
export const limits = {
  fileBytes: 250 * MB,
  pages: 50_000,
  objects: 2_000_000,
  /** Nesting of the page tree, of form fields, and of saved graphics states left open. */
  depth: 1_000,
  /** One page's content, or one object stream, once inflated. */
  inflatedBytes: 256 * MB,
  /** All the pages' content may inflate to twice that, and this many times the file's size besides. */
  inflation: 20,
  signatures: 200,
  /** Time and heap bind only inside a `SealPool`, whose threads can be stopped. */
  timeMs: 120_000,
  heapMb: 2_048,
} as const;

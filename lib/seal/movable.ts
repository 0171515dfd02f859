import type { Copy } from "./draft.js";

interface Holder {
  bytes?: Uint8Array;
  copy?: Copy;
  stamped?: Copy;
  appended?: Copy;
}

/** The buffers of the files that sealing made, in a step's job or outcome. Handing them over spares a copy of each. */
export function movable(value: object): ArrayBuffer[] {
  const { copy, stamped, appended } = value as Holder;
  return [value as Holder, copy, stamped, appended].flatMap(
    (each) => (each?.bytes?.buffer as ArrayBuffer | undefined) ?? [],
  );
}

import { join } from "node:path";
import { installPython } from "../python.js";

export const OCRMYPDF_VERSION = "17.13.0";

/** Returns the folder with poppler's programs and `ocrmypdf`. */
export const installPeers = async (): Promise<string> =>
  join(await installPython("text-peers-1", `ocrmypdf==${OCRMYPDF_VERSION}`, ["poppler=26.09", "ghostscript"]), "..");

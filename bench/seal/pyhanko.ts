import { installPython } from "../python.js";

export const PYHANKO_VERSION = "0.38.1";

/** The benchmark is measured against it, and the tests are judged by it. Returns its Python. */
export const installPyHanko = (): Promise<string> => installPython("pyhanko-1", `pyhanko==${PYHANKO_VERSION}`);

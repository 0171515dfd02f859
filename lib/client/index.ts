export { type ClientOptions, LacreClient } from "./client.js";
export { LacreError, UnreachableError } from "./errors.js";
export type * from "./types.js";

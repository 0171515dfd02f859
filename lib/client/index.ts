export { type ClientOptions, LacreClient } from "./client.js";
export { LacreError, UnreachableError } from "./errors.js";
export type * from "./types.js";
export type * from "./dead-letter-types.js";
export type * from "./directory-types.js";
export type * from "./notice-types.js";
export type * from "./search-types.js";

export type { Result } from "../result.js";
export { createSigner, type Signer } from "./cms.js";
export { type Credential, CredentialError, holderOf, readPkcs12 } from "./credential.js";
export { createDevelopmentPkcs12, isDevelopment } from "./development.js";
export { limits } from "./limits.js";
export { SealPool, type SealPoolOptions } from "./pool.js";
export type { Refusal, RefusalCode } from "./refusal.js";
export { inspectPdf, type SealContent, type Sealed, sealPdf } from "./seal.js";
export type { Sheet, SheetRow } from "./sheet.js";

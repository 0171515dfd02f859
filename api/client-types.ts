// `lacre/client` imports nothing of the platform, so its types are written apart. This fails to compile when they drift.
import type { z } from "zod";
import type * as Client from "../lib/client/index.js";
import type { DryRun } from "./captures/create-capture.js";
import type { CaptureRequest } from "./captures/request.js";
import type { Document } from "./documents/document.js";
import type { Operation } from "./operations/operation.js";
import type { Upload } from "./uploads/create-upload.js";

type Fits<Narrow extends Wide, Wide> = [Narrow, Wide];

export type Agreement = [
  Fits<Client.CaptureRequest, CaptureRequest>,
  Fits<keyof CaptureRequest, keyof Client.CaptureRequest>,
  Fits<z.infer<typeof Upload>, Client.Upload>,
  Fits<z.infer<typeof DryRun>, Client.DryRun>,
  Fits<Operation, Client.Operation>,
  Fits<keyof Operation, keyof Client.Operation>,
  Fits<Document, Client.Document>,
  Fits<keyof Document, keyof Client.Document>,
];

// `lacre/client` imports nothing of the platform, so its types are written apart. This fails to compile when they drift.
import type { z } from "zod";
import type * as Client from "../lib/client/index.js";
import type { Grant } from "./access/grants.js";
import type { AuditEntry } from "./audit/list-entries.js";
import type { DryRun } from "./captures/create-capture.js";
import type { CaptureRequest } from "./captures/request.js";
import type { CauseSummary, DeadLetterDetail } from "./dead-letters/shapes.js";
import type { Role, RoleRequest } from "./directory/roles.js";
import type { User, UserRequest } from "./directory/users.js";
import type { Document } from "./documents/document.js";
import type { DocumentText } from "./documents/read-text.js";
import type { Notification } from "./notices/notifications.js";
import type { Preferences } from "./notices/preferences.js";
import type { Operation } from "./operations/operation.js";
import type { SearchResults } from "./search/search.js";
import type { AnswerRequest } from "./signing/answer.js";
import type { Upload } from "./uploads/create-upload.js";
import type { Delivery } from "./webhooks/deliveries.js";
import type { Webhook } from "./webhooks/webhooks.js";

type Fits<Narrow extends Wide, Wide> = [Narrow, Wide];

export type Agreement = [
  Fits<Client.CaptureRequest, CaptureRequest>,
  Fits<keyof CaptureRequest, keyof Client.CaptureRequest>,
  Fits<z.infer<typeof Upload>, Client.Upload>,
  Fits<z.infer<typeof DryRun>, Client.DryRun>,
  Fits<Operation, Client.Operation>,
  Fits<keyof Operation, keyof Client.Operation>,
  Fits<Client.AnswerRequest, z.input<typeof AnswerRequest>>,
  Fits<Document, Client.Document>,
  Fits<keyof Document, keyof Client.Document>,
  Fits<z.infer<typeof DocumentText>, Client.DocumentText>,
  Fits<z.infer<typeof SearchResults>, Client.SearchResults>,
  Fits<z.infer<typeof Grant>, Client.Grant>,
  Fits<z.infer<typeof AuditEntry>, Client.AuditEntry>,
  Fits<z.infer<typeof Notification>, Client.Notification>,
  Fits<z.infer<typeof Preferences>, Client.Preferences>,
  Fits<z.infer<typeof Webhook>, Client.Webhook>,
  Fits<z.infer<typeof Delivery>, Client.Delivery>,
  Fits<Client.UserRequest, z.input<typeof UserRequest>>,
  Fits<z.infer<typeof User>, Client.User>,
  Fits<Client.RoleRequest, z.input<typeof RoleRequest>>,
  Fits<z.infer<typeof Role>, Client.Role>,
  Fits<keyof z.infer<typeof DeadLetterDetail>, keyof Client.DeadLetterDetail>,
  Fits<keyof z.infer<typeof CauseSummary>, keyof Client.CauseSummary>,
];

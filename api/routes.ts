import { changeLevel } from "./access/change-level.js";
import { createGrant, listGrants, revokeGrant } from "./access/grants.js";
import { listAuditEntries } from "./audit/list-entries.js";
import { createCapture } from "./captures/create-capture.js";
import { discardDeadLetters, redriveDeadLetters } from "./dead-letters/decide.js";
import { deadLetterStats, listDeadLetters, showDeadLetter } from "./dead-letters/inspect.js";
import { deactivateRole, getRole, putRole } from "./directory/roles.js";
import { deactivateUser, getUser, putUser } from "./directory/users.js";
import { annulDocument } from "./documents/annul.js";
import { downloadDocument } from "./documents/download.js";
import { getDocument } from "./documents/get-document.js";
import { listDocuments } from "./documents/list-documents.js";
import { readDocumentText } from "./documents/read-text.js";
import type { Route } from "./http/route.js";
import { listNotifications, readNotification } from "./notices/notifications.js";
import { getPreferences, putPreferences } from "./notices/preferences.js";
import { getOperation } from "./operations/get-operation.js";
import { listOperations } from "./operations/list-operations.js";
import { checkDocument, downloadPublicDocument, showCheckPage } from "./public/check.js";
import { searchDocuments } from "./search/search.js";
import type { DispatchServices, QueryServices } from "./services.js";
import { answerSignature } from "./signing/answer.js";
import { cancelCapture } from "./signing/cancel.js";
import { listSignatureRequests } from "./signing/list-requests.js";
import { readCaptureFile } from "./signing/read-file.js";
import { createUpload } from "./uploads/create-upload.js";
import { listDeliveries, replayDelivery } from "./webhooks/deliveries.js";
import { createWebhook, deleteWebhook, listWebhooks } from "./webhooks/webhooks.js";

export const dispatchRoutes: Route<DispatchServices>[] = [
  createUpload,
  createCapture,
  answerSignature,
  cancelCapture,
  annulDocument,
  createGrant,
  revokeGrant,
  changeLevel,
  readNotification,
  putPreferences,
  createWebhook,
  deleteWebhook,
  replayDelivery,
  putUser,
  deactivateUser,
  putRole,
  deactivateRole,
  redriveDeadLetters,
  discardDeadLetters,
];

export const queryRoutes: Route<QueryServices>[] = [
  getOperation,
  listOperations,
  listSignatureRequests,
  readCaptureFile,
  getDocument,
  listDocuments,
  downloadDocument,
  readDocumentText,
  searchDocuments,
  listGrants,
  listNotifications,
  getPreferences,
  listWebhooks,
  listDeliveries,
  listAuditEntries,
  checkDocument,
  downloadPublicDocument,
  showCheckPage,
  getUser,
  getRole,
  listDeadLetters,
  // Before the route whose id it would be taken for.
  deadLetterStats,
  showDeadLetter,
];

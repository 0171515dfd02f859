import { createCapture } from "./captures/create-capture.js";
import { discardDeadLetters, redriveDeadLetters } from "./dead-letters/decide.js";
import { deadLetterStats, listDeadLetters, showDeadLetter } from "./dead-letters/inspect.js";
import { deactivateRole, getRole, putRole } from "./directory/roles.js";
import { deactivateUser, getUser, putUser } from "./directory/users.js";
import { annulDocument } from "./documents/annul.js";
import { downloadDocument } from "./documents/download.js";
import { getDocument } from "./documents/get-document.js";
import { listDocuments } from "./documents/list-documents.js";
import type { Route } from "./http/route.js";
import { getOperation } from "./operations/get-operation.js";
import { listOperations } from "./operations/list-operations.js";
import { checkDocument, downloadPublicDocument, showCheckPage } from "./public/check.js";
import type { DispatchServices, QueryServices } from "./services.js";
import { answerSignature } from "./signing/answer.js";
import { cancelCapture } from "./signing/cancel.js";
import { listSignatureRequests } from "./signing/list-requests.js";
import { readCaptureFile } from "./signing/read-file.js";
import { createUpload } from "./uploads/create-upload.js";

export const dispatchRoutes: Route<DispatchServices>[] = [
  createUpload,
  createCapture,
  answerSignature,
  cancelCapture,
  annulDocument,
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

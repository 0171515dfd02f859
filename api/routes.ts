import { createCapture } from "./captures/create-capture.js";
import { downloadDocument } from "./documents/download.js";
import { getDocument } from "./documents/get-document.js";
import { listDocuments } from "./documents/list-documents.js";
import type { Route } from "./http/route.js";
import { getOperation } from "./operations/get-operation.js";
import { listOperations } from "./operations/list-operations.js";
import { checkDocument, downloadPublicDocument, showCheckPage } from "./public/check.js";
import type { DispatchServices, QueryServices } from "./services.js";
import { createUpload } from "./uploads/create-upload.js";

export const dispatchRoutes: Route<DispatchServices>[] = [createUpload, createCapture];

export const queryRoutes: Route<QueryServices>[] = [
  getOperation,
  listOperations,
  getDocument,
  listDocuments,
  downloadDocument,
  checkDocument,
  downloadPublicDocument,
  showCheckPage,
];

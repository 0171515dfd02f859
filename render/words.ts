import type { Level } from "../domain/access.js";
import type { Kind, LegalValue } from "../domain/legal-value.js";
import type { Locale } from "../domain/tenant.js";
import { localTime } from "../domain/time.js";

const ptBR = {
  date: (year: string, month: string, day: string): string => `${day}/${month}/${year}`,
  page: "página",
  sheetTitle: "Informações do documento",
  register: "Registro",
  document: "Documento",
  name: "Nome",
  class: "Classe",
  kind: "Origem",
  kinds: { "born-digital": "Nato-digital", scan: "Digitalizado" } satisfies Record<Kind, string>,
  producedAt: "Data do documento",
  legalValue: "Valor legal",
  legalValues: {
    original: "Original",
    "authenticated-copy": "Cópia autenticada",
    "simple-copy": "Cópia simples",
  } satisfies Record<LegalValue, string>,
  capture: "Captura",
  capturer: "Capturado por",
  citizen: "Em nome próprio, sem cargo",
  capturedAt: "Data e hora",
  sealedAt: "Lacrado em",
  signatures: "Assinaturas",
  signer: "Assinado por",
  noSigners: "Nenhuma pessoa assinou este documento.",
  signedAt: (time: string): string => `Assinatura eletrônica em ${time}`,
  access: "Acesso",
  level: "Nível",
  levels: {
    public: "Público",
    organization: "Organizacional",
    unit: "Setorial",
    secret: "Sigiloso",
    classified: "Classificado",
  } satisfies Record<Level, string>,
  forYears: (years: number): string => `por ${years} anos`,
  legalBasis: "Fundamento legal",
  integrity: "Integridade",
  originalSha256: "SHA-256 do original",
  certificate: "Certificado do lacre",
  reason: (register: string): string => `Lacre do documento ${register}`,
  developmentNotice:
    "Lacrado com um certificado de desenvolvimento, que serve apenas para testes e não tem validade jurídica.",
  checkHeading: "Confira a autenticidade",
  checkText: "Leia o código QR ou acesse o endereço abaixo. Qualquer alteração neste arquivo invalida o lacre digital.",
  offlineHeading: "Lacre avulso",
  offlineText:
    "Este arquivo foi lacrado sem servidor: o registro não consta de nenhum acervo e não há consulta pública. Confira a assinatura digital em um leitor de PDF; qualquer alteração no arquivo a invalida.",
  check: {
    title: "Conferência de documento",
    found: "Este registro consta do acervo.",
    notFound: "Nenhum documento tem este registro. Confira se o endereço foi digitado corretamente.",
    status: "Situação",
    statuses: { active: "Vigente", replaced: "Substituído", annulled: "Anulado", disposed: "Eliminado" },
    sha256: "SHA-256 do arquivo lacrado",
    howTo: "O seu arquivo é autêntico se o SHA-256 dele for igual ao acima.",
    download: "Abrir o documento",
    restricted: "O conteúdo deste documento não é público.",
  },
};

export type Words = typeof ptBR;

const en: Words = {
  date: (year, month, day) => `${year}-${month}-${day}`,
  page: "page",
  sheetTitle: "Document information",
  register: "Register",
  document: "Document",
  name: "Name",
  class: "Class",
  kind: "Origin",
  kinds: { "born-digital": "Born digital", scan: "Scanned" },
  producedAt: "Date of the document",
  legalValue: "Legal value",
  legalValues: { original: "Original", "authenticated-copy": "Authenticated copy", "simple-copy": "Simple copy" },
  capture: "Capture",
  capturer: "Captured by",
  citizen: "In their own name, with no role",
  capturedAt: "Date and time",
  sealedAt: "Sealed on",
  signatures: "Signatures",
  signer: "Signed by",
  noSigners: "No person signed this document.",
  signedAt: (time) => `Electronic signature on ${time}`,
  access: "Access",
  level: "Level",
  levels: { public: "Public", organization: "Organization", unit: "Unit", secret: "Secret", classified: "Classified" },
  forYears: (years) => `for ${years} years`,
  legalBasis: "Legal basis",
  integrity: "Integrity",
  originalSha256: "SHA-256 of the original",
  certificate: "Certificate of the seal",
  reason: (register) => `Seal of document ${register}`,
  developmentNotice: "Sealed with a development certificate, which is for trials only and has no legal force.",
  checkHeading: "Check that it is authentic",
  checkText: "Scan the QR code or visit the address below. Any change to this file breaks its digital seal.",
  offlineHeading: "Stand-alone seal",
  offlineText:
    "This file was sealed with no server: its register is in no archive, and there is no public check. Check the digital signature in a PDF reader; any change to the file breaks it.",
  check: {
    title: "Document check",
    found: "This register is in the archive.",
    notFound: "No document has this register. Check that the address was typed correctly.",
    status: "Status",
    statuses: { active: "In force", replaced: "Replaced", annulled: "Annulled", disposed: "Disposed of" },
    sha256: "SHA-256 of the sealed file",
    howTo: "Your file is authentic if its SHA-256 is the one above.",
    download: "Open the document",
    restricted: "This document's content is not public.",
  },
};

export const words: Record<Locale, Words> = { "pt-BR": ptBR, en };

/** How a tenant's readers see dates and words. */
export interface Audience {
  locale: Locale;
  timeZone: string;
}

export function formatTime(time: Date, { locale, timeZone }: Audience): string {
  const { year, month, day, clock, offset } = localTime(time, timeZone);
  return `${words[locale].date(year, month, day)} ${clock} (${offset})`;
}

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
  noSignersHere: "Nenhuma pessoa assinou este documento no momento da captura.",
  refuser: "Recusou-se a assinar",
  refusedAt: (time: string): string => `Recusa em ${time}`,
  replaces: "Substitui",
  scan: {
    heading: "Digitalização (Decreto nº 10.278/2020)",
    fields: {
      subject: "Assunto",
      author: "Autor",
      documentType: "Tipo documental",
      scannedAt: "Digitalizado em",
      place: "Local",
      scannedBy: "Responsável",
    },
  },
  embedded: {
    heading: "Assinaturas digitais do arquivo original",
    printNotice:
      "Esta é a cópia para impressão. As assinaturas digitais do original só podem ser conferidas na cópia lacrada, que o conserva sem alteração.",
    brokenNotice:
      "Atenção: o arquivo original traz assinatura digital que não confere. Ela não comprova autoria nem integridade.",
    kinds: { signature: "Assinado por", seal: "Lacrado por", timestamp: "Carimbo do tempo" },
    invalid: "Assinatura sem valor",
    problems: {
      bytes_changed: "O arquivo não é o mesmo que foi assinado.",
      changed_afterwards: "O documento foi alterado depois da assinatura.",
      unreadable: "A assinatura está ilegível.",
      unsupported: "A assinatura usa um algoritmo que não foi possível conferir.",
    },
    citedCertificate: (name: string): string => `Certificado citado: ${name}`,
    issuedBy: (name: string): string => `Certificado emitido por ${name}`,
    trusted: "Íntegra, de emissor reconhecido (revogação não consultada)",
    untrusted: "Íntegra, mas de emissor não reconhecido: a identidade não foi comprovada",
    stampedAt: (time: string, authority: string): string => `Em ${time}, com carimbo do tempo de ${authority}`,
    claimedAt: (time: string): string => `Em ${time}, segundo o relógio de quem assinou`,
  },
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
    warnings: {
      replaced: "Este documento foi substituído por uma versão mais recente.",
      annulled: "Este documento foi anulado.",
      disposed: "Este documento foi eliminado.",
    },
    sha256: "SHA-256 do arquivo lacrado",
    printSha256: "Ou, se for a cópia para impressão",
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
  noSignersHere: "No person signed this document when it was captured.",
  refuser: "Refused to sign",
  refusedAt: (time) => `Refused on ${time}`,
  replaces: "Replaces",
  scan: {
    heading: "Scanning (Decree 10.278/2020)",
    fields: {
      subject: "Subject",
      author: "Author",
      documentType: "Type of document",
      scannedAt: "Scanned on",
      place: "Place",
      scannedBy: "Scanned by",
    },
  },
  embedded: {
    heading: "Digital signatures in the original file",
    printNotice:
      "This is the copy for printing. The original's digital signatures can be checked only in the sealed copy, which keeps it unchanged.",
    brokenNotice:
      "Warning: the original file has a digital signature that does not verify. It proves neither authorship nor integrity.",
    kinds: { signature: "Signed by", seal: "Sealed by", timestamp: "Timestamp" },
    invalid: "Void signature",
    problems: {
      bytes_changed: "The file is not the one that was signed.",
      changed_afterwards: "The document was changed after it was signed.",
      unreadable: "The signature cannot be read.",
      unsupported: "The signature uses an algorithm that could not be checked.",
    },
    citedCertificate: (name) => `Certificate cited: ${name}`,
    issuedBy: (name) => `Certificate issued by ${name}`,
    trusted: "Intact, from a trusted issuer (revocation not checked)",
    untrusted: "Intact, but from an issuer that is not trusted: the identity is not proved",
    stampedAt: (time, authority) => `On ${time}, timestamped by ${authority}`,
    claimedAt: (time) => `On ${time}, by the signer's own clock`,
  },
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
    warnings: {
      replaced: "This document was replaced by a newer version.",
      annulled: "This document was annulled.",
      disposed: "This document was disposed of.",
    },
    sha256: "SHA-256 of the sealed file",
    printSha256: "Or, if it is the copy for printing",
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

/** An ISO 8601 date, with the time of day as it was written if there is one. */
export function formatDate(iso: string, { locale }: Audience): string {
  const [year = "", month = "", day = ""] = iso.slice(0, 10).split("-");
  return `${words[locale].date(year, month, day)} ${iso.slice(11, 16)}`.trim();
}

import type { NoticeType } from "../domain/notices.js";
import type { Locale } from "../domain/tenant.js";

export interface NoticeFacts {
  locale: Locale;
  issuer: string;
  recipient: string;
  capturer: string;
  /** The document's. It is metadata: no content goes into an e-mail. */
  name: string;
  token: string;
  register?: string;
  checkUrl?: string;
  errorCode?: string;
}

interface Wording {
  greeting(name: string): string;
  footer(issuer: string): string;
  notices: Partial<Record<NoticeType, (facts: NoticeFacts) => [subject: string, ...paragraphs: string[]]>>;
}

const CAUSES = {
  not_a_pdf: ["O arquivo não é um PDF.", "The file is not a PDF."],
  pdf_needs_password: [
    "O PDF pede senha. Salve uma cópia sem senha.",
    "The PDF needs a password. Save a copy without it.",
  ],
  pdf_damaged: ["O PDF está danificado. Gere o arquivo de novo.", "The PDF is damaged. Make the file again."],
  pdf_too_complex: [
    "O PDF é complexo demais. Imprima-o em um novo PDF.",
    "The PDF is too complex. Print it to a new PDF.",
  ],
  upload_changed: ["O arquivo enviado mudou. Envie-o de novo.", "The uploaded file changed. Upload it again."],
  all_signers_refused: [
    "Todas as pessoas convidadas se recusaram a assinar.",
    "Everyone who was asked refused to sign.",
  ],
  invalid_state: [
    "A versão anterior já foi substituída ou anulada.",
    "The earlier version was replaced or annulled meanwhile.",
  ],
  other: ["Não foi possível concluí-la. Tente de novo.", "It could not be finished. Try again."],
};

const causeOf = ({ errorCode = "" }: NoticeFacts): string[] =>
  (CAUSES as Record<string, string[]>)[errorCode] ?? CAUSES.other;

const WORDING: Record<Locale, Wording> = {
  "pt-BR": {
    greeting: (name) => `Olá, ${name}.`,
    footer: (issuer) => `${issuer}\nEsta mensagem é automática. Não é preciso respondê-la.`,
    notices: {
      "signature.requested": ({ name, capturer, token }) => [
        `Assinatura solicitada: ${name}`,
        `${capturer} pede a sua assinatura no documento “${name}”.`,
        `Ele está na sua lista de assinaturas pendentes, com o código ${token}.`,
      ],
      "document.captured": ({ name, register, checkUrl }) => [
        `Documento capturado: ${name}`,
        `O documento “${name}” foi lacrado, com o registro ${register}.`,
        `Confira-o em ${checkUrl}`,
      ],
      "capture.failed": (facts) => [
        `Falha na captura: ${facts.name}`,
        `A captura do documento “${facts.name}” falhou. ${causeOf(facts)[0]}`,
        `Código da operação: ${facts.token}`,
      ],
    },
  },
  en: {
    greeting: (name) => `Hello, ${name}.`,
    footer: (issuer) => `${issuer}\nThis message is automatic, and needs no reply.`,
    notices: {
      "signature.requested": ({ name, capturer, token }) => [
        `Signature requested: ${name}`,
        `${capturer} asks you to sign the document “${name}”.`,
        `It is in your list of signature requests, with the token ${token}.`,
      ],
      "document.captured": ({ name, register, checkUrl }) => [
        `Document captured: ${name}`,
        `The document “${name}” was sealed, with the register ${register}.`,
        `Check it at ${checkUrl}`,
      ],
      "capture.failed": (facts) => [
        `Capture failed: ${facts.name}`,
        `The capture of the document “${facts.name}” failed. ${causeOf(facts)[1]}`,
        `The operation's token: ${facts.token}`,
      ],
    },
  },
};

/** In plain text, so that nothing a person typed can become markup. */
export function noticeMail(type: NoticeType, facts: NoticeFacts): { subject: string; text: string } {
  const say = WORDING[facts.locale];
  const notice = say.notices[type];
  if (!notice) throw new Error(`There is no e-mail for ${type}.`);
  const [subject, ...paragraphs] = notice(facts);
  return {
    subject,
    text: [say.greeting(facts.recipient), ...paragraphs, `-- \n${say.footer(facts.issuer)}\n`].join("\n\n"),
  };
}

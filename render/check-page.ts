import escapeHtml from "escape-html";
import { type Audience, formatTime, type Words, words } from "./words.js";

export interface CheckedDocument {
  register: string;
  sha256: string;
  /** Of the stamped copy, where that is another file. */
  printSha256: string | null;
  capturedAt: Date;
  status: keyof Words["check"]["statuses"];
  /** Only of a public document. */
  fileUrl: string | undefined;
}

const STYLE = `
  body { margin: 0; padding: 8vh 1rem; background: #f1f4fa; color: #171c29; font: 1rem/1.5 system-ui, sans-serif }
  main { max-width: 36rem; margin: auto; padding: 1.5rem 1.75rem; background: #fff; border-top: 4px solid #0b43b1 }
  h1 { margin: 0 0 1rem; font-size: 1.4rem }
  header p, dt, small { margin: 0; color: #5c6373; font-size: 0.9rem }
  dd { margin: 0 0 0.9rem; overflow-wrap: anywhere }
  .warning { padding: 0.6rem 0.9rem; background: #fff4d8; color: #784500 }
  a { color: #0b43b1; font-weight: 600 }`;

/** Where a QR code leads: what the archive says of a register, to anyone. */
export function checkPage(issuer: string, audience: Audience, document: CheckedDocument | undefined): string {
  const say = words[audience.locale];
  return `<!doctype html>
<html lang="${audience.locale}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${say.check.title}</title>
<style>${STYLE}</style>
<main>
<header><p>${escapeHtml(issuer)}</p><h1>${say.check.title}</h1></header>
${document ? details(document, audience) : `<p>${say.check.notFound}</p>`}
</main>
</html>`;
}

function details(
  { register, sha256, printSha256, capturedAt, status, fileUrl }: CheckedDocument,
  audience: Audience,
): string {
  const say = words[audience.locale];
  return `<p>${say.check.found}</p>
${status === "active" ? "" : `<p class="warning"><strong>${say.check.warnings[status]}</strong></p>`}
<dl>
<dt>${say.register}<dd><strong>${escapeHtml(register)}</strong>
<dt>${say.check.status}<dd>${say.check.statuses[status]}
<dt>${say.sealedAt}<dd>${formatTime(capturedAt, audience)}
<dt>${say.check.sha256}<dd><code>${escapeHtml(sha256)}</code><br><small>${say.check.howTo}</small>
${printSha256 ? `<dt>${say.check.printSha256}<dd><code>${escapeHtml(printSha256)}</code>` : ""}
</dl>
<p>${fileUrl ? `<a href="${escapeHtml(fileUrl)}">${say.check.download}</a>` : say.check.restricted}</p>`;
}

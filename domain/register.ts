/** No vowels, so that a register spells no word and has no I or O to mistake for a digit. */
const ALPHABET = "0123456789BCDFGHJKLMNPQRSTVWXZ";
const REGISTER = new RegExp(`^\\d{4}-[${ALPHABET}]{6}$`, "i");

/** `YYYY-XXXXXX`. `pick(n)` gives a random whole number below n. */
export function drawRegister(year: string, pick: (below: number) => number): string {
  return `${year}-${Array.from({ length: 6 }, () => ALPHABET[pick(ALPHABET.length)]).join("")}`;
}

/** The register that someone typed, in any letter case, or undefined if it cannot be one. */
export const parseRegister = (text: string): string | undefined =>
  REGISTER.test(text) ? text.toUpperCase() : undefined;

/** Where anyone can check a document. QR codes hold it for ever. */
export const checkUrl = (publicUrl: string, tenantId: string, register: string): string =>
  `${publicUrl.replace(/\/+$/, "")}/check/${tenantId}/${register}`;

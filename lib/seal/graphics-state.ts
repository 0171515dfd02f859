/** How a page's content leaves the stack of graphics states that `q` pushes and `Q` pops. */
export interface Balance {
  /** Pops that found the stack empty. */
  underflows: number;
  /** Pushes never popped. */
  open: number;
  /** It ends inside a string, array, dictionary or image, which would swallow whatever is drawn after it. */
  unfinished: boolean;
}

const code = (character: string): number => character.charCodeAt(0);
const [PUSH, POP, PERCENT, SLASH, BACKSLASH] = [code("q"), code("Q"), code("%"), code("/"), code("\\")];
const [OPEN_STRING, CLOSE_STRING, I, D, E] = [code("("), code(")"), code("I"), code("D"), code("E")];

const SPACE = 1;
const DELIMITER = 2;
const kinds = new Uint8Array(256);
for (const character of "\0\t\n\f\r ") kinds[code(character)] = SPACE;
for (const character of "()<>[]{}/%") kinds[code(character)] = DELIMITER;
const nesting = new Int8Array(256);
for (const character of "[<") nesting[code(character)] = 1;
for (const character of "]>") nesting[code(character)] = -1;
const kindAt = (bytes: Uint8Array, at: number): number | undefined => kinds[bytes[at] ?? 0];

/** Counts `q` and `Q` operators, passing over those letters in strings, names, comments and inline images. */
export function balanceOf(content: Uint8Array): Balance {
  const balance: Balance = { underflows: 0, open: 0, unfinished: false };
  let [at, brackets] = [0, 0];
  while (at < content.length) {
    const first = content[at];
    if (first === OPEN_STRING) at = afterString(content, at);
    else if (first === PERCENT) at = afterComment(content, at);
    else if (first !== SLASH && kindAt(content, at)) {
      brackets = Math.max(0, brackets + (nesting[content[at++] ?? 0] ?? 0));
    } else {
      const start = at++;
      while (!kindAt(content, at)) at++;
      if (at - start === 2 && first === I && content[start + 1] === D) at = afterImage(content, at);
      else if (at - start > 1) continue;
      else if (first === PUSH) balance.open++;
      else if (first === POP && balance.open > 0) balance.open--;
      else if (first === POP) balance.underflows++;
    }
  }
  balance.unfinished = at === Infinity || brackets > 0;
  return balance;
}

function afterString(content: Uint8Array, at: number): number {
  let depth = 0;
  do {
    const byte = content[at++];
    if (byte === BACKSLASH) at++;
    else if (byte === OPEN_STRING) depth++;
    else if (byte === CLOSE_STRING) depth--;
  } while (depth > 0 && at < content.length);
  return depth > 0 ? Infinity : at;
}

function afterComment(content: Uint8Array, at: number): number {
  while (at < content.length && content[at] !== 10 && content[at] !== 13) at++;
  return at;
}

/** An inline image gives no length. It ends at an `EI` that is followed by operators, not by more pixels. */
function afterImage(content: Uint8Array, from: number): number {
  let lastResort = Infinity;
  for (let at = content.indexOf(E, from); at >= 0; at = content.indexOf(E, at + 1)) {
    if (content[at + 1] !== I || kindAt(content, at + 2) !== SPACE) continue;
    lastResort = at + 2;
    const following = content.subarray(at + 2, at + 12);
    if (following.every((byte) => byte < 127 && (byte >= 32 || (byte > 0 && kinds[byte] === SPACE)))) return at + 2;
  }
  return lastResort;
}

/** Text as it is compared: in any letter case, with or without accents, spaces and joining marks. */
export const fold = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/[\p{M}\s_-]/gu, "")
    .toLowerCase();

export const RULES = ["doc", "enum-default", "bytes", "personal-data", "catalogue"] as const;
export type Rule = (typeof RULES)[number];

export const LEVELS = ["backward", "forward", "full"] as const;
export type Level = (typeof LEVELS)[number];

import { z } from "zod";
import { OPEN_LEVELS, RESTRICTED_LEVELS } from "./access.js";
import { line, SLUG } from "./text.js";
import { isTimeZone } from "./time.js";

export const LOCALES = ["pt-BR", "en"] as const;
export type Locale = (typeof LOCALES)[number];

export const PERMISSIONS = ["admin", "analyst", "auditor", "compliance", "operator"] as const;
export type Permission = (typeof PERMISSIONS)[number];

/** The user that captures the documents which Lacre makes for itself. */
const SYSTEM_USER = "system";

// Every scalar arrives as text, so that a class typed as 010.10 is not read as the number 10.1.

const oneOf = <const Choice extends string>(choices: readonly [Choice, ...Choice[]]): z.ZodType<Choice> =>
  z.preprocess(
    (typed) =>
      choices.find((choice) => String(typed).toLowerCase().replace("_", "-") === choice.toLowerCase()) ?? typed,
    z.enum(choices, `Must be one of: ${choices.join(", ")}.`),
  );

const flag = (otherwise: boolean): z.ZodType<boolean> =>
  z.stringbool({ truthy: ["true", "yes"], falsy: ["false", "no"], error: "Must be true or false." }).default(otherwise);

const listOf = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> => z.array(item).default([]);

const id = z
  .string()
  .normalize("NFC")
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}._@+-]{0,127}$/u, "Must be up to 128 letters, digits and . _ @ + -, with no spaces.");
// Text pasted from a word processor brings no-break spaces that nobody can see.
const name = line(300)
  .normalize("NFC")
  .overwrite((text) => text.replace(/\s+/g, " "));
const active = flag(true);
const userId = id.refine((typed) => typed !== SYSTEM_USER, `"${SYSTEM_USER}" is reserved for Lacre itself.`);
const email = z.email({ pattern: z.regexes.unicodeEmail, error: "Must be an e-mail address." }).max(254);

/** The same rules hold for what the directory's routes are sent. */
export const directoryFields = { id, userId, name, email };

const Role = z.strictObject({ id, title: name, unit: id, canCapture: flag(true), active });

const Class = z.strictObject({
  code: line(128).normalize("NFC"),
  name,
  default: flag(false),
  legalBases: listOf(id),
  agencies: listOf(id),
  retention: z
    .strictObject({
      after: z
        .string()
        .toLowerCase()
        .regex(/^\d{1,6}(ms|s|m|h|d|y)$/, "Must be a duration such as 90d or 5y."),
      then: oneOf(["dispose", "keep"]),
    })
    .optional(),
  active,
});

export const TenantFile = z.strictObject({
  slug: z.string().regex(SLUG, "Must be up to 63 lower-case letters, digits and dashes."),
  name,
  locale: oneOf(LOCALES).default("pt-BR"),
  timeZone: z.string().refine(isTimeZone, "Must be a zone such as America/Sao_Paulo.").default("America/Sao_Paulo"),
  defaultAccess: oneOf(OPEN_LEVELS).default("organization"),
  agencies: listOf(z.strictObject({ id, name, units: listOf(z.strictObject({ id, name, active })), active })),
  users: listOf(
    z.strictObject({
      id: userId,
      name,
      email: email.optional(),
      permissions: listOf(oneOf(PERMISSIONS)),
      roles: listOf(Role),
      active,
    }),
  ),
  legalBases: listOf(z.strictObject({ id, name, level: oneOf(RESTRICTED_LEVELS), active })),
  classes: listOf(Class),
});

export type TenantFile = z.infer<typeof TenantFile>;

export interface Inconsistency {
  path: (string | number)[];
  message: string;
}

/** Ids used twice, and names of things that the file does not define. */
export function inconsistencies(tenant: TenantFile): Inconsistency[] {
  const found: Inconsistency[] = [];
  const defined = new Set<string>();
  const define = (kind: string, value: string, ...path: Inconsistency["path"]): void => {
    if (defined.has(`${kind} ${value}`)) found.push({ path, message: `The ${kind} "${value}" is defined twice.` });
    defined.add(`${kind} ${value}`);
  };
  const refer = (kind: string, value: string, ...path: Inconsistency["path"]): void => {
    if (!defined.has(`${kind} ${value}`)) found.push({ path, message: `The file defines no ${kind} "${value}".` });
  };

  tenant.agencies.forEach((agency, a) => {
    define("agency", agency.id, "agencies", a, "id");
    agency.units.forEach((unit, u) => define("unit", unit.id, "agencies", a, "units", u, "id"));
  });
  tenant.legalBases.forEach((basis, b) => define("legal basis", basis.id, "legalBases", b, "id"));
  tenant.users.forEach((user, u) => {
    define("user", user.id, "users", u, "id");
    user.roles.forEach((role, r) => {
      define("role", role.id, "users", u, "roles", r, "id");
      refer("unit", role.unit, "users", u, "roles", r, "unit");
    });
  });
  const firstDefault = tenant.classes.find((each) => each.default);
  tenant.classes.forEach((each, c) => {
    define("class", each.code, "classes", c, "code");
    each.legalBases.forEach((basis, b) => refer("legal basis", basis, "classes", c, "legalBases", b));
    each.agencies.forEach((agency, a) => refer("agency", agency, "classes", c, "agencies", a));
    if (each.default && each !== firstDefault) {
      found.push({ path: ["classes", c, "default"], message: `"${firstDefault?.code}" is already the default class.` });
    }
  });
  return found;
}

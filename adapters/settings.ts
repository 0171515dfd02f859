import ipaddr from "ipaddr.js";
import { z } from "zod";

const url = (protocol: RegExp, example: string): z.ZodOptional<z.ZodURL> =>
  z.url({ protocol, error: `must be a URL such as ${example}` }).optional();

const HTTP = /^https?$/;
const POSTGRES = /^postgres(ql)?$/;

const wholeNumber = (min: number, max: number): z.ZodType<number | undefined> => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int(error).min(min, error).max(max, error).optional();
};

const Settings = z.object({
  LACRE_URL: url(HTTP, "https://lacre.example.org"),
  LACRE_API_KEY: z.string().optional(),
  LACRE_PUBLIC_URL: url(HTTP, "https://lacre.example.org"),
  LACRE_HOST: z.string().default("127.0.0.1"),
  LACRE_PORT: wholeNumber(1, 65_535),
  LACRE_DATABASE_URL: url(POSTGRES, "postgresql://user:password@host:5432/lacre"),
  LACRE_ADMIN_DATABASE_URL: url(POSTGRES, "postgresql://owner:password@host:5432/lacre"),
  LACRE_KAFKA_BROKERS: z
    .string()
    .transform((list) => list.split(",").map((broker) => broker.trim()))
    .refine((brokers) => brokers.every((broker) => /^[^\s/]+:\d+$/.test(broker)), "must be host:port, comma-separated")
    .optional(),
  LACRE_KAFKA_TLS: z.stringbool({ error: "must be true or false" }).optional(),
  LACRE_KAFKA_CA: z.string().optional(),
  LACRE_KAFKA_CERT: z.string().optional(),
  LACRE_KAFKA_KEY: z.string().optional(),
  LACRE_KAFKA_SASL_MECHANISM: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["plain", "scram-sha-256", "scram-sha-512"], "must be plain, scram-sha-256 or scram-sha-512"))
    .optional(),
  LACRE_KAFKA_SASL_USERNAME: z.string().optional(),
  LACRE_KAFKA_SASL_PASSWORD: z.string().optional(),
  LACRE_REGISTRY_URL: url(HTTP, "http://host:8081"),
  LACRE_S3_URL: url(HTTP, "https://key:secret@host:9000"),
  LACRE_S3_PUBLIC_URL: url(HTTP, "https://files.example.org"),
  LACRE_SEARCH_URL: url(HTTP, "https://user:password@host:9200"),
  LACRE_SEARCH_PREFIX: z
    .string()
    .regex(/^[a-z][a-z0-9-]{0,62}$/, "must be lower-case letters, digits and dashes")
    .default("lacre"),
  LACRE_SMTP_URL: url(/^smtps?$/, "smtps://user:password@host:465"),
  LACRE_MAIL_FROM: z
    .string()
    .regex(/^[\w.+-]+@[\w.-]+$/, "must be an e-mail address")
    .default("lacre@localhost"),
  LACRE_OUTBOUND_ALLOW: z
    .string()
    .transform((list) => list.split(/[\s,]+/).filter(Boolean))
    .refine(
      (cidrs) => cidrs.every((cidr) => ipaddr.isValidCIDR(cidr)),
      "must be CIDRs such as 10.0.0.0/8, comma-separated",
    )
    .default([]),
  LACRE_TESSERACT: z.string().default("tesseract"),
  LACRE_OCR_THREADS: wholeNumber(1, 256),
  LACRE_SIGNING_P12: z.string().optional(),
  LACRE_SIGNING_P12_PASSWORD: z.string().default(""),
  LACRE_SIGNING_DIR: z.string().optional(),
  LACRE_SIGNING_POLICY: z.string().toLowerCase().pipe(z.literal("icp-brasil", "must be icp-brasil")).optional(),
  LACRE_TIMESTAMP_URL: url(HTTP, "https://user:password@timestamp.example.org"),
  LACRE_TRUST_ROOTS: z.string().optional(),
  LACRE_POST_AUTHORIZATION: z
    .string()
    .regex(/^[\x20-\x7e]+$/, "must be printable ASCII")
    .optional(),
  LACRE_SEAL_THREADS: wholeNumber(1, 256),
  LACRE_LOG_LEVEL: z.enum(["debug", "info", "warn", "error"], "must be debug, info, warn or error").default("info"),
});

export type Settings = z.infer<typeof Settings>;

export type Environment = Record<string, string | undefined>;

/** The settings are wrong or incomplete. The message names each, and never quotes a value, which may hold a password. */
export class SettingsError extends Error {}

/** A variable that is set but empty counts as unset. */
export function readSettings(environment: Environment): Settings {
  const parsed = Settings.safeParse(Object.fromEntries(Object.entries(environment).filter(([, value]) => value)));
  if (parsed.success) return parsed.data;
  throw new SettingsError(parsed.error.issues.map(({ path, message }) => `${path.join()} ${message}.`).join("\n"));
}

export function required<Name extends keyof Settings>(settings: Settings, name: Name): NonNullable<Settings[Name]> {
  const value = settings[name];
  if (value === undefined) throw new SettingsError(`${name} is not set. Set it, or start the local stack: lacre up`);
  return value;
}

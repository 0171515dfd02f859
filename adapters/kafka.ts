import { readFileSync } from "node:fs";
import type { KafkaOptions } from "../lib/streaming/index.js";
import { required, type Settings, SettingsError } from "./settings.js";

/** Naming a certificate turns TLS on. */
export function kafkaSettings(settings: Settings): KafkaOptions {
  const files = [settings.LACRE_KAFKA_CA, settings.LACRE_KAFKA_CERT, settings.LACRE_KAFKA_KEY];
  const [ca, cert, key] = files.map((path) => (path === undefined ? undefined : readFileSync(path)));
  if (!cert !== !key) throw new SettingsError("Set both LACRE_KAFKA_CERT and LACRE_KAFKA_KEY, or neither.");
  const tls = settings.LACRE_KAFKA_TLS ?? files.some(Boolean);
  return { brokers: required(settings, "LACRE_KAFKA_BROKERS"), ssl: tls && { ca, cert, key }, sasl: saslOf(settings) };
}

function saslOf(settings: Settings): KafkaOptions["sasl"] {
  const { LACRE_KAFKA_SASL_MECHANISM: mechanism, LACRE_KAFKA_SASL_USERNAME: username } = settings;
  const password = settings.LACRE_KAFKA_SASL_PASSWORD;
  if (mechanism && username && password) return { mechanism, username, password };
  if (!mechanism && !username && !password) return undefined;
  throw new SettingsError("Set all of LACRE_KAFKA_SASL_MECHANISM, _USERNAME and _PASSWORD, or none.");
}

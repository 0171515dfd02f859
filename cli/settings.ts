import { readSettings, type Settings } from "../adapters/settings.js";
import { givenSettings, stackEnvironment } from "./stack/environment.js";
import { currentHome, readConfig } from "./stack/home.js";

/** The environment's settings, and for those that it lacks, the local stack's if there is one. */
export function currentSettings(): Settings {
  const home = currentHome();
  const config = readConfig(home);
  const given = givenSettings();
  if (!config) return readSettings(given);
  const local = stackEnvironment(home, config);
  // A credential of the local stack never goes to a server that is not the local stack's.
  if (given.LACRE_URL && given.LACRE_URL !== local.LACRE_URL) delete local.LACRE_API_KEY;
  if (given.LACRE_DATABASE_URL && serverOf(given.LACRE_DATABASE_URL) !== serverOf(local.LACRE_DATABASE_URL)) {
    delete local.LACRE_ADMIN_DATABASE_URL;
  }
  return readSettings({ ...local, ...given });
}

/** For commands that serve any application. The local registry would give other schemas for another cluster's ids. */
export function applicationSettings(): Settings {
  const [settings, given, home] = [currentSettings(), givenSettings(), currentHome()];
  const config = readConfig(home);
  const localBrokers = config && stackEnvironment(home, config).LACRE_KAFKA_BROKERS;
  const isLocal = (given.LACRE_KAFKA_BROKERS ?? localBrokers) === localBrokers;
  return isLocal ? settings : { ...settings, LACRE_REGISTRY_URL: given.LACRE_REGISTRY_URL };
}

const serverOf = (url = ""): string | undefined => URL.parse(url)?.host;

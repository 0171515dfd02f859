import { type Database, openDatabase, type Service } from "../adapters/database.js";
import type { Log } from "../adapters/log.js";
import { openMailer } from "../adapters/mail.js";
import { Metrics } from "../adapters/metrics.js";
import { OperationSignals } from "../adapters/operation-signals.js";
import { PdfiumPool } from "../adapters/pdfium/pool.js";
import { Search } from "../adapters/search/search.js";
import { required, type Settings } from "../adapters/settings.js";
import { Storage } from "../adapters/storage.js";
import { openDeadLetters, openStreaming, openTopics } from "../adapters/topics.js";
import { Inspector } from "../api/captures/inspector.js";
import { mountDocs } from "../api/docs/docs.js";
import { type Mount, mountRoutes, startServer } from "../api/http/server.js";
import { dispatchRoutes, queryRoutes } from "../api/routes.js";
import { startExtracting } from "../consumers/extract/group.js";
import { startIndexing } from "../consumers/index/group.js";
import { startMailing } from "../consumers/mail/group.js";
import { startNotifying } from "../consumers/notify/group.js";
import { startOcr } from "../consumers/ocr/group.js";
import { OcrReader } from "../consumers/ocr/reader.js";
import { startSealing } from "../consumers/seal/group.js";
import type { Signing } from "../consumers/seal/seal.js";
import type { StageServices } from "../consumers/stage.js";
import { startWebhooks } from "../consumers/webhooks/group.js";
import { CredentialError, SealPool } from "../lib/seal/index.js";
import type { Running } from "../lib/streaming/index.js";
import { startScheduler } from "../producers/scheduler.js";
import { ANY_TENANT, loadSignings } from "./credential.js";
import { version } from "./package.js";
import type { Role } from "./role-names.js";
import { loadRoots } from "./trust.js";

/** The composition root: builds what each role needs, and stops it all in the reverse order. */
export class Roles implements Running {
  readonly #settings: Settings;
  readonly #log: Log;
  readonly #closers: (() => Promise<unknown>)[] = [];
  readonly #databases: Database[] = [];
  readonly #mounts: Mount[] = [];
  readonly #metrics = new Metrics();

  constructor(settings: Settings, log: Log) {
    this.#settings = settings;
    this.#log = log;
  }

  /** With no port, it serves no HTTP. */
  async start(roles: Set<Role>, port: number | undefined): Promise<void> {
    if (roles.has("relay")) await this.#relay();
    if (roles.has("scheduler")) await this.#scheduler();
    const among = <Name extends Role>(...names: Name[]): Name[] => names.filter((name) => roles.has(name));
    await this.#seal(among("seal", "seal-bulk"));
    await Promise.all([
      this.#read(among("extract", "ocr")),
      roles.has("index") && this.#index(),
      this.#tell(among("notify", "mail", "webhooks")),
    ]);
    if (roles.has("dispatch")) await this.#dispatch();
    if (roles.has("query")) await this.#query();
    if (port !== undefined) await this.#listen(port);
  }

  async stop(): Promise<void> {
    for (const close of this.#closers.splice(0).reverse()) await close();
  }

  async #relay(): Promise<void> {
    const streaming = this.#keep(await openStreaming(this.#settings, await this.#database("relay"), this.#log));
    await streaming.relay();
  }

  async #scheduler(): Promise<void> {
    const scheduler = startScheduler(await this.#database("scheduler"), await this.#storage(), this.#log);
    this.#closers.push(() => scheduler.stop());
  }

  async #seal(groups: ("seal" | "seal-bulk")[]): Promise<void> {
    if (groups.length === 0) return;
    const [settings, log] = [this.#settings, this.#log];
    const publicUrl = required(settings, "LACRE_PUBLIC_URL");
    const [signings, roots] = [loadSignings(settings), loadRoots(settings.LACRE_TRUST_ROOTS)];
    if (signings.get(ANY_TENANT)?.certificate.development)
      log.warn("Sealing with a development certificate. Set LACRE_SIGNING_P12 to use yours.");
    this.#metrics.watchCertificates(new Map(Array.from(signings, ([tenant, { expiry }]) => [tenant, expiry])));
    const signingFor = (tenantId: string): Signing => {
      const signing = signings.get(tenantId) ?? signings.get(ANY_TENANT);
      if (!signing) throw new CredentialError(`LACRE_SIGNING_DIR has no ${tenantId}.p12. Add it, and restart.`);
      return signing;
    };
    const pool = this.#keep(new SealPool({ threads: settings.LACRE_SEAL_THREADS }));
    const services = await this.#stage("seal");
    await pool.warm();
    await Promise.all(groups.map((group) => startSealing(group, { ...services, pool, signingFor, roots, publicUrl })));
  }

  async #read(groups: ("extract" | "ocr")[]): Promise<void> {
    if (groups.length === 0) return;
    const { LACRE_TESSERACT, LACRE_OCR_THREADS } = this.#settings;
    const [pdfium, reader] = [
      this.#keep(new PdfiumPool()),
      this.#keep(new OcrReader(LACRE_TESSERACT, LACRE_OCR_THREADS)),
    ];
    const services = { ...(await this.#stage("extract")), pdfium, reader };
    await Promise.all(groups.map((group) => ({ extract: startExtracting, ocr: startOcr })[group](services)));
  }

  async #index(): Promise<void> {
    const search = this.#keep(new Search(this.#settings));
    await startIndexing({ ...(await this.#stage("index")), search });
  }

  async #tell(groups: ("notify" | "mail" | "webhooks")[]): Promise<void> {
    if (groups.length === 0) return;
    const { LACRE_SMTP_URL: smtp, LACRE_OUTBOUND_ALLOW: allowed } = this.#settings;
    if (!smtp && groups.includes("mail")) this.#log.warn("No e-mail will be sent. Set LACRE_SMTP_URL to send it.");
    const mailer = smtp ? this.#keep(openMailer(smtp, this.#settings)) : undefined;
    const publicUrl = required(this.#settings, "LACRE_PUBLIC_URL");
    const services = { ...(await this.#stage("notify")), mailer, publicUrl, allowed };
    await Promise.all(
      groups.map((group) => ({ notify: startNotifying, mail: startMailing, webhooks: startWebhooks })[group](services)),
    );
  }

  async #stage(service: Service): Promise<StageServices> {
    const [database, storage, log] = [await this.#database(service), await this.#storage(), this.#log];
    const streaming = this.#keep(await openStreaming(this.#settings, database, log));
    return { database, storage, streaming, topics: await openTopics(streaming), log };
  }

  async #dispatch(): Promise<void> {
    const [database, storage] = [await this.#database("dispatch"), await this.#storage()];
    const streaming = this.#keep(await openStreaming(this.#settings, database, this.#log));
    const [topics, { deadLetters }] = [await openTopics(streaming), streaming];
    const inspector = this.#keep(new Inspector(storage, loadRoots(this.#settings.LACRE_TRUST_ROOTS)));
    this.#mounts.push(
      mountRoutes(dispatchRoutes, {
        database,
        storage,
        deadLetters,
        topics,
        inspector,
        outboundAllowed: this.#settings.LACRE_OUTBOUND_ALLOW,
      }),
    );
  }

  async #query(): Promise<void> {
    const [database, storage] = [await this.#database("query"), await this.#storage()];
    const signals = this.#keep(new OperationSignals(database.pool));
    const deadLetters = openDeadLetters(this.#settings, database);
    this.#mounts.push(
      mountRoutes(queryRoutes, {
        database,
        storage,
        deadLetters,
        signals,
        search: this.#keep(new Search(this.#settings)),
      }),
    );
  }

  async #listen(port: number): Promise<void> {
    const server = await startServer({
      host: this.#settings.LACRE_HOST,
      port,
      mounts: this.#mounts.length > 0 ? [...this.#mounts, mountDocs(version)] : [],
      // Kafka is left out on purpose: dispatch goes on without it.
      checkReady: () => Promise.all(this.#databases.map(({ pool }) => pool.query("SELECT 1"))),
      metrics: this.#metrics,
      log: this.#log,
    });
    this.#closers.push(() => server.stop());
  }

  async #database(service: Service): Promise<Database> {
    const database = this.#keep(openDatabase(required(this.#settings, "LACRE_DATABASE_URL"), service));
    await database.pool.query("SELECT 'operations'::regclass");
    this.#databases.push(database);
    return database;
  }

  async #storage(): Promise<Storage> {
    const storage = new Storage(this.#settings);
    await storage.check();
    return storage;
  }

  #keep<Part extends { close(): Promise<void> }>(part: Part): Part {
    this.#closers.push(() => part.close());
    return part;
  }
}

import { once } from "node:events";
import { kafkaSettings } from "../../adapters/kafka.js";
import { createLog } from "../../adapters/log.js";
import { required } from "../../adapters/settings.js";
import { connect, type ConsumeOptions, deadLetterTopic } from "../../lib/streaming/index.js";
import { missingTopics } from "../../lib/streaming/kafka/admin.js";
import { createKafka } from "../../lib/streaming/kafka/client.js";
import { postTo } from "./post.js";
import { Failure } from "../failure.js";
import { interruption } from "../interrupt.js";
import { applicationSettings } from "../settings.js";
import { withDatabase } from "./source.js";

interface Options extends Pick<ConsumeOptions<never, never>, "group" | "concurrency" | "ordering"> {
  topic: string;
  post: string;
  format: "auto" | "avro" | "bytes";
  attempts: number;
  firstDelay?: number;
  maxDelay?: number;
  timeout?: number;
}

export async function consume(options: Options): Promise<void> {
  const { topic: name, group, format, concurrency, ordering } = options;
  const url = URL.parse(options.post);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Failure("--post must be a URL such as http://localhost:8080/orders.");
  const settings = applicationSettings();
  const kafka = kafkaSettings(settings);
  const registryUrl = format === "avro" ? required(settings, "LACRE_REGISTRY_URL") : settings.LACRE_REGISTRY_URL;
  const logger = createLog(settings.LACRE_LOG_LEVEL);
  // Creating it would turn a misspelt name into a consumer that waits for ever.
  if ((await missingTopics(createKafka(kafka), [name])).length > 0) throw new Failure(`Kafka has no topic ${name}.`);

  await withDatabase(settings, async (database) => {
    const streaming = await connect({ ...kafka, registryUrl, database, logger });
    try {
      await streaming.migrate();
      const topic = await streaming.topic({ name, format });
      await streaming.relay({ topics: [deadLetterTopic(name, group)] });
      await topic.consume({
        group,
        concurrency,
        ordering,
        timeoutMs: options.timeout,
        retry: { attempts: options.attempts, firstDelayMs: options.firstDelay, maxDelayMs: options.maxDelay },
        handler: postTo(url, format, settings.LACRE_POST_AUTHORIZATION),
      });
      const interrupted = interruption();
      logger.info({ topic: name, group }, "Ready");
      await once(interrupted, "abort");
      logger.info("Stopping");
    } finally {
      await streaming.close();
    }
  });
  // A client that is still trying to reach a server that is down would keep the process alive.
  process.exit(0);
}

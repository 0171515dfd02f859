import { createHash } from "node:crypto";
import { join } from "node:path";
import { downloadsFolder } from "../home.js";

export const CONDA_PACKAGES = [
  "postgresql=18.6",
  "pgvector=0.8.1",
  "minio-server=2025.01.20.14.49.07",
  "opensearch=3.5.0",
  "valkey-server=9.1.0",
  "mailpit=1.30.1",
  "openjdk=21.0.10",
  "maven=3.9.16",
];
export const OCR_PACKAGES = ["tesseract=5.5.3"];
/** Kafka logs nothing without the second. */
export const KAFKA = ["org.apache.kafka:kafka_2.13:4.4.0", "org.apache.logging.log4j:log4j-slf4j-impl:2.25.5"];
/** The last release whose server is published to Maven. */
export const REGISTRY_VERSION = "2.3.1.Final";
export const REGISTRY = `io.apicurio:apicurio-registry-app:${REGISTRY_VERSION}:tar.gz:all`;

/** The folders that the servers run from. Each is named after its versions, so a new pin is a new folder. */
export interface Programs {
  conda: string;
  kafka: string;
  registry: string;
  ocr: string;
}

export function programFolders(): Programs {
  const folder = (name: string, pins: string[]): string =>
    join(downloadsFolder(), `${name}-${createHash("sha256").update(pins.join()).digest("hex").slice(0, 8)}`);
  return {
    conda: folder("servers", CONDA_PACKAGES),
    kafka: folder("kafka", KAFKA),
    registry: folder("registry", [REGISTRY]),
    ocr: folder("ocr", OCR_PACKAGES),
  };
}

export const tesseractPath = (): string => join(programFolders().ocr, "bin/tesseract");

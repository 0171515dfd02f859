import { avroCodec, schemaIdIn } from "./avro.js";
import { bytesCodec, type Codec } from "./codec.js";
import { type Registry, RegistryUnavailable } from "./registry.js";

/** For a topic whose format nobody declared. A value that reads as Avro comes back as `{avro}`, and any other as its bytes. */
export function autoCodec(registry: Registry | undefined): Codec<Buffer | { avro: unknown }> {
  const avro = registry && avroCodec(registry);
  return {
    encoding: { format: "auto", registryUrl: registry?.address },
    encode: (value) => bytesCodec.encode(value as Buffer),
    async decode(bytes) {
      if (!avro || schemaIdIn(bytes) === undefined) return bytes;
      try {
        return { avro: await avro.decode(bytes) };
      } catch (error) {
        if (error instanceof RegistryUnavailable) throw error;
        return bytes;
      }
    },
  };
}

// kafkajs reads only gzip by itself. Each of these is loaded when a batch first needs it.
import kafkajs from "kafkajs";

const { CompressionCodecs, CompressionTypes } = kafkajs;

const XERIAL_MAGIC = Buffer.from("\x82SNAPPY\0", "latin1");
const XERIAL_HEADER_BYTES = 16;

/** Java writes Snappy as blocks, each after its length, behind a header. librdkafka writes one bare block. */
async function unsnappy(bytes: Buffer): Promise<Buffer> {
  const { uncompressSync } = await import("snappy");
  if (!bytes.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) return uncompressSync(bytes) as Buffer;
  const blocks: Buffer[] = [];
  for (let at = XERIAL_HEADER_BYTES; at < bytes.length;) {
    const end = at + 4 + bytes.readUInt32BE(at);
    blocks.push(uncompressSync(bytes.subarray(at + 4, end)) as Buffer);
    at = end;
  }
  return Buffer.concat(blocks);
}

const DECOMPRESSORS: [kafkajs.CompressionTypes, (bytes: Buffer) => Promise<Buffer>][] = [
  [CompressionTypes.Snappy, unsnappy],
  [CompressionTypes.LZ4, async (bytes) => (await import("lz4-napi")).decompressFrameSync(bytes)],
  [CompressionTypes.ZSTD, async (bytes) => Buffer.from((await import("fzstd")).decompress(bytes))],
];

for (const [type, decompress] of DECOMPRESSORS) {
  const codecs = CompressionCodecs as Record<number, () => unknown>;
  try {
    // An application that gave kafkajs a codec of its own keeps it.
    codecs[type]?.();
  } catch (notImplemented) {
    codecs[type] = () => ({ decompress, compress: () => Promise.reject(notImplemented as Error) });
  }
}

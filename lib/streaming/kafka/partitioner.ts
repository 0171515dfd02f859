import kafkajs from "kafkajs";
import murmurhash from "murmurhash";

const KAFKA_SEED = 0x9747b28c;

/** Places keys as the Java client does. So does kafkajs's own, but in BigInt arithmetic, which shows in throughput. */
export const partitioner: kafkajs.ICustomPartitioner = () => {
  const inTurn = kafkajs.Partitioners.DefaultPartitioner();
  return (target) => {
    const { key } = target.message;
    return key === null || key === undefined
      ? inTurn(target)
      : (murmurhash.v2(key, KAFKA_SEED) & 0x7fffffff) % target.partitionMetadata.length;
  };
};

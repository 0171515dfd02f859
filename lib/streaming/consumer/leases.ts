import type { Delivery } from "./delivery.js";

type Leased = Pick<Delivery, "lane" | "offset">;

/** The parked messages that an owner has in memory, by lane. */
export class Leases {
  readonly #lanes = new Map<string, Set<number>>();

  add({ lane, offset }: Leased): void {
    this.#lanes.set(lane, (this.#lanes.get(lane) ?? new Set<number>()).add(offset));
  }

  has({ lane, offset }: Leased): boolean {
    return this.#lanes.get(lane)?.has(offset) ?? false;
  }

  delete({ lane, offset }: Leased): void {
    const offsets = this.#lanes.get(lane);
    offsets?.delete(offset);
    if (offsets?.size === 0) this.#lanes.delete(lane);
  }

  get offsets(): number[] {
    return [...this.#lanes.values()].flatMap((offsets) => [...offsets]);
  }

  /** How many lanes will still have a lease once these have ended. */
  lanesWithout(ending: Leased[]): number {
    const ended = new Map<string, number>();
    for (const { lane } of ending) ended.set(lane, (ended.get(lane) ?? 0) + 1);
    return this.#lanes.size - [...ended].filter(([lane, count]) => this.#lanes.get(lane)?.size === count).length;
  }
}

/** Which of a partition's records are unfinished. They finish in any order; only the finished prefix may be committed. */
export class Offsets {
  /** Offset to size, in the order received, which is ascending. */
  readonly #unfinished = new Map<number, number>();
  #next = 0;
  #bytes = 0;
  #furthest = -1;

  /** False for a record that was already received: every rejoin fetches again from the committed offset. */
  receive(offset: number, bytes: number): boolean {
    if (offset < this.#next) return false;
    this.#next = offset + 1;
    this.#unfinished.set(offset, bytes);
    this.#bytes += bytes;
    return true;
  }

  /** Passes over offsets that hold nothing to deliver, such as a transaction's marker and its aborted records. */
  skipTo(next: number): void {
    this.#next = Math.max(this.#next, next);
  }

  finish(offset: number): void {
    this.#furthest = Math.max(this.#furthest, offset);
    this.#bytes -= this.#unfinished.get(offset) ?? 0;
    this.#unfinished.delete(offset);
  }

  /** One past the last record received. */
  get next(): number {
    return this.#next;
  }

  /** The highest offset that has finished. */
  get furthest(): number {
    return this.#furthest;
  }

  get committable(): number {
    return this.#unfinished.keys().next().value ?? this.#next;
  }

  get count(): number {
    return this.#unfinished.size;
  }

  get bytes(): number {
    return this.#bytes;
  }
}

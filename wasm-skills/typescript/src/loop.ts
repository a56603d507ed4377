// Timers, and the order in which they run.
import { nanoseconds, sleep } from "./wasi";

let origin: bigint | undefined;

/** Milliseconds since the call first looked at the clock. */
export function now(): number {
  const time = nanoseconds();
  origin ??= time;
  return Number(time - origin) / 1e6;
}

const waiting = new Map<number, Timeout>();
/** Sorted by time, the earliest last. It may hold entries of timers that were cleared or refreshed. */
const queue: { due: number; timer: Timeout }[] = [];
const unreferenced = new Set<Timeout>();
let lastID = 0;

export class Timeout {
  readonly #id = ++lastID;
  #due = 0;
  readonly #run: () => void;
  readonly #delay: number;
  readonly #repeats: boolean;

  constructor(run: () => void, delay: number, repeats = false) {
    this.#run = run;
    this.#delay = delay;
    this.#repeats = repeats;
    this.refresh();
  }

  refresh(): this {
    this.#due = now() + this.#delay;
    let [low, high] = [0, queue.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (queue[middle].due > this.#due) low = middle + 1;
      else high = middle;
    }
    queue.splice(low, 0, { due: this.#due, timer: this });
    waiting.set(this.#id, this);
    return this;
  }

  /** Lets the call end before this timer has run. */
  unref(): this {
    if (waiting.has(this.#id)) unreferenced.add(this);
    return this;
  }

  ref(): this {
    unreferenced.delete(this);
    return this;
  }

  hasRef(): boolean {
    return !unreferenced.has(this);
  }

  close(): void {
    waiting.delete(this.#id);
    unreferenced.delete(this);
  }

  [Symbol.toPrimitive](): number {
    return this.#id;
  }

  static clear(id: number): void {
    waiting.get(id)?.close();
  }

  /** Waits for the next timer and runs it. It returns false if none is worth waiting for. */
  static runNext(evenUnreferenced: boolean): boolean {
    if (!evenUnreferenced && waiting.size === unreferenced.size) return false;
    for (let next = queue.pop(); next; next = queue.pop()) {
      const { due, timer } = next;
      if (!waiting.has(timer.#id) || timer.#due !== due) continue;
      const left = due - now();
      if (left > 0) sleep(left);
      if (timer.#repeats) timer.refresh();
      else timer.close();
      timer.#run();
      return true;
    }
    return false;
  }
}

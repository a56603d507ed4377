import { Timeout } from "../loop";

export type { Timeout };

const atLeastOne = (delay: unknown): number => (Number(delay) >= 1 && Number(delay) < 2 ** 31 ? Number(delay) : 1);

export function setTimeout<Args extends unknown[]>(run: (...args: Args) => void, delay?: number, ...args: Args): Timeout;
export function setTimeout(run: (_: undefined) => void, delay?: number): Timeout;
export function setTimeout(run: (...args: undefined[]) => void, delay?: number, ...args: undefined[]): Timeout {
  return new Timeout(() => run(...args), atLeastOne(delay));
}

export function setInterval<Args extends unknown[]>(run: (...args: Args) => void, delay?: number, ...args: Args): Timeout {
  return new Timeout(() => run(...args), atLeastOne(delay), true);
}

export function setImmediate<Args extends unknown[]>(run: (...args: Args) => void, ...args: Args): Timeout {
  return new Timeout(() => run(...args), 0);
}

export function clearTimeout(timer: Timeout | number | undefined): void {
  Timeout.clear(Number(timer));
}

export { clearTimeout as clearImmediate, clearTimeout as clearInterval };

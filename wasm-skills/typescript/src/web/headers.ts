import { custom } from "../inspect";
import { listPairs, type PairsInit } from "./pairs";

export type HeadersInit = PairsInit;

function checkedName(name: string): string {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw new TypeError(`${JSON.stringify(name)} cannot name a header`);
  return String(name).toLowerCase();
}

function checkedValue(value: string): string {
  const trimmed = String(value).trim();
  if (/[\0\r\n]/.test(trimmed)) throw new TypeError("a header's value cannot hold a line break or a NUL");
  return trimmed;
}

export class Headers {
  readonly #values = new Map<string, string[]>();

  constructor(init: HeadersInit = []) {
    for (const [name, value] of listPairs(init)) this.append(name, value);
  }

  append(name: string, value: string): void {
    const key = checkedName(name);
    this.#values.set(key, [...(this.#values.get(key) ?? []), checkedValue(value)]);
  }

  set(name: string, value: string): void {
    this.#values.set(checkedName(name), [checkedValue(value)]);
  }

  delete(name: string): void {
    this.#values.delete(checkedName(name));
  }

  get(name: string): string | null {
    return this.#values.get(checkedName(name))?.join(", ") ?? null;
  }

  getSetCookie(): string[] {
    return [...(this.#values.get("set-cookie") ?? [])];
  }

  has(name: string): boolean {
    return this.#values.has(checkedName(name));
  }

  forEach(visit: (value: string, name: string, all: this) => void): void {
    for (const [name, value] of this) visit(value, name, this);
  }

  *entries(): Generator<[string, string]> {
    for (const [name, values] of [...this.#values].sort(([a], [b]) => (a < b ? -1 : 1))) {
      for (const value of name === "set-cookie" ? values : [values.join(", ")]) yield [name, value];
    }
  }

  keys(): IteratorObject<string> {
    return this.entries().map(([name]) => name);
  }

  values(): IteratorObject<string> {
    return this.entries().map(([, value]) => value);
  }

  [Symbol.iterator](): Generator<[string, string]> {
    return this.entries();
  }

  [custom](): object {
    return Object.fromEntries(this);
  }

  get [Symbol.toStringTag](): string {
    return "Headers";
  }
}

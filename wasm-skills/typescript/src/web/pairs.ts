/** What URLSearchParams and FormData have in common: names with values, in order. */
export class Pairs<Value> {
  protected pairs: [string, Value][] = [];

  protected changed(): void {}

  append(name: string, value: Value): void {
    this.pairs.push([String(name), value]);
    this.changed();
  }

  set(name: string, value: Value): void {
    const first = this.pairs.findIndex(([key]) => key === String(name));
    this.pairs = this.pairs.filter(([key]) => key !== String(name));
    this.pairs.splice(first < 0 ? this.pairs.length : first, 0, [String(name), value]);
    this.changed();
  }

  delete(name: string, value?: Value): void {
    this.pairs = this.pairs.filter(([key, item]) => key !== String(name) || (value !== undefined && item !== value));
    this.changed();
  }

  get(name: string): Value | null {
    return this.getAll(name)[0] ?? null;
  }

  getAll(name: string): Value[] {
    return this.pairs.filter(([key]) => key === String(name)).map(([, value]) => value);
  }

  has(name: string, value?: Value): boolean {
    return this.getAll(name).some((item) => value === undefined || item === value);
  }

  forEach(visit: (value: Value, name: string, all: this) => void): void {
    for (const [name, value] of this) visit(value, name, this);
  }

  keys(): ArrayIterator<string> {
    return this.pairs.map(([name]) => name).values();
  }

  values(): ArrayIterator<Value> {
    return this.pairs.map(([, value]) => value).values();
  }

  entries(): ArrayIterator<[string, Value]> {
    return this.pairs.map(([name, value]): [string, Value] => [name, value]).values();
  }

  [Symbol.iterator](): ArrayIterator<[string, Value]> {
    return this.entries();
  }

  get [Symbol.toStringTag](): string {
    return this.constructor.name;
  }
}

export type PairsInit = Iterable<readonly string[]> | Record<string, string>;

export function listPairs(init: PairsInit): string[][] {
  const pairs = Symbol.iterator in init ? Array.from(init, (pair) => [...pair]) : Object.entries(init);
  if (pairs.some((pair) => pair.length !== 2)) throw new TypeError("each pair must be a name and a value");
  return pairs;
}

import { custom } from "../inspect";
import { listPairs, Pairs, type PairsInit } from "./pairs";
import { percentDecode, percentEncode } from "./percent";

const formEncode = (text: string): string => percentEncode(text, "!\"#$%&'()+,/:;<=>?@[\\]^`{|}~").replaceAll(" ", "+");
const formDecode = (text: string): string => percentDecode(text.replaceAll("+", " "));

function parse(query: string): [string, string][] {
  const fields = query.replace(/^\?/, "").split("&");
  return fields.filter(Boolean).map((field) => {
    const [name, ...value] = field.split("=");
    return [formDecode(name), formDecode(value.join("="))];
  });
}

export class URLSearchParams extends Pairs<string> {
  constructor(init: string | PairsInit = "") {
    super();
    this.pairs = typeof init === "string" ? parse(init) : listPairs(init ?? []).map(([name, value]) => [String(name), String(value)]);
  }

  get size(): number {
    return this.pairs.length;
  }

  override append(name: string, value: string): void {
    super.append(name, String(value));
  }

  override set(name: string, value: string): void {
    super.set(name, String(value));
  }

  sort(): void {
    this.pairs.sort(([a], [b]) => Number(a > b) - Number(a < b));
    this.changed();
  }

  override toString(): string {
    return this.pairs.map((pair) => pair.map(formEncode).join("=")).join("&");
  }

  [custom](): string {
    return `URLSearchParams { ${this} }`;
  }

  override get [Symbol.toStringTag](): string {
    return "URLSearchParams";
  }
}

/** The parameters of one URL, which follows their changes. */
export class LinkedParams extends URLSearchParams {
  readonly #write: (query: string) => void;

  constructor(write: (query: string) => void) {
    super();
    this.#write = write;
  }

  follow(search: string): void {
    this.pairs = parse(search);
  }

  protected override changed(): void {
    this.#write(this.toString());
  }
}

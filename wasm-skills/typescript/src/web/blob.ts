import { type BufferSource, type Bytes, concat, decode, toBytes } from "../bytes";
import { Pairs } from "./pairs";

type Part = string | BufferSource | Blob;

export class Blob {
  readonly type: string;
  readonly #content: Bytes;

  constructor(parts: Iterable<Part> = [], options: { type?: string } = {}) {
    this.type = (options.type ?? "").toLowerCase();
    this.#content = concat(Array.from(parts, (part) => (part instanceof Blob ? part.#content : toBytes(part))));
  }

  get size(): number {
    return this.#content.length;
  }

  slice(start?: number, end?: number, type = ""): Blob {
    return new Blob([this.#content.subarray(start, end)], { type });
  }

  async bytes(): Promise<Bytes> {
    return this.#content.slice();
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return this.#content.slice().buffer;
  }

  async text(): Promise<string> {
    return decode(this.#content);
  }

  get [Symbol.toStringTag](): string {
    return this.constructor.name;
  }
}

export class File extends Blob {
  readonly name: string;

  constructor(parts: Iterable<Part>, name: string, options: { type?: string } = {}) {
    super(parts, options);
    this.name = name;
  }
}

function field(value: string | Blob, fileName?: string): string | File {
  if (!(value instanceof Blob)) return String(value);
  return new File([value], fileName ?? (value instanceof File ? value.name : "blob"), value);
}

export class FormData extends Pairs<string | File> {
  override append(name: string, value: string | Blob, fileName?: string): void {
    super.append(name, field(value, fileName));
  }

  override set(name: string, value: string | Blob, fileName?: string): void {
    super.set(name, field(value, fileName));
  }
}

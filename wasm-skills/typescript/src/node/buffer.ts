import { concat, decode, encode, fromCharCodes } from "../bytes";
import { custom } from "../inspect";

export type Encoding = "utf8" | "utf-8" | "hex" | "base64" | "base64url" | "latin1" | "binary" | "ascii" | "utf16le" | "utf-16le" | "ucs2";

interface Codec {
  write(text: string): Uint8Array<ArrayBuffer>;
  read(bytes: Uint8Array): string;
}

const charCodes = (text: string): number[] => text.split("").map((unit) => unit.charCodeAt(0));

/** Like Node, it takes both alphabets and passes over anything else. */
function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const [unpadded] = text.replaceAll("-", "+").replaceAll("_", "/").split("=");
  const digits = unpadded.replace(/[^A-Za-z0-9+/]/g, "");
  return Uint8Array.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
}

function fromHex(text: string): Uint8Array<ArrayBuffer> {
  const digits = text.search(/[^0-9a-f]|$/i);
  return Uint8Array.fromHex(text.slice(0, digits - (digits % 2)));
}

const latin1: Codec = { write: (text) => Uint8Array.from(charCodes(text)), read: fromCharCodes };
const utf16: Codec = {
  write: (text) => new Uint8Array(Uint16Array.from(charCodes(text)).buffer),
  read: (bytes) => fromCharCodes(new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1)),
};
const codecs = new Map<string, Codec>([
  ["utf8", { write: encode, read: decode }],
  ["hex", { write: fromHex, read: (bytes) => bytes.toHex() }],
  ["base64", { write: fromBase64, read: (bytes) => bytes.toBase64() }],
  ["base64url", { write: fromBase64, read: (bytes) => bytes.toBase64({ alphabet: "base64url", omitPadding: true }) }],
  ["ascii", { ...latin1, read: (bytes) => fromCharCodes(bytes.map((byte) => byte & 0x7f)) }],
  ["latin1", latin1],
  ["binary", latin1],
  ["utf16le", utf16],
  ["ucs2", utf16],
]);

const findCodec = (encoding: string): Codec | undefined => codecs.get(String(encoding).toLowerCase().replace("-", ""));

function codec(encoding: string | null | undefined): Codec {
  const found = findCodec(encoding || "utf8");
  if (!found) throw new TypeError(`unknown encoding: ${encoding}`);
  return found;
}

/** Uint8Array without its static methods, as Buffer.from is not Uint8Array.from. */
const ByteArray: new (
  content: number | ArrayLike<number> | ArrayBufferLike,
  offset?: number,
  length?: number,
) => Uint8Array<ArrayBuffer> & NumberMethods = Uint8Array as never;

type Integer = `${"Int" | "UInt"}${"8" | `${16 | 32}${"LE" | "BE"}`}`;
type NumberKind = Integer | `${"Float" | "Double"}${"LE" | "BE"}`;
type NumberMethods = Record<`read${NumberKind}`, (offset?: number) => number> &
  Record<`write${NumberKind}`, (value: number, offset?: number) => number>;

export class Buffer extends ByteArray {
  static from(text: string, encoding?: Encoding): Buffer;
  static from(bytes: ArrayLike<number> | ArrayBufferLike, offset?: number, length?: number): Buffer;
  static from(content: string | ArrayLike<number> | ArrayBufferLike, detail?: Encoding | number, length?: number): Buffer {
    if (typeof content === "string") return new Buffer(codec(detail as Encoding).write(content).buffer);
    if (typeof content !== "object" || content === null) throw new TypeError(`a Buffer cannot be made from ${content}`);
    return new Buffer(content, detail as number, length);
  }

  static alloc(size: number, fill = 0): Buffer {
    return new Buffer(size).fill(fill);
  }

  static allocUnsafe(size: number): Buffer {
    return new Buffer(size);
  }

  static concat(parts: readonly Uint8Array[], size?: number): Buffer {
    return new Buffer(concat(parts).buffer.transferToFixedLength(size));
  }

  static isBuffer(value: unknown): value is Buffer {
    return value instanceof Buffer;
  }

  static isEncoding(name: string): name is Encoding {
    return findCodec(name) !== undefined;
  }

  static byteLength(content: string | { byteLength: number }, encoding?: Encoding): number {
    return (typeof content === "string" ? codec(encoding).write(content) : content).byteLength;
  }

  static compare(a: Uint8Array, b: Uint8Array): number {
    const at = a.findIndex((byte, i) => byte !== b[i]);
    return Math.sign(at < 0 || at >= b.length ? a.length - b.length : a[at] - b[at]);
  }

  override toString(encoding?: Encoding, start?: number, end?: number): string {
    return codec(encoding).read(this.subarray(start, end));
  }

  toJSON(): { type: "Buffer"; data: number[] } {
    return { type: "Buffer", data: [...this] };
  }

  override subarray(start?: number, end?: number): Buffer {
    return super.subarray(start, end) as Buffer;
  }

  /** Unlike an array's, it shares the memory. */
  override slice(start?: number, end?: number): Buffer {
    return this.subarray(start, end);
  }

  override indexOf(wanted: number | string | Uint8Array, from = 0): number {
    if (typeof wanted === "number") return super.indexOf(wanted, from);
    const start = from < 0 ? Math.max(this.length + from, 0) : from;
    return fromCharCodes(this).indexOf(fromCharCodes(typeof wanted === "string" ? encode(wanted) : wanted), start);
  }

  override includes(wanted: number | string | Uint8Array, from = 0): boolean {
    return this.indexOf(wanted, from) >= 0;
  }

  equals(other: Uint8Array): boolean {
    return Buffer.compare(this, other) === 0;
  }

  copy(target: Uint8Array, targetStart = 0, start = 0, end: number = this.length): number {
    const part = this.subarray(start, Math.min(end, start + target.length - targetStart));
    target.set(part, targetStart);
    return part.length;
  }

  write(text: string, offset = 0, encoding?: Encoding): number {
    return Buffer.from(text, encoding).copy(this, offset);
  }

  [custom](): string {
    const shown = 50;
    return `<Buffer${this.toString("hex", 0, shown).replace(/../g, " $&")}${this.length > shown ? " ..." : ""}>`;
  }
}

const viewTypes = {
  Int8: "Int8",
  UInt8: "Uint8",
  Int16: "Int16",
  UInt16: "Uint16",
  Int32: "Int32",
  UInt32: "Uint32",
  Float: "Float32",
  Double: "Float64",
} as const;
const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

for (const [name, type] of Object.entries(viewTypes)) {
  const size = globalThis[`${type}Array`].BYTES_PER_ELEMENT;
  for (const order of size === 1 ? [""] : ["LE", "BE"]) {
    Object.assign(Buffer.prototype, {
      [`read${name}${order}`](this: Buffer, offset = 0): number {
        return viewOf(this)[`get${type}`](offset, order === "LE");
      },
      [`write${name}${order}`](this: Buffer, value: number, offset = 0): number {
        viewOf(this)[`set${type}`](offset, value, order === "LE");
        return offset + size;
      },
    });
  }
}

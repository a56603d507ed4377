import { type BufferSource, type Bytes, concat, encode, fromCharCodes, toBytes } from "../bytes";
import { addressOf, host } from "../host";

const continues = (byte: number): boolean => (byte & 0xc0) === 0x80;

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text = ""): Bytes {
    return encode(String(text));
  }

  encodeInto(text: string, into: Uint8Array): { read: number; written: number } {
    const bytes = encode(text);
    let written = Math.min(bytes.length, into.length);
    while (written < bytes.length && continues(bytes[written])) written--;
    into.set(bytes.subarray(0, written));
    return { read: host.decode(addressOf(bytes), written, 0)?.length ?? 0, written };
  }
}

/** The characters of windows-1252 at 0x80 to 0x9f, where it differs from Latin-1. */
const windows1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

function encodingNamed(label: string): string {
  const name = label.trim().toLowerCase();
  if (/^utf-?8$/.test(name)) return "utf-8";
  if (/^utf-16(le)?$/.test(name)) return "utf-16le";
  if (/^(latin1|iso-8859-1|(us-)?ascii|windows-1252|cp1252)$/.test(name)) return "windows-1252";
  throw new RangeError(`the encoding "${label}" is not supported; utf-8, utf-16le and windows-1252 are`);
}

export class TextDecoder {
  readonly encoding: string;
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  #held: Uint8Array = new Uint8Array();
  #begun = false;

  constructor(label = "utf-8", options: { fatal?: boolean; ignoreBOM?: boolean } = {}) {
    this.encoding = encodingNamed(label);
    this.fatal = Boolean(options.fatal);
    this.ignoreBOM = Boolean(options.ignoreBOM);
  }

  decode(input: BufferSource = new Uint8Array(), { stream = false } = {}): string {
    const bytes = this.#held.length > 0 ? concat([this.#held, toBytes(input)]) : toBytes(input);
    const whole = bytes.length - (stream ? this.#unfinished(bytes) : 0);
    this.#held = bytes.slice(whole);
    const text = this.#convert(bytes.subarray(0, whole));
    if (text === undefined) throw new TypeError(`the data is not valid ${this.encoding}`);
    const skipped = !this.#begun && !this.ignoreBOM && text.startsWith("\ufeff") ? 1 : 0;
    this.#begun = stream && (this.#begun || whole > 0);
    return text.slice(skipped);
  }

  /** How many bytes at the end begin a character that has not ended. */
  #unfinished(bytes: Uint8Array): number {
    if (this.encoding === "utf-16le") {
      const odd = bytes.length % 2;
      return odd + ((bytes[bytes.length - odd - 1] & 0xfc) === 0xd8 ? 2 : 0);
    }
    for (let back = 1; this.encoding === "utf-8" && back <= Math.min(3, bytes.length); back++) {
      const byte = bytes[bytes.length - back];
      if (!continues(byte)) return Math.clz32(~(byte << 24)) > back ? back : 0;
    }
    return 0;
  }

  #convert(bytes: Uint8Array): string | undefined {
    if (this.encoding === "utf-8") return host.decode(addressOf(bytes), bytes.length, Number(this.fatal));
    if (this.encoding === "windows-1252") return fromCharCodes(bytes).replace(/[\x80-\x9f]/g, (c) => windows1252[c.charCodeAt(0) - 0x80]);
    const text = fromCharCodes(new Uint16Array(bytes.slice().buffer, 0, bytes.length >> 1)) + (bytes.length % 2 ? "\ud800" : "");
    return this.fatal && !text.isWellFormed() ? undefined : text.toWellFormed();
  }
}

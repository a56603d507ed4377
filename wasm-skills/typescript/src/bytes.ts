import { addressOf, host } from "./host";

export type Bytes = Uint8Array<ArrayBuffer>;
export type BufferSource = ArrayBufferLike | ArrayBufferView;

export function encode(text: string): Bytes {
  return new Uint8Array(host.encode(text.toWellFormed()));
}

export function decode(bytes: Uint8Array): string {
  return host.decode(addressOf(bytes), bytes.length, 0) as string;
}

/** Shares the memory of a buffer or a view, and encodes a string. */
export function toBytes(data: BufferSource | string): Uint8Array {
  if (typeof data === "string") return encode(data);
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (data instanceof ArrayBuffer || data instanceof SharedArrayBuffer) return new Uint8Array(data);
  throw new TypeError(`expected a string or bytes, but got ${typeof data}`);
}

export function concat(parts: readonly Uint8Array[]): Bytes {
  const all = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    all.set(part, at);
    at += part.length;
  }
  return all;
}

export function fromCharCodes(codes: Uint8Array | Uint16Array): string {
  const mostArguments = 8192;
  let text = "";
  for (let at = 0; at < codes.length; at += mostArguments) text += String.fromCharCode(...codes.subarray(at, at + mostArguments));
  return text;
}

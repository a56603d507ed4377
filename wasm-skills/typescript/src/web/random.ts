import { fillRandom } from "../wasi";

const pool = new Uint32Array(512);
let left = 0;

/** Stands in for Math.random, whose own generator would start every call from one seed. */
export function random(): number {
  if (left === 0) {
    fillRandom(pool);
    left = pool.length;
  }
  left -= 2;
  return ((pool[left] >>> 11) * 2 ** 32 + pool[left + 1]) / 2 ** 53;
}

export function getRandomValues<View extends ArrayBufferView>(view: View): View {
  fillRandom(view);
  return view;
}

export function randomUUID(): string {
  const bytes = getRandomValues(new Uint8Array(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toHex().replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

export const crypto = { getRandomValues, randomUUID };

import { crypto, getRandomValues, randomUUID } from "../web/random";
import { Buffer } from "./buffer";

export function randomBytes(size: number): Buffer {
  return getRandomValues(Buffer.alloc(size));
}

export { crypto as webcrypto, getRandomValues, randomUUID };

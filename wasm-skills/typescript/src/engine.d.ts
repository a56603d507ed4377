// What the engine has beyond TypeScript's own libraries.
declare function atob(base64: string): string;
declare function btoa(latin1: string): string;
declare function queueMicrotask(job: () => void): void;

declare class DOMException extends Error {
  constructor(message?: string, name?: string);
  readonly code: number;
}

interface Uint8Array<TArrayBuffer extends ArrayBufferLike> {
  toBase64(options?: { alphabet?: "base64" | "base64url"; omitPadding?: boolean }): string;
  toHex(): string;
}

interface Uint8ArrayConstructor {
  fromBase64(text: string, options?: { alphabet?: "base64" | "base64url" }): Uint8Array<ArrayBuffer>;
  fromHex(text: string): Uint8Array<ArrayBuffer>;
}

/** What the worker and this runtime offer each other. The worker's side is runtime/internal/script. */
interface Host {
  /** The name of the skill's script. */
  script: string;
  /** Calls a function of the guest interface. */
  invoke(module: string, name: string, ...args: number[]): number;
  /** Where a buffer's bytes are in the engine's memory. They never move. */
  address(buffer: ArrayBufferLike): number;
  encode(wellFormed: string): ArrayBuffer;
  /** Reads UTF-8. With `strict` set to 1, bytes that are not UTF-8 give undefined. */
  decode(address: number, size: number, strict: number): string | undefined;
  /** Turns a place in the script into `file:line:column` of its source. */
  locate(line: number, column: number): string;

  /** Starts the script's top level, perhaps ahead of any call. */
  load(): void;
  /** Starts a call. Then the worker runs promise jobs and `turn` by turns, until the runtime exits. */
  start(): void;
  turn(): void;
  /** Tells of a rejection that nothing handles, or that something has come to handle. */
  rejected(promise: Promise<unknown>, reason: unknown, handled: number): void;
}

const handed = globalThis as { cordonHost?: Host };
export const host = handed.cordonHost as Host;
delete handed.cordonHost;

export function addressOf(view: ArrayBufferView): number {
  return host.address(view.buffer) + view.byteOffset;
}

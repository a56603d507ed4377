import { toBytes } from "../bytes";
import { Timeout } from "../loop";
import * as wasi from "../wasi";
import { Buffer, type Encoding } from "./buffer";
import { EventEmitter } from "./events";

class Output extends EventEmitter {
  readonly isTTY = false;
  readonly fd: number;

  constructor(fd: number) {
    super();
    this.fd = fd;
  }

  write(data: string | Uint8Array, ...rest: (Encoding | (() => void))[]): boolean {
    wasi.write(this.fd, toBytes(data));
    const done = rest.at(-1);
    if (typeof done === "function") queueMicrotask(done);
    return true;
  }
}

/** The call's input, which arrives in one piece. */
class Input extends EventEmitter {
  readonly isTTY = false;
  readonly fd = 0;
  #encoding: Encoding | undefined;
  #flowing = false;

  setEncoding(encoding: Encoding): this {
    this.#encoding = encoding;
    return this;
  }

  #pieces(): (Buffer | string)[] {
    const all = Buffer.from(wasi.readAll(0));
    if (all.length === 0) return [];
    return [this.#encoding ? all.toString(this.#encoding) : all];
  }

  override on(name: string | symbol, listener: (...args: never[]) => unknown): this {
    if (name === "data") this.resume();
    return super.on(name, listener);
  }

  resume(): this {
    if (this.#flowing) return this;
    this.#flowing = true;
    new Timeout(() => {
      for (const piece of this.#pieces()) this.emit("data", piece);
      this.emit("end");
    }, 0);
    return this;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer | string> {
    yield* this.#pieces();
  }
}

function readEnvironment(): Record<string, string | undefined> {
  return Object.fromEntries(wasi.strings("environ").map((entry) => entry.split(/=(.*)/s, 2)));
}

// Arguments and variables are read on first use: a script that has not looked at them can be loaded ahead of its calls.
class Process extends EventEmitter {
  readonly platform = "wasi";
  readonly version = "";
  readonly versions: Record<string, string | undefined> = {};
  readonly stdin: Input = new Input();
  readonly stdout: Output = new Output(1);
  readonly stderr: Output = new Output(2);
  exitCode: number | undefined;
  #argv: string[] | undefined;
  #env: Record<string, string | undefined> | undefined;

  /** "cordon", the skill's name, and then its words or its params as JSON. */
  get argv(): string[] {
    this.#argv ??= ["cordon", ...wasi.strings("args")];
    return this.#argv;
  }

  /** Only the variables that the grant allows. */
  get env(): Record<string, string | undefined> {
    this.#env ??= readEnvironment();
    return this.#env;
  }

  cwd = (): string => "/";

  nextTick = <Args extends unknown[]>(run: (...args: Args) => void, ...args: Args): void => queueMicrotask(() => run(...args));

  /** Any status but 0 discards the call's writes. */
  exit: (status?: number) => never = (status = this.exitCode ?? 0) => wasi.exit(status);
}

const process: Process = new Process();
export default process;
// These two only give the names: what an import gets is taken from the default export.
export const argv: Process["argv"] = [];
export const env: Process["env"] = {};
export const { cwd, exit, nextTick, platform, stderr, stdin, stdout } = process;

// What Cordon gives a script. `cordon skill build` writes this file: do not edit it.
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
declare module "cordon:internal/host" {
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
    export const host: Host;
    export function addressOf(view: ArrayBufferView): number;
}
declare module "cordon:internal/bytes" {
    export type Bytes = Uint8Array<ArrayBuffer>;
    export type BufferSource = ArrayBufferLike | ArrayBufferView;
    export function encode(text: string): Bytes;
    export function decode(bytes: Uint8Array): string;
    /** Shares the memory of a buffer or a view, and encodes a string. */
    export function toBytes(data: BufferSource | string): Uint8Array;
    export function concat(parts: readonly Uint8Array[]): Bytes;
    export function fromCharCodes(codes: Uint8Array | Uint16Array): string;
}
declare module "cordon:internal/inspect" {
    export const custom: unique symbol;
    export function inspect(value: unknown, options?: {
        depth?: number | null;
    }): string;
    /** Joins values with spaces. A first string may hold %s, %d, %i, %f, %j and %o. */
    export function format(...values: unknown[]): string;
}
declare module "cordon:internal/wasi" {
    import { type Bytes } from "cordon:internal/bytes";
    /** An operation as Node's errors name it. */
    export interface Operation {
        syscall: string;
        path?: string;
    }
    /** Throws an error in Node's form if the function fails. */
    export function wasi(operation: Operation, name: string, ...args: number[]): void;
    /** Holds small arguments and results, until the next function is called. */
    export const scratch: DataView<ArrayBuffer>;
    export const scratchAt: number;
    export function read(fd: number, into: Uint8Array, position?: number | null): number;
    export function readAll(fd: number, expected?: number): Bytes;
    export function write(fd: number, bytes: Uint8Array, position?: number | null): void;
    export function print(fd: number, text: string): void;
    export function strings(kind: "args" | "environ"): string[];
    export function nanoseconds(): bigint;
    export function sleep(milliseconds: number): void;
    export function fillRandom(view: ArrayBufferView): void;
    export function exit(status: number): never;
}
declare module "cordon:internal/loop" {
    /** Milliseconds since the call first looked at the clock. */
    export function now(): number;
    export class Timeout {
        #private;
        constructor(run: () => void, delay: number, repeats?: boolean);
        refresh(): this;
        /** Lets the call end before this timer has run. */
        unref(): this;
        ref(): this;
        hasRef(): boolean;
        close(): void;
        [Symbol.toPrimitive](): number;
        static clear(id: number): void;
        /** Waits for the next timer and runs it. It returns false if none is worth waiting for. */
        static runNext(evenUnreferenced: boolean): boolean;
    }
}
declare module "cordon:internal/console" {
    /** `log` writes the skill's result, and `error` its notes. */
    export const console: {
        log: (...values: unknown[]) => void;
        info: (...values: unknown[]) => void;
        debug: (...values: unknown[]) => void;
        table: (rows: unknown) => void;
        error: (...values: unknown[]) => void;
        warn: (...values: unknown[]) => void;
        dir: (value: unknown, options?: {
            depth?: number | null;
        }) => void;
        trace: (...values: unknown[]) => void;
        assert(holds: unknown, ...values: unknown[]): void;
        group(...values: unknown[]): void;
        groupEnd(): void;
        count(label?: string): void;
        time(label?: string): void;
        timeEnd(label?: string): void;
    };
}
declare module "cordon:internal/services" {
    import { type Bytes } from "cordon:internal/bytes";
    /** A request that Cordon could not or would not carry out. */
    export class HostError extends Error {
        name: string;
        /** "EACCES" if a grant, a policy or a person refused it, as for a file. */
        code?: "EACCES";
    }
    /** Sends a request to a function of cordon_v1, and waits for the reply. */
    export function request<Reply>(service: string, header: object, body?: Uint8Array): [Reply, Bytes];
}
declare module "cordon" {
    /** Blames the arguments. Its message is printed without a stack, and the exit status is 2. */
    export class UsageError extends Error {
        name: string;
    }
    /** Whether a file, a request or a command was refused, rather than failing. */
    export function isDenied(error: unknown): boolean;
    export interface Selection {
        /** A file or folder; the workspace by default. */
        path?: string;
        /** One of them must match. One with no slash matches the base name. */
        globs?: string[];
        /** Also what git ignores. */
        all?: boolean;
        offset?: number;
        limit?: number;
    }
    export interface Entry {
        path: string;
        dir: boolean;
        size: number;
    }
    /** Lists what the skill may read, in lexical order. The host does the work, far faster than node:fs. */
    export function walk(selection?: Selection & {
        depth?: number;
    }): {
        entries: Entry[];
        more: boolean;
    };
    export interface Search extends Selection {
        /** In RE2's syntax, unless `literal`. */
        pattern: string;
        literal?: boolean;
        ignoreCase?: boolean;
        /** How many lines to give around each match. */
        context?: number;
    }
    export interface Line {
        path: string;
        line: number;
        text: string;
        /** False for a line of context. */
        match: boolean;
    }
    /** Finds lines in the text files that the skill may read. */
    export function search({ ignoreCase, ...rest }: Search): {
        lines: Line[];
        more: boolean;
    };
    export interface Result {
        exit: number;
        /** Standard output and standard error, interleaved. */
        output: string;
        /** The middle of the output was left out. */
        truncated: boolean;
    }
    /** Runs a command to its end, under the skill's exec grant. No shell reads `argv`, and no exit status is an error. */
    export function exec(argv: string[], options?: {
        dir?: string;
        stdin?: string | Uint8Array;
    }): Result;
}
declare module "node:buffer" {
    import { custom } from "cordon:internal/inspect";
    export type Encoding = "utf8" | "utf-8" | "hex" | "base64" | "base64url" | "latin1" | "binary" | "ascii" | "utf16le" | "utf-16le" | "ucs2";
    /** Uint8Array without its static methods, as Buffer.from is not Uint8Array.from. */
    const ByteArray: new (content: number | ArrayLike<number> | ArrayBufferLike, offset?: number, length?: number) => Uint8Array<ArrayBuffer> & NumberMethods;
    type Integer = `${"Int" | "UInt"}${"8" | `${16 | 32}${"LE" | "BE"}`}`;
    type NumberKind = Integer | `${"Float" | "Double"}${"LE" | "BE"}`;
    type NumberMethods = Record<`read${NumberKind}`, (offset?: number) => number> & Record<`write${NumberKind}`, (value: number, offset?: number) => number>;
    export class Buffer extends ByteArray {
        static from(text: string, encoding?: Encoding): Buffer;
        static from(bytes: ArrayLike<number> | ArrayBufferLike, offset?: number, length?: number): Buffer;
        static alloc(size: number, fill?: number): Buffer;
        static allocUnsafe(size: number): Buffer;
        static concat(parts: readonly Uint8Array[], size?: number): Buffer;
        static isBuffer(value: unknown): value is Buffer;
        static isEncoding(name: string): name is Encoding;
        static byteLength(content: string | {
            byteLength: number;
        }, encoding?: Encoding): number;
        static compare(a: Uint8Array, b: Uint8Array): number;
        toString(encoding?: Encoding, start?: number, end?: number): string;
        toJSON(): {
            type: "Buffer";
            data: number[];
        };
        subarray(start?: number, end?: number): Buffer;
        /** Unlike an array's, it shares the memory. */
        slice(start?: number, end?: number): Buffer;
        indexOf(wanted: number | string | Uint8Array, from?: number): number;
        includes(wanted: number | string | Uint8Array, from?: number): boolean;
        equals(other: Uint8Array): boolean;
        copy(target: Uint8Array, targetStart?: number, start?: number, end?: number): number;
        write(text: string, offset?: number, encoding?: Encoding): number;
        [custom](): string;
    }
}
declare module "cordon:internal/web/random" {
    /** Stands in for Math.random, whose own generator would start every call from one seed. */
    export function random(): number;
    export function getRandomValues<View extends ArrayBufferView>(view: View): View;
    export function randomUUID(): string;
    export const crypto: {
        getRandomValues: typeof getRandomValues;
        randomUUID: typeof randomUUID;
    };
}
declare module "node:crypto" {
    import { crypto, getRandomValues, randomUUID } from "cordon:internal/web/random";
    import { Buffer } from "node:buffer";
    export function randomBytes(size: number): Buffer;
    export { crypto as webcrypto, getRandomValues, randomUUID };
}
declare module "node:events" {
    type Name = string | symbol;
    type Listener = (...args: never[]) => unknown;
    class Emitter {
        on(name: Name, listener: Listener): this;
        once(name: Name, listener: Listener): this;
        prependListener(name: Name, listener: Listener): this;
        addListener(name: Name, listener: Listener): this;
        removeListener(name: Name, listener: Listener): this;
        off(name: Name, listener: Listener): this;
        removeAllListeners(name?: Name): this;
        listeners(name: Name): Listener[];
        listenerCount(name: Name): number;
        /** No number of listeners draws a warning here. */
        setMaxListeners(_most: number): this;
        emit(name: Name, ...args: unknown[]): boolean;
    }
    export function once(emitter: Emitter, name: Name): Promise<unknown[]>;
    export const EventEmitter: typeof Emitter;
    export type EventEmitter = Emitter;
    export default EventEmitter;
}
declare module "cordon:internal/web/percent" {
    /** Encodes what is not printable ASCII, and the characters of `also`. */
    export function percentEncode(text: string, also: string): string;
    /** Leaves a % that begins no escape, where decodeURIComponent would throw. */
    export function percentDecode(text: string): string;
}
declare module "cordon:internal/web/hostname" {
    export function parseHost(text: string, special: boolean): string | null;
}
declare module "cordon:internal/web/pairs" {
    /** What URLSearchParams and FormData have in common: names with values, in order. */
    export class Pairs<Value> {
        protected pairs: [string, Value][];
        protected changed(): void;
        append(name: string, value: Value): void;
        set(name: string, value: Value): void;
        delete(name: string, value?: Value): void;
        get(name: string): Value | null;
        getAll(name: string): Value[];
        has(name: string, value?: Value): boolean;
        forEach(visit: (value: Value, name: string, all: this) => void): void;
        keys(): ArrayIterator<string>;
        values(): ArrayIterator<Value>;
        entries(): ArrayIterator<[string, Value]>;
        [Symbol.iterator](): ArrayIterator<[string, Value]>;
        get [Symbol.toStringTag](): string;
    }
    export type PairsInit = Iterable<readonly string[]> | Record<string, string>;
    export function listPairs(init: PairsInit): string[][];
}
declare module "cordon:internal/web/search-params" {
    import { custom } from "cordon:internal/inspect";
    import { Pairs, type PairsInit } from "cordon:internal/web/pairs";
    export class URLSearchParams extends Pairs<string> {
        constructor(init?: string | PairsInit);
        get size(): number;
        append(name: string, value: string): void;
        set(name: string, value: string): void;
        sort(): void;
        toString(): string;
        [custom](): string;
        get [Symbol.toStringTag](): string;
    }
    /** The parameters of one URL, which follows their changes. */
    export class LinkedParams extends URLSearchParams {
        #private;
        constructor(write: (query: string) => void);
        follow(search: string): void;
        protected changed(): void;
    }
}
declare module "cordon:internal/web/url" {
    import { custom } from "cordon:internal/inspect";
    import { type URLSearchParams } from "cordon:internal/web/search-params";
    export class URL {
        #private;
        constructor(input: string | URL, base?: string | URL);
        static canParse(input: string | URL, base?: string | URL): boolean;
        static parse(input: string | URL, base?: string | URL): URL | null;
        get href(): string;
        set href(text: string);
        get origin(): string;
        get protocol(): string;
        set protocol(text: string);
        get username(): string;
        set username(text: string);
        get password(): string;
        set password(text: string);
        get host(): string;
        set host(text: string);
        get hostname(): string;
        set hostname(text: string);
        get port(): string;
        set port(text: string);
        get pathname(): string;
        set pathname(text: string);
        get search(): string;
        set search(text: string);
        get searchParams(): URLSearchParams;
        get hash(): string;
        set hash(text: string);
        toString(): string;
        toJSON(): string;
        [custom](): string;
        get [Symbol.toStringTag](): string;
    }
}
declare module "node:path" {
    export const sep = "/";
    export const delimiter = ":";
    export function isAbsolute(path: string): boolean;
    export function normalize(path: string): string;
    export function join(...paths: string[]): string;
    export function resolve(...paths: string[]): string;
    export function relative(from: string, to: string): string;
    export interface ParsedPath {
        root: string;
        dir: string;
        base: string;
        ext: string;
        name: string;
    }
    export function parse(path: string): ParsedPath;
    export function format({ root, dir, base, name, ext }: Partial<ParsedPath>): string;
    export function dirname(path: string): string;
    export function basename(path: string, suffix?: string): string;
    export function extname(path: string): string;
    export const posix: {
        basename: typeof basename;
        delimiter: string;
        dirname: typeof dirname;
        extname: typeof extname;
        format: typeof format;
        isAbsolute: typeof isAbsolute;
        join: typeof join;
        normalize: typeof normalize;
        parse: typeof parse;
        relative: typeof relative;
        resolve: typeof resolve;
        sep: string;
    };
}
declare module "node:url" {
    import { URL } from "cordon:internal/web/url";
    export { URLSearchParams } from "cordon:internal/web/search-params";
    export { URL };
    export function fileURLToPath(address: string | URL): string;
    export function pathToFileURL(path: string): URL;
}
declare module "node:fs/promises" {
    import type { Buffer, Encoding } from "node:buffer";
    import * as fs from "node:fs";
    export { constants } from "node:fs";
    export const access: (path: fs.PathLike, _mode?: number | undefined) => Promise<void>;
    export const appendFile: (file: number | fs.PathLike, data: string | import("cordon:internal/bytes").BufferSource, options?: (Encoding | {
        encoding?: Encoding | null;
        flag?: string;
    } | null) | undefined) => Promise<void>;
    export const copyFile: (from: fs.PathLike, to: fs.PathLike, mode?: number | undefined) => Promise<void>;
    export const lstat: (path: fs.PathLike) => Promise<fs.Stats>;
    export const mkdir: (path: fs.PathLike, args_1?: {
        recursive?: boolean | undefined;
    } | undefined) => Promise<void>;
    export const mkdtemp: (prefix: string) => Promise<string>;
    export const readlink: (path: fs.PathLike) => Promise<string>;
    export const rename: (from: fs.PathLike, to: fs.PathLike) => Promise<void>;
    export const rm: (path: fs.PathLike, args_1?: {
        recursive?: boolean | undefined;
        force?: boolean | undefined;
    } | undefined) => Promise<void>;
    export const rmdir: (path: fs.PathLike) => Promise<void>;
    export const stat: (path: fs.PathLike) => Promise<fs.Stats>;
    export const unlink: (path: fs.PathLike) => Promise<void>;
    export const writeFile: (file: number | fs.PathLike, data: string | import("cordon:internal/bytes").BufferSource, options?: (Encoding | {
        encoding?: Encoding | null;
        flag?: string;
    } | null) | undefined) => Promise<void>;
    export const readFile: {
        (path: fs.PathLike, options: Encoding | {
            encoding: Encoding;
        }): Promise<string>;
        (path: fs.PathLike): Promise<Buffer>;
    };
    export const readdir: {
        (path: fs.PathLike, options: {
            withFileTypes: true;
            recursive?: boolean;
        }): Promise<fs.Dirent[]>;
        (path: fs.PathLike, options?: {
            withFileTypes?: false;
            recursive?: boolean;
        }): Promise<string[]>;
    };
}
declare module "node:fs" {
    import { type BufferSource } from "cordon:internal/bytes";
    import type { URL } from "cordon:internal/web/url";
    import { Buffer, type Encoding } from "node:buffer";
    export * as promises from "node:fs/promises";
    export type PathLike = string | URL;
    type WithEncoding = Encoding | {
        encoding: Encoding;
        flag?: string;
    };
    type MaybeEncoding = Encoding | {
        encoding?: Encoding | null;
        flag?: string;
    } | null;
    export const constants: {
        F_OK: number;
        X_OK: number;
        W_OK: number;
        R_OK: number;
        COPYFILE_EXCL: number;
    };
    class Kind {
        #private;
        constructor(type: number);
        isDirectory(): boolean;
        isFile(): boolean;
        isSymbolicLink(): boolean;
    }
    export class Stats extends Kind {
        readonly size: number;
        readonly mtimeMs: number;
        readonly mtime: Date;
        constructor(filestat: DataView);
    }
    export class Dirent extends Kind {
        readonly name: string;
        readonly parentPath: string;
        constructor(type: number, name: string, parentPath: string);
    }
    /** Takes Node's flags: "r", "w" or "a", with "x" or "+". */
    export function openSync(path: PathLike, flags?: string): number;
    export function closeSync(fd: number): void;
    export function readSync(fd: number, into: Uint8Array, offset?: number, length?: number, position?: number | null): number;
    export function writeSync(fd: number, data: string, position?: number | null): number;
    export function writeSync(fd: number, data: Uint8Array, offset?: number, length?: number, position?: number | null): number;
    /** The descriptor 0 reads the call's input. */
    export function readFileSync(file: PathLike | number, options: WithEncoding): string;
    export function readFileSync(file: PathLike | number, options?: {
        encoding?: null;
        flag?: string;
    } | null): Buffer;
    export function writeFileSync(file: PathLike | number, data: string | BufferSource, options?: MaybeEncoding): void;
    export function appendFileSync(file: PathLike | number, data: string | BufferSource, options?: MaybeEncoding): void;
    export function copyFileSync(from: PathLike, to: PathLike, mode?: number): void;
    export function fstatSync(fd: number): Stats;
    interface StatFunction {
        (path: PathLike): Stats;
        (path: PathLike, options: {
            throwIfNoEntry?: boolean;
        }): Stats | undefined;
    }
    export const statSync: StatFunction;
    export const lstatSync: StatFunction;
    /** Checks only that the path can be seen. */
    export function accessSync(path: PathLike, _mode?: number): void;
    export function existsSync(path: PathLike): boolean;
    export function readlinkSync(path: PathLike): string;
    export function readdirSync(path: PathLike, options: {
        withFileTypes: true;
        recursive?: boolean;
    }): Dirent[];
    export function readdirSync(path: PathLike, options?: "utf8" | {
        withFileTypes?: false;
        recursive?: boolean;
    }): string[];
    export function mkdirSync(path: PathLike, { recursive }?: {
        recursive?: boolean | undefined;
    }): void;
    export function mkdtempSync(prefix: string): string;
    export function renameSync(from: PathLike, to: PathLike): void;
    export function unlinkSync(path: PathLike): void;
    export function rmdirSync(path: PathLike): void;
    export function rmSync(path: PathLike, { recursive, force }?: {
        recursive?: boolean | undefined;
        force?: boolean | undefined;
    }): void;
    type Callback<Result> = (error: Error | null, result: Result) => void;
    export const access: (...args: [...unknown[], Callback<void>]) => void;
    export const appendFile: (...args: [...unknown[], Callback<void>]) => void;
    export const lstat: (...args: [...unknown[], Callback<Stats | undefined>]) => void;
    export const mkdir: (...args: [...unknown[], Callback<void>]) => void;
    export const readdir: (...args: [...unknown[], Callback<string[]>]) => void;
    export const readFile: (...args: [...unknown[], Callback<string | Buffer>]) => void;
    export const rename: (...args: [...unknown[], Callback<void>]) => void;
    export const rm: (...args: [...unknown[], Callback<void>]) => void;
    export const stat: (...args: [...unknown[], Callback<Stats | undefined>]) => void;
    export const unlink: (...args: [...unknown[], Callback<void>]) => void;
    export const writeFile: (...args: [...unknown[], Callback<void>]) => void;
}
declare module "node:os" {
    export const EOL = "\n";
    export function platform(): string;
    /** Scratch space, which is empty at the start of each call. */
    export function tmpdir(): string;
}
declare module "node:process" {
    import { Buffer, type Encoding } from "node:buffer";
    import { EventEmitter } from "node:events";
    class Output extends EventEmitter {
        readonly isTTY = false;
        readonly fd: number;
        constructor(fd: number);
        write(data: string | Uint8Array, ...rest: (Encoding | (() => void))[]): boolean;
    }
    /** The call's input, which arrives in one piece. */
    class Input extends EventEmitter {
        #private;
        readonly isTTY = false;
        readonly fd = 0;
        setEncoding(encoding: Encoding): this;
        on(name: string | symbol, listener: (...args: never[]) => unknown): this;
        resume(): this;
        [Symbol.asyncIterator](): AsyncGenerator<Buffer | string>;
    }
    class Process extends EventEmitter {
        #private;
        readonly platform = "wasi";
        readonly version = "";
        readonly versions: Record<string, string | undefined>;
        readonly stdin: Input;
        readonly stdout: Output;
        readonly stderr: Output;
        exitCode: number | undefined;
        /** "cordon", the skill's name, and then its words or its params as JSON. */
        get argv(): string[];
        /** Only the variables that the grant allows. */
        get env(): Record<string, string | undefined>;
        cwd: () => string;
        nextTick: <Args extends unknown[]>(run: (...args: Args) => void, ...args: Args) => void;
        /** Any status but 0 discards the call's writes. */
        exit: (status?: number) => never;
    }
    const process: Process;
    export default process;
    export const argv: Process["argv"];
    export const env: Process["env"];
    export const cwd: () => string, exit: (status?: number) => never, nextTick: <Args extends unknown[]>(run: (...args: Args) => void, ...args: Args) => void, platform: string, stderr: Output, stdin: Input, stdout: Output;
}
declare module "node:timers" {
    import { Timeout } from "cordon:internal/loop";
    export type { Timeout };
    export function setTimeout<Args extends unknown[]>(run: (...args: Args) => void, delay?: number, ...args: Args): Timeout;
    export function setTimeout(run: (_: undefined) => void, delay?: number): Timeout;
    export function setInterval<Args extends unknown[]>(run: (...args: Args) => void, delay?: number, ...args: Args): Timeout;
    export function setImmediate<Args extends unknown[]>(run: (...args: Args) => void, ...args: Args): Timeout;
    export function clearTimeout(timer: Timeout | number | undefined): void;
    export { clearTimeout as clearImmediate, clearTimeout as clearInterval };
}
declare module "cordon:internal/web/events" {
    export class Event {
        readonly type: string;
        target: EventTarget | null;
        defaultPrevented: boolean;
        constructor(type: string);
        preventDefault(): void;
    }
    type Listener = ((event: Event) => void) | {
        handleEvent(event: Event): void;
    };
    export class EventTarget {
        #private;
        addEventListener(type: string, listener: Listener, options?: boolean | {
            once?: boolean;
            signal?: AbortSignal;
        }): void;
        removeEventListener(type: string, listener: Listener): void;
        dispatchEvent(event: Event): boolean;
    }
    export class AbortSignal extends EventTarget {
        onabort: ((event: Event) => void) | null;
        get aborted(): boolean;
        get reason(): unknown;
        throwIfAborted(): void;
        static abort(reason?: unknown): AbortSignal;
        static timeout(delay: number): AbortSignal;
        static any(signals: Iterable<AbortSignal>): AbortSignal;
    }
    export class AbortController {
        readonly signal: AbortSignal;
        abort(reason?: unknown): void;
    }
}
declare module "node:timers/promises" {
    import type { AbortSignal } from "cordon:internal/web/events";
    export function setTimeout<Value = void>(delay?: number, value?: Value, options?: {
        signal?: AbortSignal;
    }): Promise<Value>;
    export function setImmediate<Value = void>(value?: Value): Promise<Value>;
}
declare module "cordon:internal/web/text" {
    import { type BufferSource, type Bytes } from "cordon:internal/bytes";
    export class TextEncoder {
        readonly encoding = "utf-8";
        encode(text?: string): Bytes;
        encodeInto(text: string, into: Uint8Array): {
            read: number;
            written: number;
        };
    }
    export class TextDecoder {
        #private;
        readonly encoding: string;
        readonly fatal: boolean;
        readonly ignoreBOM: boolean;
        constructor(label?: string, options?: {
            fatal?: boolean;
            ignoreBOM?: boolean;
        });
        decode(input?: BufferSource, { stream }?: {
            stream?: boolean | undefined;
        }): string;
    }
}
declare module "node:util" {
    export { format, inspect } from "cordon:internal/inspect";
    export { TextDecoder, TextEncoder } from "cordon:internal/web/text";
    export function promisify<Args extends unknown[], Result>(original: (...args: [...Args, (error: Error | null, result: Result) => void]) => void): (...args: Args) => Promise<Result>;
    export function inherits(child: {
        prototype: object;
    }, parent: {
        prototype: object;
    }): void;
    /** Warns of nothing: a package's warnings are not for a skill's user. */
    export function deprecate<Original>(original: Original, _message?: string): Original;
}
declare module "cordon:internal/web/blob" {
    import { type BufferSource, type Bytes } from "cordon:internal/bytes";
    import { Pairs } from "cordon:internal/web/pairs";
    type Part = string | BufferSource | Blob;
    export class Blob {
        #private;
        readonly type: string;
        constructor(parts?: Iterable<Part>, options?: {
            type?: string;
        });
        get size(): number;
        slice(start?: number, end?: number, type?: string): Blob;
        bytes(): Promise<Bytes>;
        arrayBuffer(): Promise<ArrayBuffer>;
        text(): Promise<string>;
        get [Symbol.toStringTag](): string;
    }
    export class File extends Blob {
        readonly name: string;
        constructor(parts: Iterable<Part>, name: string, options?: {
            type?: string;
        });
    }
    export class FormData extends Pairs<string | File> {
        append(name: string, value: string | Blob, fileName?: string): void;
        set(name: string, value: string | Blob, fileName?: string): void;
    }
}
declare module "cordon:internal/web/clone" {
    export function structuredClone<Value>(value: Value): Value;
}
declare module "cordon:internal/web/headers" {
    import { custom } from "cordon:internal/inspect";
    import { type PairsInit } from "cordon:internal/web/pairs";
    export type HeadersInit = PairsInit;
    export class Headers {
        #private;
        constructor(init?: HeadersInit);
        append(name: string, value: string): void;
        set(name: string, value: string): void;
        delete(name: string): void;
        get(name: string): string | null;
        getSetCookie(): string[];
        has(name: string): boolean;
        forEach(visit: (value: string, name: string, all: this) => void): void;
        entries(): Generator<[string, string]>;
        keys(): IteratorObject<string>;
        values(): IteratorObject<string>;
        [Symbol.iterator](): Generator<[string, string]>;
        [custom](): object;
        get [Symbol.toStringTag](): string;
    }
}
declare module "cordon:internal/web/fetch" {
    import { type BufferSource, type Bytes } from "cordon:internal/bytes";
    import { Blob, FormData } from "cordon:internal/web/blob";
    import { AbortSignal } from "cordon:internal/web/events";
    import { Headers, type HeadersInit } from "cordon:internal/web/headers";
    import { URLSearchParams } from "cordon:internal/web/search-params";
    import { URL } from "cordon:internal/web/url";
    export type BodyInit = string | BufferSource | Blob | FormData | URLSearchParams;
    export interface RequestInit {
        method?: string;
        headers?: HeadersInit;
        body?: BodyInit | null;
        /** A request that has been sent runs to its end. If the signal has fired by then, its response is dropped. */
        signal?: AbortSignal | null;
    }
    /** A body is held whole: there are no streams. */
    class Message {
        readonly headers: Headers;
        bodyUsed: boolean;
        protected readonly content: Blob | null;
        constructor(body: BodyInit | null | undefined, headers: HeadersInit | undefined);
        bytes(): Promise<Bytes>;
        arrayBuffer(): Promise<ArrayBuffer>;
        blob(): Promise<Blob>;
        text(): Promise<string>;
        json(): Promise<unknown>;
        get [Symbol.toStringTag](): string;
    }
    export class Request extends Message {
        readonly url: string;
        readonly method: string;
        readonly signal: AbortSignal;
        constructor(input: string | URL | Request, init?: RequestInit);
        clone(): Request;
    }
    /** Stands in for a stream, with the whole body as its one chunk. Clients take a response without it for empty. */
    class Chunks {
        #private;
        constructor(take: () => Promise<Bytes>);
        read(): Promise<{
            done: false;
            value: Bytes;
        } | {
            done: true;
            value: undefined;
        }>;
        cancel(): Promise<void>;
        getReader(): this;
        releaseLock(): void;
        [Symbol.asyncIterator](): AsyncGenerator<Bytes>;
    }
    export class Response extends Message {
        readonly body: Chunks | null;
        readonly status: number;
        /** Empty in a server's response, as over HTTP/2. */
        readonly statusText: string;
        /** The address after any redirects. */
        readonly url: string;
        readonly redirected: boolean;
        constructor(body?: BodyInit | null, init?: {
            status?: number;
            statusText?: string;
            headers?: HeadersInit;
        });
        get ok(): boolean;
        clone(): Response;
        static json(value: unknown, init?: ConstructorParameters<typeof Response>[1]): Response;
    }
    /** Has Cordon send a request, under the skill's http grant. Cordon follows redirects, and sends one request at a time. */
    export function fetch(input: string | URL | Request, init?: RequestInit): Promise<Response>;
}
declare module "cordon:internal/globals" {
    import { console as consoleObject } from "cordon:internal/console";
    import { now } from "cordon:internal/loop";
    import * as buffer from "node:buffer";
    import * as nodeProcess from "node:process";
    import * as timers from "node:timers";
    import * as url from "node:url";
    import * as blob from "cordon:internal/web/blob";
    import { structuredClone as clone } from "cordon:internal/web/clone";
    import * as webEvents from "cordon:internal/web/events";
    import * as webFetch from "cordon:internal/web/fetch";
    import * as headers from "cordon:internal/web/headers";
    import { crypto as webCrypto } from "cordon:internal/web/random";
    import * as text from "cordon:internal/web/text";
    const clock: {
        now: typeof now;
        readonly timeOrigin: number;
    };
    global {
        var console: typeof consoleObject;
        var process: typeof nodeProcess.default;
        var performance: typeof clock;
        var crypto: typeof webCrypto;
        var structuredClone: typeof clone;
        var fetch: typeof webFetch.fetch;
        var setTimeout: typeof timers.setTimeout;
        var setInterval: typeof timers.setInterval;
        var setImmediate: typeof timers.setImmediate;
        var clearTimeout: typeof timers.clearTimeout;
        var clearInterval: typeof timers.clearTimeout;
        var clearImmediate: typeof timers.clearTimeout;
        var AbortController: typeof webEvents.AbortController;
        type AbortController = webEvents.AbortController;
        var AbortSignal: typeof webEvents.AbortSignal;
        type AbortSignal = webEvents.AbortSignal;
        var Blob: typeof blob.Blob;
        type Blob = blob.Blob;
        var Buffer: typeof buffer.Buffer;
        type Buffer = buffer.Buffer;
        var Event: typeof webEvents.Event;
        type Event = webEvents.Event;
        var EventTarget: typeof webEvents.EventTarget;
        type EventTarget = webEvents.EventTarget;
        var File: typeof blob.File;
        type File = blob.File;
        var FormData: typeof blob.FormData;
        type FormData = blob.FormData;
        var Headers: typeof headers.Headers;
        type Headers = headers.Headers;
        var Request: typeof webFetch.Request;
        type Request = webFetch.Request;
        var Response: typeof webFetch.Response;
        type Response = webFetch.Response;
        var TextDecoder: typeof text.TextDecoder;
        type TextDecoder = text.TextDecoder;
        var TextEncoder: typeof text.TextEncoder;
        type TextEncoder = text.TextEncoder;
        var URL: typeof url.URL;
        type URL = url.URL;
        var URLSearchParams: typeof url.URLSearchParams;
        type URLSearchParams = url.URLSearchParams;
        type HeadersInit = headers.HeadersInit;
        type RequestInit = webFetch.RequestInit;
        type BodyInit = webFetch.BodyInit;
    }
}
declare module "cordon:internal/stack" { }
declare module "cordon:internal/main" {
    import "cordon:internal/globals";
    import "cordon:internal/stack";
}
declare module "buffer" {
    export * from "node:buffer";
    export { default } from "node:buffer";
}
declare module "crypto" {
    export * from "node:crypto";
    export { default } from "node:crypto";
}
declare module "events" {
    export * from "node:events";
    export { default } from "node:events";
}
declare module "fs" {
    export * from "node:fs";
    export { default } from "node:fs";
}
declare module "fs/promises" {
    export * from "node:fs/promises";
    export { default } from "node:fs/promises";
}
declare module "os" {
    export * from "node:os";
    export { default } from "node:os";
}
declare module "path" {
    export * from "node:path";
    export { default } from "node:path";
}
declare module "process" {
    export * from "node:process";
    export { default } from "node:process";
}
declare module "timers" {
    export * from "node:timers";
    export { default } from "node:timers";
}
declare module "timers/promises" {
    export * from "node:timers/promises";
    export { default } from "node:timers/promises";
}
declare module "url" {
    export * from "node:url";
    export { default } from "node:url";
}
declare module "util" {
    export * from "node:util";
    export { default } from "node:util";
}

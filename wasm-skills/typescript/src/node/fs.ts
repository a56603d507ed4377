import { type BufferSource, decode, encode, toBytes } from "../bytes";
import { addressOf } from "../host";
import { type Operation, read, readAll, scratch, scratchAt, wasi, write } from "../wasi";
import { randomUUID } from "../web/random";
import type { URL } from "../web/url";
import { Buffer, type Encoding } from "./buffer";
import { dirname, join, normalize, resolve } from "./path";
import { fileURLToPath } from "./url";

export * as promises from "./fs/promises";

export type PathLike = string | URL;
type WithEncoding = Encoding | { encoding: Encoding; flag?: string };
type MaybeEncoding = Encoding | { encoding?: Encoding | null; flag?: string } | null;

export const constants = { F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4, COPYFILE_EXCL: 1 };

const workspace = 3;
const followLinks = 1;

const text = (path: PathLike): string => (typeof path === "string" ? path : fileURLToPath(path));

/** Calls `use` with the address and length of a path, as WASI takes it. */
function withPath(syscall: string, path: PathLike, use: (operation: Operation, at: number, size: number) => void): void {
  const name = encode(text(path) && (normalize(text(path)).replace(/^\//, "") || "."));
  use({ syscall, path: text(path) }, addressOf(name), name.length);
}

const hasCode = (error: unknown, code: string): boolean => (error as { code?: string }).code === code;

class Kind {
  readonly #type: number;

  constructor(type: number) {
    this.#type = type;
  }

  isDirectory(): boolean {
    return this.#type === 3;
  }

  isFile(): boolean {
    return this.#type === 4;
  }

  isSymbolicLink(): boolean {
    return this.#type === 7;
  }
}

export class Stats extends Kind {
  readonly size: number;
  readonly mtimeMs: number;
  readonly mtime: Date;

  constructor(filestat: DataView) {
    super(filestat.getUint8(16));
    this.size = Number(filestat.getBigUint64(32, true));
    this.mtimeMs = Number(filestat.getBigUint64(48, true)) / 1e6;
    this.mtime = new Date(this.mtimeMs);
  }
}

export class Dirent extends Kind {
  readonly name: string;
  readonly parentPath: string;

  constructor(type: number, name: string, parentPath: string) {
    super(type);
    this.name = name;
    this.parentPath = parentPath;
  }
}

/** Takes Node's flags: "r", "w" or "a", with "x" or "+". */
export function openSync(path: PathLike, flags = "r"): number {
  if (!/^(r|[wa]x?)\+?$/.test(flags)) throw new TypeError(`unknown flags for opening a file: ${flags}`);
  const [create, exclusive, truncate, append] = [1, 4, 8, 1];
  const [toRead, toWrite, allRights] = [0x4002, 0x400141, 0xfffffff];
  const how = (flags[0] === "r" ? 0 : create) | (flags[0] === "w" ? truncate : 0) | (flags.includes("x") ? exclusive : 0);
  const withheld = flags[0] === "r" ? toWrite : toRead;
  const rights = flags.endsWith("+") ? allRights : allRights & ~withheld;
  withPath("open", path, (operation, at, size) =>
    wasi(operation, "path_open", workspace, followLinks, at, size, how, rights, allRights, flags[0] === "a" ? append : 0, scratchAt),
  );
  return scratch.getUint32(0, true);
}

export function closeSync(fd: number): void {
  wasi({ syscall: "close" }, "fd_close", fd);
}

function withFile<Result>(file: PathLike | number, flags: string, use: (fd: number) => Result): Result {
  if (typeof file === "number") return use(file);
  const fd = openSync(file, flags);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

export function readSync(fd: number, into: Uint8Array, offset = 0, length = into.length - offset, position: number | null = null): number {
  return read(fd, into.subarray(offset, offset + length), position === -1 ? null : position);
}

export function writeSync(fd: number, data: string, position?: number | null): number;
export function writeSync(fd: number, data: Uint8Array, offset?: number, length?: number, position?: number | null): number;
export function writeSync(
  fd: number,
  data: string | Uint8Array,
  offset?: number | null,
  length = Infinity,
  position?: number | null,
): number {
  const bytes = typeof data === "string" ? encode(data) : data.subarray(offset ?? 0, (offset ?? 0) + length);
  write(fd, bytes, typeof data === "string" ? offset : position);
  return bytes.length;
}

const settings = (options: MaybeEncoding | undefined): { encoding?: Encoding | null; flag?: string } =>
  typeof options === "string" ? { encoding: options } : (options ?? {});

/** The descriptor 0 reads the call's input. */
export function readFileSync(file: PathLike | number, options: WithEncoding): string;
export function readFileSync(file: PathLike | number, options?: { encoding?: null; flag?: string } | null): Buffer;
export function readFileSync(file: PathLike | number, options?: MaybeEncoding): string | Buffer {
  const { encoding, flag = "r" } = settings(options);
  const bytes = withFile(file === "/dev/stdin" ? 0 : file, flag, (fd) => readAll(fd, fstatSync(fd).size));
  const content = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return encoding ? content.toString(encoding) : content;
}

export function writeFileSync(file: PathLike | number, data: string | BufferSource, options?: MaybeEncoding): void {
  const { encoding, flag = "w" } = settings(options);
  const bytes = typeof data === "string" ? Buffer.from(data, encoding ?? "utf8") : toBytes(data);
  withFile(file, flag, (fd) => write(fd, bytes));
}

export function appendFileSync(file: PathLike | number, data: string | BufferSource, options?: MaybeEncoding): void {
  writeFileSync(file, data, { flag: "a", ...settings(options) });
}

export function copyFileSync(from: PathLike, to: PathLike, mode = 0): void {
  writeFileSync(to, readFileSync(from), { flag: mode & constants.COPYFILE_EXCL ? "wx" : "w" });
}

export function fstatSync(fd: number): Stats {
  wasi({ syscall: "fstat" }, "fd_filestat_get", fd, scratchAt);
  return new Stats(scratch);
}

interface StatFunction {
  (path: PathLike): Stats;
  (path: PathLike, options: { throwIfNoEntry?: boolean }): Stats | undefined;
}

function statFunction(syscall: string, lookup: number): StatFunction {
  return ((path: PathLike, { throwIfNoEntry = true } = {}) => {
    try {
      withPath(syscall, path, (operation, at, size) => wasi(operation, "path_filestat_get", workspace, lookup, at, size, scratchAt));
      return new Stats(scratch);
    } catch (error) {
      if (throwIfNoEntry || !hasCode(error, "ENOENT")) throw error;
      return undefined;
    }
  }) as StatFunction;
}

export const statSync: StatFunction = statFunction("stat", followLinks);
export const lstatSync: StatFunction = statFunction("lstat", 0);

/** Checks only that the path can be seen. */
export function accessSync(path: PathLike, _mode?: number): void {
  statSync(path);
}

export function existsSync(path: PathLike): boolean {
  try {
    return statSync(path) !== undefined;
  } catch {
    return false;
  }
}

export function readlinkSync(path: PathLike): string {
  const target = new Uint8Array(4096);
  withPath("readlink", path, (operation, at, size) =>
    wasi(operation, "path_readlink", workspace, at, size, addressOf(target), target.length, scratchAt),
  );
  return decode(target.subarray(0, scratch.getUint32(0, true)));
}

function readFolder(path: string, fd: number): Dirent[] {
  const headerSize = 24;
  const page = new DataView(new ArrayBuffer(16 << 10));
  const entries: Dirent[] = [];
  for (let [cookie, used] = [0, page.byteLength]; used === page.byteLength; ) {
    wasi({ syscall: "scandir", path }, "fd_readdir", fd, addressOf(page), page.byteLength, cookie, scratchAt);
    used = scratch.getUint32(0, true);
    for (let at = 0; at + headerSize <= used; ) {
      const nameSize = page.getUint32(at + 16, true);
      if (at + headerSize + nameSize > used) break; // the next page begins with it
      const name = decode(new Uint8Array(page.buffer, at + headerSize, nameSize));
      if (name !== "." && name !== "..") entries.push(new Dirent(page.getUint8(at + 20), name, path));
      cookie = Number(page.getBigUint64(at, true));
      at += headerSize + nameSize;
    }
  }
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Returns each entry with its path below `root`. */
function list(root: string, below: string, recursive: boolean): [string, Dirent][] {
  const folder = below ? join(root, below) : root;
  if (!statSync(folder).isDirectory()) statSync(`${folder}/x`); // throws ENOTDIR
  return withFile(folder, "r", (fd) => readFolder(folder, fd)).flatMap((entry): [string, Dirent][] => {
    const path = join(below, entry.name);
    return [[path, entry], ...(recursive && entry.isDirectory() ? list(root, path, true) : [])];
  });
}

export function readdirSync(path: PathLike, options: { withFileTypes: true; recursive?: boolean }): Dirent[];
export function readdirSync(path: PathLike, options?: "utf8" | { withFileTypes?: false; recursive?: boolean }): string[];
export function readdirSync(path: PathLike, options?: "utf8" | { withFileTypes?: boolean; recursive?: boolean }): (string | Dirent)[] {
  const { withFileTypes = false, recursive = false } = typeof options === "object" ? options : {};
  return list(text(path), "", recursive).map(([name, entry]) => (withFileTypes ? entry : name));
}

export function mkdirSync(path: PathLike, { recursive = false } = {}): void {
  if (recursive) {
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
    mkdirSync(dirname(resolve(text(path))), { recursive });
  }
  withPath("mkdir", path, (operation, at, size) => wasi(operation, "path_create_directory", workspace, at, size));
}

export function mkdtempSync(prefix: string): string {
  const path = prefix + randomUUID().slice(0, 6);
  mkdirSync(path);
  return path;
}

export function renameSync(from: PathLike, to: PathLike): void {
  withPath("rename", from, (operation, at, size) =>
    withPath("rename", to, (_, toAt, toSize) => wasi(operation, "path_rename", workspace, at, size, workspace, toAt, toSize)),
  );
}

export function unlinkSync(path: PathLike): void {
  withPath("unlink", path, (operation, at, size) => wasi(operation, "path_unlink_file", workspace, at, size));
}

export function rmdirSync(path: PathLike): void {
  withPath("rmdir", path, (operation, at, size) => wasi(operation, "path_remove_directory", workspace, at, size));
}

export function rmSync(path: PathLike, { recursive = false, force = false } = {}): void {
  const found = lstatSync(path, { throwIfNoEntry: !force });
  if (found?.isDirectory() && recursive) {
    for (const name of readdirSync(path)) rmSync(join(text(path), name), { recursive });
    rmdirSync(path);
  } else if (found) {
    unlinkSync(path);
  }
}

type Callback<Result> = (error: Error | null, result: Result) => void;

function withCallback<Result>(sync: (...args: never[]) => Result): (...args: [...unknown[], Callback<Result>]) => void {
  return (...args) => {
    const done = args.pop() as Callback<Result | undefined>;
    new Promise<Result>((settle) => settle(sync(...(args as unknown as never[])))).then((result) => done(null, result), done as () => void);
  };
}

export const access = withCallback(accessSync);
export const appendFile = withCallback(appendFileSync);
export const lstat = withCallback(lstatSync);
export const mkdir = withCallback(mkdirSync);
export const readdir = withCallback(readdirSync);
export const readFile = withCallback<string | Buffer>(readFileSync);
export const rename = withCallback(renameSync);
export const rm = withCallback(rmSync);
export const stat = withCallback(statSync);
export const unlink = withCallback(unlinkSync);
export const writeFile = withCallback(writeFileSync);

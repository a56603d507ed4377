// The functions of WASI preview 1 that the runtime uses.
import { type Bytes, concat, decode, encode } from "./bytes";
import { addressOf, host } from "./host";

const errors: Record<number, [code: string, meaning: string]> = {
  2: ["EACCES", "permission denied"],
  8: ["EBADF", "bad file descriptor"],
  20: ["EEXIST", "file already exists"],
  28: ["EINVAL", "invalid argument"],
  31: ["EISDIR", "illegal operation on a directory"],
  32: ["ELOOP", "too many symbolic links"],
  37: ["ENAMETOOLONG", "name too long"],
  44: ["ENOENT", "no such file or directory"],
  54: ["ENOTDIR", "not a directory"],
  55: ["ENOTEMPTY", "directory not empty"],
  58: ["ENOTSUP", "operation not supported"],
  63: ["EPERM", "operation not permitted"],
  69: ["EROFS", "read-only file system"],
  75: ["EXDEV", "cross-device link not permitted"],
  76: ["EBADF", "bad file descriptor"],
};

/** An operation as Node's errors name it. */
export interface Operation {
  syscall: string;
  path?: string;
}

/** Throws an error in Node's form if the function fails. */
export function wasi(operation: Operation, name: string, ...args: number[]): void {
  const errno = host.invoke("wasi_snapshot_preview1", name, ...args);
  if (errno === 0) return;
  const [code, meaning] = errors[errno] ?? ["EIO", `input or output failed (WASI error ${errno})`];
  const path = operation.path === undefined ? "" : ` '${operation.path}'`;
  throw Object.assign(new Error(`${code}: ${meaning}, ${operation.syscall}${path}`), { code }, operation);
}

/** Holds small arguments and results, until the next function is called. */
export const scratch = new DataView(new ArrayBuffer(128));
export const scratchAt = addressOf(scratch);

function transfer(syscall: "read" | "write", fd: number, bytes: Uint8Array, position: number | null): number {
  scratch.setUint32(0, addressOf(bytes), true);
  scratch.setUint32(4, bytes.length, true);
  if (position === null) wasi({ syscall }, `fd_${syscall}`, fd, scratchAt, 1, scratchAt + 8);
  else wasi({ syscall }, `fd_p${syscall}`, fd, scratchAt, 1, position, scratchAt + 8);
  return scratch.getUint32(8, true);
}

export function read(fd: number, into: Uint8Array, position: number | null = null): number {
  return transfer("read", fd, into, position);
}

export function readAll(fd: number, expected = 0): Bytes {
  const parts: Bytes[] = [];
  for (let space = new Uint8Array(expected + 512); ; ) {
    const size = read(fd, space);
    if (size === 0) return parts.length === 1 ? parts[0] : concat(parts);
    parts.push(space.subarray(0, size));
    space = size < space.length ? space.subarray(size) : new Uint8Array(64 << 10);
  }
}

export function write(fd: number, bytes: Uint8Array, position: number | null = null): void {
  for (let done = 0; done < bytes.length; ) done += transfer("write", fd, bytes.subarray(done), position === null ? null : position + done);
}

export function print(fd: number, text: string): void {
  write(fd, encode(text));
}

export function strings(kind: "args" | "environ"): string[] {
  wasi({ syscall: kind }, `${kind}_sizes_get`, scratchAt, scratchAt + 4);
  const pointers = new Uint32Array(scratch.getUint32(0, true));
  const text = new Uint8Array(scratch.getUint32(4, true));
  wasi({ syscall: kind }, `${kind}_get`, addressOf(pointers), addressOf(text));
  return decode(text).split("\0").slice(0, -1);
}

const monotonicClock = 1;

export function nanoseconds(): bigint {
  wasi({ syscall: "clock" }, "clock_time_get", monotonicClock, 1, scratchAt);
  return scratch.getBigUint64(0, true);
}

export function sleep(milliseconds: number): void {
  new Uint8Array(scratch.buffer).fill(0);
  scratch.setUint32(16, monotonicClock, true);
  scratch.setBigUint64(24, BigInt(Math.ceil(milliseconds * 1e6)), true);
  wasi({ syscall: "sleep" }, "poll_oneoff", scratchAt, scratchAt + 48, 1, scratchAt + 80);
}

export function fillRandom(view: ArrayBufferView): void {
  wasi({ syscall: "random" }, "random_get", addressOf(view), view.byteLength);
}

export function exit(status: number): never {
  wasi({ syscall: "exit" }, "proc_exit", status);
  throw new Error("proc_exit returned");
}

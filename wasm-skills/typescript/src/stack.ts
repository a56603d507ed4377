// Stacks as Node writes them, with the author's files and lines, and without the runtime's own frames.
import { host } from "./host";

function rewrite(error: object, frames: unknown): unknown {
  if (typeof frames !== "string" || Reflect.get(Error, "prepareStackTrace")) return frames;
  let stack = Error.prototype.toString.call(error);
  for (const frame of frames.split("\n")) {
    const at = frame.lastIndexOf(` (${host.script}:`);
    const place = /:(\d+):(\d+)\)$/.exec(frame);
    if (at >= 0 && place) stack += `\n${frame.slice(0, at)} (${host.locate(Number(place[1]), Number(place[2]))})`;
    else if (frame.startsWith(`    at ${host.script}:`)) stack += `\n${frame}`; // a syntax error's place
  }
  return stack;
}

// A stack is rewritten when it is read, as no function can run when the error is that the stack is full.
const native = Object.getOwnPropertyDescriptor(Error.prototype, "stack") as PropertyDescriptor;
Object.defineProperty(Error.prototype, "stack", {
  ...native,
  get(this: Error): unknown {
    return rewrite(this, native.get?.call(this));
  },
});

const capture: (target: object, above: unknown) => void = Reflect.get(Error, "captureStackTrace");

function captureStackTrace(target: { stack?: unknown }, above: unknown = captureStackTrace): void {
  const holder: { stack?: unknown } = {};
  capture(holder, above);
  Object.defineProperty(target, "stack", { value: rewrite(target, holder.stack), writable: true, configurable: true });
}

Object.assign(Error, { captureStackTrace, stackTraceLimit: 24 });

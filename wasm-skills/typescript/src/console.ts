import { format, inspect } from "./inspect";
import { now } from "./loop";
import { print } from "./wasi";

let indent = "";
const counts = new Map<string, number>();
const started = new Map<string, number>();

function line(fd: number, values: unknown[]): void {
  const text = format(...values);
  print(fd, `${indent ? text.replace(/^/gm, indent) : text}\n`);
}

const log = (...values: unknown[]): void => line(1, values);
const error = (...values: unknown[]): void => line(2, values);

/** `log` writes the skill's result, and `error` its notes. */
export const console = {
  log,
  info: log,
  debug: log,
  table: (rows: unknown): void => log(rows),
  error,
  warn: error,
  dir: (value: unknown, options?: { depth?: number | null }): void => log(inspect(value, options)),
  trace: (...values: unknown[]): void => error(Object.assign(new Error(format(...values)), { name: "Trace" })),
  assert(holds: unknown, ...values: unknown[]): void {
    if (!holds) error(values.length > 0 ? `Assertion failed: ${format(...values)}` : "Assertion failed");
  },
  group(...values: unknown[]): void {
    if (values.length > 0) log(...values);
    indent += "  ";
  },
  groupEnd(): void {
    indent = indent.slice(2);
  },
  count(label = "default"): void {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    log(`${label}: ${counts.get(label)}`);
  },
  time(label = "default"): void {
    started.set(label, now());
  },
  timeEnd(label = "default"): void {
    log(`${label}: ${(now() - (started.get(label) ?? now())).toFixed(3)}ms`);
  },
};

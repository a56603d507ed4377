// The course of one call.
import "./globals";
import "./stack";
import { UsageError } from "./cordon";
import { host } from "./host";
import { format } from "./inspect";
import { Timeout } from "./loop";
import process from "./node/process";
import { HostError } from "./services";
import { print, write } from "./wasi";

let script: Promise<{ default?: unknown }> | undefined;
let finished = false;
const unhandled = new Map<Promise<unknown>, unknown>();

function note(text: string): void {
  print(2, `${process.argv[1]}: ${text}\n`);
}

function fail(error: unknown): never {
  if (error instanceof UsageError) {
    note(error.message);
    process.exit(2);
  }
  // Cordon reports a refused request itself, with the grant that would allow it.
  const cause = error instanceof Error && error.cause ? error.cause : error;
  if (!(cause instanceof HostError && cause.code === "EACCES")) note(format(error));
  process.exit(1);
}

/** A skill that declares no params gets words, which it finds in process.argv. */
function params(): object {
  const words = process.argv.slice(2);
  try {
    return words.length === 1 && words[0].startsWith("{") ? JSON.parse(words[0]) : {};
  } catch {
    return {};
  }
}

function printResult(result: unknown): void {
  if (result instanceof Uint8Array) write(1, result);
  else if (typeof result === "string") print(1, result === "" || result.endsWith("\n") ? result : `${result}\n`);
  else if (result !== undefined) print(1, `${JSON.stringify(result)}\n`);
}

async function call(): Promise<void> {
  const exported = (await script) ?? {};
  const handler = exported.default;
  if (typeof handler === "function") printResult(await handler(params()));
  // A script that exports nothing does its work at the top level.
  else if (!("default" in exported) && Object.keys(exported).length > 0)
    fail("it has no default export; write `export default` before the function to call");
  finished = true;
}

host.load = () => {
  script ??= import(host.script);
};

host.start = () => {
  host.load();
  call().catch(fail);
};

host.turn = () => {
  for (const reason of unhandled.values()) fail(reason);
  try {
    if (Timeout.runNext(!finished)) return;
  } catch (error) {
    fail(error);
  }
  if (finished) process.exit();
  fail("it awaits a promise that nothing is left to settle");
};

host.rejected = (promise, reason, handled) => {
  if (handled) unhandled.delete(promise);
  else unhandled.set(promise, reason);
};

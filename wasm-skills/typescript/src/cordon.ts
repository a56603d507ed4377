// The module "cordon": what a skill can do that neither Node nor the web has a name for.
import { decode, toBytes } from "./bytes";
import { request } from "./services";

/** Blames the arguments. Its message is printed without a stack, and the exit status is 2. */
export class UsageError extends Error {
  override name = "UsageError";
}

/** Whether a file, a request or a command was refused, rather than failing. */
export function isDenied(error: unknown): boolean {
  return error instanceof Error && (("code" in error && error.code === "EACCES") || isDenied(error.cause));
}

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
export function walk(selection: Selection & { depth?: number } = {}): { entries: Entry[]; more: boolean } {
  const [{ entries, more }] = request<{ entries?: Entry[]; more: boolean }>("walk", selection);
  return { entries: entries ?? [], more };
}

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
export function search({ ignoreCase, ...rest }: Search): { lines: Line[]; more: boolean } {
  const [{ lines, more }] = request<{ lines?: Line[]; more: boolean }>("search", { ...rest, ignore_case: ignoreCase });
  return { lines: lines ?? [], more };
}

export interface Result {
  exit: number;
  /** Standard output and standard error, interleaved. */
  output: string;
  /** The middle of the output was left out. */
  truncated: boolean;
}

/** Runs a command to its end, under the skill's exec grant. No shell reads `argv`, and no exit status is an error. */
export function exec(argv: string[], options: { dir?: string; stdin?: string | Uint8Array } = {}): Result {
  const [{ exit, truncated }, output] = request<Result>("exec", { argv, dir: options.dir }, toBytes(options.stdin ?? ""));
  return { exit, truncated, output: decode(output) };
}

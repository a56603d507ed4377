// A skill's paths have slashes on every system, and its working folder is "/", the workspace.
export const sep = "/";
export const delimiter = ":";

function checked(path: string): string {
  if (typeof path !== "string") throw new TypeError(`a path must be a string, but got ${typeof path}`);
  return path;
}

export function isAbsolute(path: string): boolean {
  return checked(path).startsWith("/");
}

function segments(path: string): string[] {
  const kept: string[] = [];
  for (const name of checked(path).split("/")) {
    if (name === "" || name === ".") continue;
    if (name !== "..") kept.push(name);
    else if (kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (!isAbsolute(path)) kept.push(name);
  }
  return kept;
}

export function normalize(path: string): string {
  const clean = (isAbsolute(path) ? "/" : "") + segments(path).join("/") || ".";
  return path.endsWith("/") && clean !== "/" ? `${clean}/` : clean;
}

export function join(...paths: string[]): string {
  return normalize(paths.filter(checked).join("/"));
}

export function resolve(...paths: string[]): string {
  const fromLastRoot = paths.slice(Math.max(paths.findLastIndex(isAbsolute), 0));
  return `/${segments(`/${fromLastRoot.join("/")}`).join("/")}`;
}

export function relative(from: string, to: string): string {
  const [up, down] = [segments(resolve(from)), segments(resolve(to))];
  let shared = 0;
  while (shared < up.length && up[shared] === down[shared]) shared++;
  return [...up.slice(shared).fill(".."), ...down.slice(shared)].join("/");
}

export interface ParsedPath {
  root: string;
  dir: string;
  base: string;
  ext: string;
  name: string;
}

export function parse(path: string): ParsedPath {
  const root = isAbsolute(path) ? "/" : "";
  const trimmed = path.replace(/\/+$/, "");
  const slash = trimmed.lastIndexOf("/");
  const base = trimmed.slice(slash + 1);
  const dot = base.lastIndexOf(".");
  const ext = dot > 0 && base !== ".." ? base.slice(dot) : "";
  return { root, dir: slash > 0 ? trimmed.slice(0, slash) : root, base, ext, name: base.slice(0, base.length - ext.length) };
}

export function format({ root = "", dir = "", base = "", name = "", ext = "" }: Partial<ParsedPath>): string {
  const file = base || name + (ext && !ext.startsWith(".") ? "." : "") + ext;
  return dir && dir !== root ? `${dir}/${file}` : root + file;
}

export function dirname(path: string): string {
  return parse(path).dir || ".";
}

export function basename(path: string, suffix = ""): string {
  const { base } = parse(path);
  return suffix && base !== suffix && base.endsWith(suffix) ? base.slice(0, -suffix.length) : base;
}

export function extname(path: string): string {
  return parse(path).ext;
}

export const posix = { basename, delimiter, dirname, extname, format, isAbsolute, join, normalize, parse, relative, resolve, sep };

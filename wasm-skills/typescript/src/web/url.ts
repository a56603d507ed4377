// URLs by the URL Standard, less its rules for Windows drive letters.
import { custom } from "../inspect";
import { parseHost } from "./hostname";
import { percentEncode } from "./percent";
import { LinkedParams, type URLSearchParams } from "./search-params";

/** The special schemes, with their default ports. */
const ports = new Map(Object.entries({ http: "80", https: "443", ws: "80", wss: "443", ftp: "21", file: "" }));

const inFragment = ' "<>`';
const inPath = ' "#<>?`{}';
const inUser = `${inPath}/:;=@[\\]^|`;

interface Authority {
  username: string;
  password: string;
  host: string | null;
  port: string;
}

interface Parts extends Authority {
  scheme: string;
  path: string;
  query: string | null;
  fragment: string | null;
}

const noAuthority: Authority = { username: "", password: "", host: null, port: "" };

/** Such as a mailto: address, whose path has no segments. */
const isOpaque = ({ host, path }: Parts): boolean => host === null && !path.startsWith("/");

function cut(text: string, separator: string): [string, string | null] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, null] : [text.slice(0, at), text.slice(at + 1)];
}

function parsePort(digits: string, scheme: string): string | null {
  if (!/^\d*$/.test(digits) || Number(digits) > 65535) return null;
  const port = digits && String(Number(digits));
  return port === ports.get(scheme) ? "" : port;
}

function parseAuthority(text: string, scheme: string): Authority | null {
  if (scheme === "file") {
    const host = text && parseHost(text, true);
    return host === null ? null : { ...noAuthority, host: host === "localhost" ? "" : host };
  }
  const at = text.lastIndexOf("@");
  const [username, password] = cut(text.slice(0, Math.max(at, 0)), ":");
  const [, name, digits = ""] = /^(\[.*\]|[^:]*)(?::(.*))?$/s.exec(text.slice(at + 1)) as RegExpExecArray;
  const [host, port] = [parseHost(name, ports.has(scheme)), parsePort(digits, scheme)];
  if (host === null || port === null || (host === "" && text !== "")) return null;
  return { username: percentEncode(username, inUser), password: percentEncode(password ?? "", inUser), host, port };
}

/** Takes a path that is empty or begins with a slash. */
function resolveDots(path: string, scheme: string): string {
  const segments = path.split("/").slice(1);
  const kept: string[] = [];
  for (const [i, segment] of segments.entries()) {
    const dots = segment.replace(/%2e/gi, ".");
    if (dots === "..") kept.pop();
    if (dots !== "." && dots !== "..") kept.push(percentEncode(segment, inPath));
    else if (i === segments.length - 1) kept.push("");
  }
  return kept.length > 0 || ports.has(scheme) ? `/${kept.join("/")}` : "";
}

const encodeQuery = (query: string, scheme: string): string => percentEncode(query, ports.has(scheme) ? " \"#<>'" : ' "#<>');

function parse(input: string, base: Parts | null): Parts | null {
  const cleaned = input.replace(/^[\0- ]+|[\0- ]+$|[\t\n\r]/g, "");
  const [beforeFragment, fragment] = cut(cleaned, "#");
  const [location, query] = cut(beforeFragment, "?");
  const named = /^[a-z][a-z0-9+.-]*(?=:)/i.exec(location)?.[0].toLowerCase();
  const scheme = named ?? base?.scheme;
  if (scheme === undefined) return null;
  const special = ports.has(scheme);
  const written = location.slice(named ? named.length + 1 : 0);
  const rest = special ? written.replaceAll("\\", "/") : written;
  const relativeTo = base && (!named || (special && named === base.scheme)) ? base : null;
  const tail = { scheme, query: query && encodeQuery(query, scheme), fragment: fragment && percentEncode(fragment, inFragment) };

  if (relativeTo && isOpaque(relativeTo)) return cleaned.startsWith("#") ? { ...relativeTo, fragment: tail.fragment } : null;
  const needsHost = special && scheme !== "file";
  if (rest.startsWith("//") || (needsHost && !relativeTo)) {
    const [text, path] = cut(needsHost ? rest.replace(/^\/+/, "") : rest.slice(2), "/");
    const authority = parseAuthority(text, scheme);
    return authority && { ...authority, ...tail, path: resolveDots(path === null ? "" : `/${path}`, scheme) };
  }
  if (!relativeTo && !special && !rest.startsWith("/")) return { ...noAuthority, ...tail, path: percentEncode(rest, "") };
  const from = relativeTo ?? { ...noAuthority, host: special ? "" : null, path: "/", query: null };
  if (rest === "") return { ...from, ...tail, query: tail.query ?? from.query };
  const folder = from.path.slice(0, from.path.lastIndexOf("/") + 1) || "/";
  return { ...from, ...tail, path: resolveDots(rest.startsWith("/") ? rest : folder + rest, scheme) };
}

function parseWithBase(input: string | URL, base?: string | URL): Parts | null {
  if (base === undefined) return parse(String(input), null);
  const baseParts = parse(String(base), null);
  return baseParts && parse(String(input), baseParts);
}

function mustParse(input: string | URL, base?: string | URL): Parts {
  const parts = parseWithBase(input, base);
  if (parts) return parts;
  throw Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL", input: String(input) });
}

export class URL {
  #parts: Parts;
  readonly #params = new LinkedParams((query) => {
    this.#parts.query = query || null;
  });

  constructor(input: string | URL, base?: string | URL) {
    this.#parts = mustParse(input, base);
    this.#params.follow(this.search);
  }

  static canParse(input: string | URL, base?: string | URL): boolean {
    return parseWithBase(input, base) !== null;
  }

  static parse(input: string | URL, base?: string | URL): URL | null {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  get href(): string {
    const { username, password, host, path, query, fragment } = this.#parts;
    const user = password ? `${username}:${password}@` : username && `${username}@`;
    const withoutHost = path.startsWith("//") ? "/." : "";
    const authority = host === null ? withoutHost : `//${user}${this.host}`;
    return this.protocol + authority + path + (query === null ? "" : `?${query}`) + (fragment === null ? "" : `#${fragment}`);
  }

  set href(text: string) {
    this.#parts = mustParse(text);
    this.#params.follow(this.search);
  }

  get origin(): string {
    return ports.get(this.#parts.scheme) ? `${this.protocol}//${this.host}` : "null";
  }

  get protocol(): string {
    return `${this.#parts.scheme}:`;
  }

  set protocol(text: string) {
    const [scheme] = cut(text.toLowerCase(), ":");
    if (!/^[a-z][a-z0-9+.-]*$/.test(scheme) || ports.has(scheme) !== ports.has(this.#parts.scheme)) return;
    this.#parts.scheme = scheme;
    this.#parts.port = parsePort(this.port, scheme) ?? "";
  }

  get username(): string {
    return this.#parts.username;
  }

  set username(text: string) {
    if (this.#parts.host) this.#parts.username = percentEncode(String(text), inUser);
  }

  get password(): string {
    return this.#parts.password;
  }

  set password(text: string) {
    if (this.#parts.host) this.#parts.password = percentEncode(String(text), inUser);
  }

  get host(): string {
    return this.hostname + (this.port && `:${this.port}`);
  }

  set host(text: string) {
    const [, name, port] = /^(\[.*\]|[^:/?#]*)(?::(\d+))?/.exec(text) as RegExpExecArray;
    this.hostname = name;
    if (port) this.port = port;
  }

  get hostname(): string {
    return this.#parts.host ?? "";
  }

  set hostname(text: string) {
    if (!isOpaque(this.#parts)) this.#parts.host = parseHost(text.split(/[/?#]/)[0], ports.has(this.#parts.scheme)) ?? this.#parts.host;
  }

  get port(): string {
    return this.#parts.port;
  }

  set port(text: string) {
    const digits = /^\d+|^$/.exec(text)?.[0];
    if (this.#parts.host && digits !== undefined) this.#parts.port = parsePort(digits, this.#parts.scheme) ?? this.port;
  }

  get pathname(): string {
    return this.#parts.path;
  }

  set pathname(text: string) {
    const path = ports.has(this.#parts.scheme) ? text.replaceAll("\\", "/") : text;
    if (!isOpaque(this.#parts)) this.#parts.path = resolveDots(path.startsWith("/") ? path : `/${path}`, this.#parts.scheme);
  }

  get search(): string {
    return this.#parts.query ? `?${this.#parts.query}` : "";
  }

  set search(text: string) {
    this.#parts.query = String(text) ? encodeQuery(String(text).replace(/^\?/, ""), this.#parts.scheme) : null;
    this.#params.follow(this.search);
  }

  get searchParams(): URLSearchParams {
    return this.#params;
  }

  get hash(): string {
    return this.#parts.fragment ? `#${this.#parts.fragment}` : "";
  }

  set hash(text: string) {
    this.#parts.fragment = text ? percentEncode(String(text).replace(/^#/, ""), inFragment) : null;
  }

  toString(): string {
    return this.href;
  }

  toJSON(): string {
    return this.href;
  }

  [custom](): string {
    return `URL { ${this.href} }`;
  }

  get [Symbol.toStringTag](): string {
    return "URL";
  }
}

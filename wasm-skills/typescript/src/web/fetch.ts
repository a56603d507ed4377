import { type BufferSource, type Bytes, decode } from "../bytes";
import { setImmediate } from "../node/timers/promises";
import { HostError, request } from "../services";
import { Blob, FormData } from "./blob";
import { AbortSignal } from "./events";
import { Headers, type HeadersInit } from "./headers";
import { randomUUID } from "./random";
import { URLSearchParams } from "./search-params";
import { URL } from "./url";

export type BodyInit = string | BufferSource | Blob | FormData | URLSearchParams;

export interface RequestInit {
  method?: string;
  headers?: HeadersInit;
  body?: BodyInit | null;
  /** A request that has been sent runs to its end. If the signal has fired by then, its response is dropped. */
  signal?: AbortSignal | null;
}

function multipart(form: FormData): Blob {
  const boundary = `----${randomUUID()}`;
  const quoted = (name: string): string => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = [...form].flatMap(([name, value]) => {
    const file =
      typeof value === "string" ? "" : `; filename=${quoted(value.name)}\r\nContent-Type: ${value.type || "application/octet-stream"}`;
    return [`--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}${file}\r\n\r\n`, value, "\r\n"];
  });
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

/** Returns the content, and the type that it implies or "". */
function extract(body: BodyInit): [Blob, string] {
  if (body instanceof FormData) return extract(multipart(body));
  if (body instanceof Blob) return [body, body.type];
  if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) return [new Blob([body]), ""];
  const type = body instanceof URLSearchParams ? "application/x-www-form-urlencoded" : "text/plain";
  return [new Blob([String(body)]), `${type};charset=UTF-8`];
}

/** A body is held whole: there are no streams. */
class Message {
  readonly headers: Headers;
  bodyUsed = false;
  protected readonly content: Blob | null = null;

  constructor(body: BodyInit | null | undefined, headers: HeadersInit | undefined) {
    this.headers = new Headers(headers);
    if (body === null || body === undefined) return;
    const [content, type] = extract(body);
    this.content = content;
    if (type && !this.headers.has("content-type")) this.headers.set("content-type", type);
  }

  async bytes(): Promise<Bytes> {
    if (this.bodyUsed) throw new TypeError("the body has already been read");
    this.bodyUsed = this.content !== null;
    return this.content?.bytes() ?? new Uint8Array();
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.bytes()).buffer;
  }

  async blob(): Promise<Blob> {
    return new Blob([await this.bytes()], { type: this.headers.get("content-type") ?? "" });
  }

  async text(): Promise<string> {
    const text = decode(await this.bytes());
    return text.startsWith("\ufeff") ? text.slice(1) : text;
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }

  get [Symbol.toStringTag](): string {
    return this.constructor.name;
  }
}

export class Request extends Message {
  readonly url: string;
  readonly method: string;
  readonly signal: AbortSignal;

  constructor(input: string | URL | Request, init: RequestInit = {}) {
    const base = input instanceof Request ? input : undefined;
    super(init.body ?? base?.content, init.headers ?? base?.headers);
    this.url = base?.url ?? new URL(String(input)).href;
    this.method = (init.method ?? base?.method ?? "GET").toUpperCase();
    this.signal = init.signal ?? base?.signal ?? new AbortSignal();
    if (this.content && ["GET", "HEAD"].includes(this.method)) throw new TypeError(`a ${this.method} request cannot have a body`);
  }

  clone(): Request {
    return new Request(this);
  }
}

/** Stands in for a stream, with the whole body as its one chunk. Clients take a response without it for empty. */
class Chunks {
  #take: (() => Promise<Bytes>) | undefined;

  constructor(take: () => Promise<Bytes>) {
    this.#take = take;
  }

  async read(): Promise<{ done: false; value: Bytes } | { done: true; value: undefined }> {
    const take = this.#take;
    this.#take = undefined;
    const value = await take?.();
    return value?.length ? { done: false, value } : { done: true, value: undefined };
  }

  async cancel(): Promise<void> {
    this.#take = undefined;
  }

  getReader(): this {
    return this;
  }

  releaseLock(): void {}

  async *[Symbol.asyncIterator](): AsyncGenerator<Bytes> {
    const { value } = await this.read();
    if (value) yield value;
  }
}

export class Response extends Message {
  readonly body: Chunks | null = this.content && new Chunks(() => this.bytes());
  readonly status: number;
  /** Empty in a server's response, as over HTTP/2. */
  readonly statusText: string;
  /** The address after any redirects. */
  readonly url: string = "";
  readonly redirected: boolean = false;

  constructor(body?: BodyInit | null, init: { status?: number; statusText?: string; headers?: HeadersInit } = {}) {
    super(body, init.headers);
    this.status = init.status ?? 200;
    this.statusText = init.statusText ?? "";
  }

  get ok(): boolean {
    return this.status >= 200 && this.status < 300;
  }

  clone(): Response {
    return Object.assign(new Response(this.content, this), { url: this.url, redirected: this.redirected });
  }

  static json(value: unknown, init?: ConstructorParameters<typeof Response>[1]): Response {
    return new Response(new Blob([JSON.stringify(value)], { type: "application/json" }), init);
  }
}

interface Reply {
  status: number;
  url: string;
  headers?: Record<string, string[]>;
}

function send({ method, url, headers }: Request, body: Bytes): Response {
  const [address] = url.split("#");
  const lists = Object.fromEntries(headers.entries().map(([name, value]) => [name, [value]]));
  const [reply, content] = request<Reply>("http", { method, url: address, headers: lists }, body);
  const pairs = Object.entries(reply.headers ?? {}).flatMap(([name, values]) => values.map((value) => [name, value]));
  const bodiless = method === "HEAD" || [204, 205, 304].includes(reply.status);
  const response = new Response(bodiless ? null : content, { status: reply.status, headers: pairs });
  return Object.assign(response, { url: reply.url, redirected: reply.url !== address });
}

/** Has Cordon send a request, under the skill's http grant. Cordon follows redirects, and sends one request at a time. */
export async function fetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const failure = new TypeError("fetch failed"); // made here, while the caller is on the stack
  const outgoing = new Request(input, init);
  const body = await outgoing.bytes();
  outgoing.signal.throwIfAborted();
  try {
    const response = send(outgoing, body);
    await setImmediate(); // lets the timers run that came due meanwhile
    outgoing.signal.throwIfAborted();
    return response;
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    throw Object.assign(failure, { message: `fetch failed: ${error.message}`, cause: error });
  }
}

import { console as consoleObject } from "./console";
import * as cordon from "./cordon";
import { now } from "./loop";
import * as buffer from "./node/buffer";
import * as nodeCrypto from "./node/crypto";
import * as events from "./node/events";
import * as fs from "./node/fs";
import * as fsPromises from "./node/fs/promises";
import * as os from "./node/os";
import * as path from "./node/path";
import * as nodeProcess from "./node/process";
import * as timers from "./node/timers";
import * as timerPromises from "./node/timers/promises";
import * as url from "./node/url";
import * as util from "./node/util";
import * as blob from "./web/blob";
import { structuredClone as clone } from "./web/clone";
import * as webEvents from "./web/events";
import * as webFetch from "./web/fetch";
import * as headers from "./web/headers";
import { random, crypto as webCrypto } from "./web/random";
import * as text from "./web/text";

/** Each file in node/ is here, and the generator lists its exports for `import`. */
const namespaces: Record<string, object & { default?: object }> = {
  cordon,
  "node:buffer": buffer,
  "node:crypto": nodeCrypto,
  "node:events": events,
  "node:fs": fs,
  "node:fs/promises": fsPromises,
  "node:os": os,
  "node:path": path,
  "node:process": nodeProcess,
  "node:timers": timers,
  "node:timers/promises": timerPromises,
  "node:url": url,
  "node:util": util,
};
const modules = new Map(Object.entries(namespaces).map(([name, exported]) => [name, exported.default ?? { ...exported }]));

/** Serves bundled CommonJS packages, and the modules that the worker makes for `import`. */
function require(name: string): object {
  const found = modules.get(name) ?? modules.get(`node:${name}`);
  if (found) return found;
  throw Object.assign(new Error(`cannot find the module "${name}": Cordon does not provide it, and it was not bundled`), {
    code: "MODULE_NOT_FOUND",
  });
}

const clock = {
  now,
  get timeOrigin(): number {
    return Date.now() - now();
  },
};

Object.assign(globalThis, timers, blob, webEvents, webFetch, headers, text, {
  require,
  global: globalThis,
  self: globalThis,
  console: consoleObject,
  process: nodeProcess.default,
  performance: clock,
  crypto: webCrypto,
  structuredClone: clone,
  Buffer: buffer.Buffer,
  URL: url.URL,
  URLSearchParams: url.URLSearchParams,
});
Math.random = random;

declare global {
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

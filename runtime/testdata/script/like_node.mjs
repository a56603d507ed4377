// Prints what Node and Cordon must agree on. like_node.txt is Node's output, from an empty folder.
import { EventEmitter } from "node:events";
import fs from "node:fs";
import fsp from "node:fs/promises";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { format, promisify } from "node:util";

/** @param {string} label @param {() => unknown} work */
async function show(label, work) {
  try {
    console.log(label, JSON.stringify(await work()));
  } catch (thrown) {
    const error = /** @type {Error & { code?: string }} */ (thrown);
    console.log(label, "throws", error.name, /^E[A-Z]+$/.test(error.code ?? "") ? error.code : "");
  }
}

const addresses = [
  "HTTP://Example.COM:80/a/./b/../c d?q=é ü'#f g",
  "https://u:p@a@h:0443",
  "http://h:65536",
  "http://",
  "http://a b",
  "//other/x",
  "/root",
  "rel",
  "../../../up",
  "?only",
  "#only",
  "",
  " \thttp://h/\n ",
  "http:\\\\h\\p",
  "http:rel",
  "https:h/p",
  "http://h/%2e%2E/%zz/..",
  "http://0x7f.1/",
  "http://256.1.1.1/",
  "http://[0:0:1:0:0:0:0:1]:8/",
  "http://[::ffff:1.2.3.4]",
  "http://[1::2::3]",
  "http://[::]",
  "http://bücher.example/",
  "http://日本語.jp",
  "mailto:a@b?x y",
  "data:text/plain,a b",
  "git+ssh://git@Host:22/a/../b",
  "foo://",
  "foo:/a//b",
  "file:///a/../b",
  "file://localhost/x",
];
for (const address of addresses) {
  await show(`URL ${JSON.stringify(address)}`, () => {
    const u = new URL(address, "http://base/dir/file?q#f");
    return [u.href, u.origin, u.username, u.password, u.host, u.pathname, u.search, u.hash];
  });
}
await show("no base", () => new URL("/x"));
await show("setters", () => {
  const u = new URL("http://h:443/p?a=1");
  u.searchParams.append("b c", "&=+é~*");
  return Object.assign(u, { protocol: "https", hostname: "H2", username: "a:b", pathname: "x y/../z?", hash: "h" });
});
await show("params", () => {
  const p = new URLSearchParams("?b=2&a=1+1&b=%C3%A9%ff&&c&d==");
  const before = [...p];
  p.set("b", "x");
  p.delete("c");
  p.sort();
  return [before, String(p), p.size, p.get("none"), String(new URLSearchParams({ n: "1" }))];
});

for (const p of ["", ".", "..", "/", "a", "a/", "/a", "a//b/../c/", "/../a", "../../a", ".rc", "a/.rc.json", "a.tar.gz", "a.", "a/.."]) {
  await show(`path ${JSON.stringify(p)}`, () => [
    path.normalize(p),
    path.dirname(p),
    path.basename(p, ".gz"),
    path.extname(p),
    path.join("x", p, "y"),
    path.resolve("/w", p),
    path.relative("/w/a", path.resolve("/w", p)),
  ]);
}

await show("encode", () => [...new TextEncoder().encode("aé€😀\ud800\0")]);
await show("encodeInto", () => new TextEncoder().encodeInto("a€€", new Uint8Array(6)));
await show("decode", () => new TextDecoder().decode(Uint8Array.of(0xef, 0xbb, 0xbf, 0x61, 0, 0xe2, 0x82, 0xff, 0xed, 0xa0, 0x80)));
await show("fatal", () => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(0xff)));
await show("stream", () => {
  const decoder = new TextDecoder();
  return [...new TextEncoder().encode("é😀")].map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true }));
});
await show("Buffer", () => {
  const b = Buffer.from("hé?>>");
  b.slice(0, 1).fill(72);
  const texts = /** @type {const} */ (["hex", "base64", "base64url", "latin1"]).map((name) => [
    b.toString(name),
    Buffer.from(b.toString(name), name).equals(b),
  ]);
  return [texts, b.readUInt16BE(1), b.indexOf("?"), Buffer.concat([b, b], 8), Buffer.byteLength("é"), Buffer.from("ab", "utf16le")];
});
await show("Response", async () => {
  const response = Response.json(
    { a: 1 },
    {
      status: 404,
      headers: [
        ["X-A", "1"],
        ["x-a", " 2 "],
      ],
    },
  );
  return [response.ok, [...response.headers], await response.clone().text(), await response.json(), response.bodyUsed];
});
await show("bad header", () => new Headers({ a: "b\r\nc: d" }));
await show("GET with a body", () => new Request("http://h/", { body: "x" }));
await show("clone", () => {
  const original = { map: new Map([[1, [2]]]), at: new Date(0), self: {} };
  original.self = original;
  const copy = structuredClone(original);
  return [copy.self === copy, copy.map.get(1) !== original.map.get(1), [...copy.map], copy.at];
});
await show("format", () =>
  format("%s=%d %j%%", "a", "1", { b: 2 }, [1, "x"], new Map([["k", new Set([1n])]]), { a: { b: { c: { d: 1 } } } }, Buffer.from("a")),
);
await show("events", () => {
  const emitter = new EventEmitter();
  /** @type {string[]} */
  const heard = [];
  emitter.on("e", (/** @type {string} */ x) => heard.push(x)).once("e", () => heard.push("once"));
  return [emitter.emit("e", "1"), emitter.emit("e", "2"), emitter.emit("other"), heard];
});

await show("timers", async () => {
  /** @type {string[]} */
  const order = [];
  await new Promise((done) => {
    setTimeout(() => order.push("first"), 2);
    setTimeout(() => order.push("second"), 2);
    clearTimeout(setTimeout(() => order.push("cleared"), 1));
    queueMicrotask(() => order.push("job"));
    let ticks = 0;
    const interval = setInterval(() => ++ticks === 3 && done(clearInterval(interval)), 3);
  });
  return order;
});
await show("abort", () => pause(60_000, 0, { signal: AbortSignal.timeout(1) }).catch(() => "aborted"));

fs.mkdirSync("a/b", { recursive: true });
fs.writeFileSync("a/b/f.txt", "one\n");
await fsp.appendFile("a/b/f.txt", Buffer.from("twö\n"));
await fsp.rename("a/b/f.txt", "a/g.txt");
fs.copyFileSync("a/g.txt", "a/b/h.txt");
await show("read", async () => [
  fs.readFileSync("a/g.txt", "utf8"),
  await fsp.readFile("./a/b/h.txt"),
  await promisify(fs.readFile)("a/g.txt", "hex"),
]);
await show("stat", () => [
  fs.statSync("a/g.txt").size,
  fs.statSync("a").isDirectory(),
  fs.existsSync("none"),
  fs.statSync("none", { throwIfNoEntry: false }),
]);
await show("list", () => [
  fs.readdirSync("a", { recursive: true }).sort(),
  fs.readdirSync("a", { withFileTypes: true }).map((e) => [e.name, e.isFile()]),
]);
await show("descriptor", () => {
  const [fd, into] = [fs.openSync("a/g.txt", "r+"), Buffer.alloc(3)];
  return [fs.writeSync(fd, "X", 1), fs.readSync(fd, into, 0, 3, 0), String(into), fs.closeSync(fd)];
});
await show("large", () => {
  fs.writeFileSync("large", "é".repeat(400_000));
  return fs.readFileSync("large", "utf8") === "é".repeat(400_000);
});
await show("many", () => {
  for (let i = 0; i < 200; i++) fs.writeFileSync(`a/b/${String(i).padStart(150, "n")}`, "");
  return new Set(fs.readdirSync("a/b")).size;
});
await show("missing", () => fsp.readFile("none"));
await show("exclusive", () => fs.writeFileSync("a/g.txt", "", { flag: "wx" }));
await show("read a folder", () => fs.readFileSync("a"));
await show("list a file", () => fs.readdirSync("a/g.txt"));
await show("not empty", () => fs.rmdirSync("a"));
await show("remove", () => [
  fs.rmSync("a", { recursive: true }),
  fs.rmSync("a", { force: true }),
  fs.unlinkSync("large"),
  fs.readdirSync("."),
]);

// Values as text, much as Node's console shows them.

export const custom: unique symbol = Symbol.for("nodejs.util.inspect.custom");

const mostItems = 100;
const lineWidth = 72;

export function inspect(value: unknown, options: { depth?: number | null } = {}): string {
  return show(value, options.depth === null ? Infinity : (options.depth ?? 2), []);
}

function quote(text: string): string {
  const escaped = JSON.stringify(text);
  return text.includes("'") ? escaped : `'${escaped.slice(1, -1).replaceAll('\\"', '"')}'`;
}

function show(value: unknown, depth: number, parents: object[]): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return value.name ? `[Function: ${value.name}]` : "[Function (anonymous)]";
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (parents.includes(value)) return "[Circular]";
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
  if (value instanceof RegExp) return String(value);
  if (custom in value && typeof value[custom] === "function") {
    const standIn: unknown = value[custom](depth, {}, inspect);
    if (standIn !== value) return typeof standIn === "string" ? standIn : show(standIn, depth, parents);
  }
  const kind: string = Object.getPrototypeOf(value)?.constructor?.name || "Object";
  if (depth < 0) return `[${kind}]`;
  return showObject(value, kind, (inner) => show(inner, depth - 1, [...parents, value]));
}

function showObject(value: object, kind: string, inner: (value: unknown) => string): string {
  const items = <Item>(all: Iterable<Item>, size: number, showItem: (item: Item) => string): string[] => {
    const shown = Iterator.from(all).take(mostItems).map(showItem).toArray();
    return size > mostItems ? [...shown, `... ${size - mostItems} more items`] : shown;
  };
  if (Array.isArray(value)) return group("[", items(value, value.length, inner), "]");
  if (ArrayBuffer.isView(value) && !(value instanceof DataView)) {
    const numbers = value as Uint8Array;
    return group(`${kind}(${numbers.length}) [`, items(numbers, numbers.length, inner), "]");
  }
  if (value instanceof Set) return group(`${kind}(${value.size}) {`, items(value, value.size, inner), "}");
  if (value instanceof Map) {
    const pairs = items(value, value.size, ([key, item]) => `${inner(key)} => ${inner(item)}`);
    return group(`${kind}(${value.size}) {`, pairs, "}");
  }
  const field = (key: string): string => {
    const { get, value: content } = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
    return `${/^[A-Za-z_$][\w$]*$/.test(key) ? key : quote(key)}: ${get ? "[Getter]" : inner(content)}`;
  };
  if (!(value instanceof Error)) return group(kind === "Object" ? "{" : `${kind} {`, Object.keys(value).map(field), "}");

  const fields = Object.keys(value).filter((key) => !["name", "message", "stack", "cause"].includes(key));
  const details = [...fields.map(field), ...("cause" in value ? [`[cause]: ${inner(value.cause)}`] : [])];
  const frames = String(value.stack ?? "").match(/\n {4}at .*/g) ?? [];
  const head = Error.prototype.toString.call(value) + frames.join("");
  return details.length > 0 ? group(`${head} {`, details, "}") : head;
}

function group(open: string, items: string[], close: string): string {
  if (items.length === 0) return open + close;
  const line = `${open} ${items.join(", ")} ${close}`;
  if (line.length <= lineWidth && !line.includes("\n")) return line;
  return `${open}\n${items.map((item) => `  ${item.replaceAll("\n", "\n  ")}`).join(",\n")}\n${close}`;
}

const plain = (value: unknown): string => (typeof value === "string" ? value : inspect(value));

const verbs: Record<string, (value: unknown) => string> = {
  s: plain,
  d: (value) => plain(typeof value === "bigint" ? value : Number(value)),
  i: (value) => plain(typeof value === "bigint" ? value : Number.parseInt(String(value), 10)),
  f: (value) => plain(Number.parseFloat(String(value))),
  j: (value) => JSON.stringify(value),
  o: (value) => inspect(value, { depth: 4 }),
  O: (value) => inspect(value),
  c: () => "",
};

/** Joins values with spaces. A first string may hold %s, %d, %i, %f, %j and %o. */
export function format(...values: unknown[]): string {
  const [first, ...rest] = values;
  if (typeof first !== "string" || rest.length === 0) return values.map(plain).join(" ");
  const filled = first.replace(/%([sdifjoOc%])/g, (whole, verb: string) => {
    if (verb === "%") return "%";
    return rest.length > 0 ? verbs[verb](rest.shift()) : whole;
  });
  return [filled, ...rest.map(plain)].join(" ");
}

// The host of a URL, in the form that the URL Standard gives it. null stands for an invalid one.
import { percentDecode, percentEncode } from "./percent";

export function parseHost(text: string, special: boolean): string | null {
  if (text.startsWith("[")) return text.endsWith("]") ? parseIPv6(text.slice(1, -1)) : null;
  if (!special) return /[\0 #/:<>?@[\\\]^|]/.test(text) ? null : percentEncode(text, "");
  const labels = percentDecode(text).normalize("NFKC").toLowerCase().split(/[.。]/);
  const domain = labels.map((label) => (/^[\0-\x7f]*$/.test(label) ? label : `xn--${punycode(label)}`)).join(".");
  if (domain === "" || /[\0- #%/:<>?@[\\\]^|\x7f]/.test(domain) || labels.join().includes("\ufffd")) return null;
  return /(^|\.)(\d+|0x[0-9a-f]*)\.?$/.test(domain) ? parseIPv4(domain) : domain;
}

function ipv4Number(part: string): number {
  if (/^0x[0-9a-f]*$/.test(part)) return Number.parseInt(part.slice(2) || "0", 16);
  if (/^0[0-7]*$/.test(part)) return Number.parseInt(part, 8);
  return /^[1-9]\d*$/.test(part) ? Number(part) : Number.NaN;
}

function parseIPv4(text: string): string | null {
  const leading = text.replace(/\.$/, "").split(".").map(ipv4Number);
  const last = leading.pop() as number; // fills all the bytes that are left
  if (leading.length > 3 || !leading.every((n) => n < 256) || !(last < 256 ** (4 - leading.length))) return null;
  const address = leading.reduce((sum, n, i) => sum + n * 256 ** (3 - i), last);
  return [24, 16, 8, 0].map((shift) => (address >>> shift) & 255).join(".");
}

function parseIPv6(text: string): string | null {
  const onlyGroups = text.replace(/(?<=:)\d+(\.\d+){3}$/, (dotted) =>
    parseIPv4(dotted) === dotted ? Uint8Array.from(dotted.split("."), Number).toHex().replace(/..../, "$&:") : "invalid",
  );
  const [before, after, ...more] = onlyGroups.split("::").map((half) => (half ? half.split(":") : []));
  const missing = 8 - before.length - (after?.length ?? 0);
  if (more.length > 0 || (after ? missing < 1 : missing !== 0)) return null;
  const groups: string[] = [...before, ...Array(missing).fill("0"), ...(after ?? [])];
  if (!groups.every((group) => /^[0-9a-f]{1,4}$/i.test(group))) return null;
  const full = groups.map((group) => Number.parseInt(group, 16).toString(16)).join(":");
  const [zeros] = (full.match(/\b0(:0)+\b/g) ?? []).toSorted((a, b) => b.length - a.length);
  return `[${zeros ? full.replace(new RegExp(`(^|:)${zeros}(:|$)`), "::") : full}]`;
}

/** RFC 3492. */
function punycode(label: string): string {
  const points = Array.from(label, (character) => character.codePointAt(0) as number);
  const basic = String.fromCodePoint(...points.filter((point) => point < 128));
  let [output, placed, previous, delta, bias] = [basic ? `${basic}-` : "", basic.length, 128, 0, 72];
  for (const next of [...new Set(points)].filter((point) => point >= 128).sort((a, b) => a - b)) {
    delta += (next - previous) * (placed + 1);
    for (const point of points) {
      if (point < next) delta++;
      if (point !== next) continue;
      output += punycodeNumber(delta, bias);
      bias = adaptBias(Math.floor(delta / (placed === basic.length ? 700 : 2)), placed + 1);
      delta = 0;
      placed++;
    }
    delta++;
    previous = next + 1;
  }
  return output;
}

function punycodeNumber(value: number, bias: number): string {
  const digits = "abcdefghijklmnopqrstuvwxyz0123456789";
  let text = "";
  for (let [rest, k] = [value, 36]; ; k += 36) {
    const threshold = Math.min(Math.max(k - bias, 1), 26);
    if (rest < threshold) return text + digits[rest];
    text += digits[threshold + ((rest - threshold) % (36 - threshold))];
    rest = Math.floor((rest - threshold) / (36 - threshold));
  }
}

function adaptBias(damped: number, count: number): number {
  let [delta, bias] = [damped + Math.floor(damped / count), 0];
  for (; delta > 455; bias += 36) delta = Math.floor(delta / 35);
  return bias + Math.floor((36 * delta) / (delta + 38));
}

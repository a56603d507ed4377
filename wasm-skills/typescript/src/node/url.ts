import { percentDecode, percentEncode } from "../web/percent";
import { URL } from "../web/url";
import { resolve } from "./path";

export { URLSearchParams } from "../web/search-params";
export { URL };

export function fileURLToPath(address: string | URL): string {
  const { protocol, pathname } = new URL(address);
  if (protocol !== "file:") throw new TypeError("the URL must begin with file:");
  return percentDecode(pathname);
}

export function pathToFileURL(path: string): URL {
  return new URL(`file://${percentEncode(resolve(path), "%?#\\")}`);
}

import { host } from "./host";

interface CallSite {
  getFileName(): string | null;
  getFunctionName(): string | null;
  getLineNumber(): number;
  getColumnNumber(): number;
}

/** Writes a stack as Node does, with the author's files and lines, and without the runtime's own frames. */
export function prepareStackTrace(error: Error, sites: CallSite[]): string {
  let stack = Error.prototype.toString.call(error);
  for (const site of sites) {
    if (site.getFileName() !== host.script) continue;
    const place = host.locate(site.getLineNumber(), site.getColumnNumber());
    const name = site.getFunctionName();
    stack += name ? `\n    at ${name} (${place})` : `\n    at ${place}`;
  }
  return stack;
}

// The probe of kits.txtar.
import { readFileSync, writeFileSync } from "node:fs";
import { exec, isDenied, search, UsageError, walk } from "cordon";

interface Params {
  action: string;
  target: string;
  words?: string[];
  number: number;
  loud: boolean;
}

let calls = 0;

function printUnlessDenied(text: () => string): void {
  try {
    process.stdout.write(text());
  } catch (error) {
    if (!isDenied(error)) throw error;
    console.log("refused");
  }
}

export default async function probe({ action, target, words = [], number, loud }: Params): Promise<void> {
  if (action === "params") {
    console.log([target, words.join(","), number, loud].join("|"));
  } else if (action === "count") {
    console.log(++calls);
  } else if (action === "stdin") {
    process.stdout.write(readFileSync(0, "utf8"));
  } else if (action === "env") {
    console.log(process.env[target] ?? "");
  } else if (action === "read") {
    printUnlessDenied(() => readFileSync(target, "utf8"));
  } else if (action === "write") {
    writeFileSync(target, "new");
    if (loud) throw new Error("gave up");
  } else if (action === "post") {
    const response = await fetch(target, { method: "POST", headers: { Accept: "text/plain" }, body: "body" });
    process.stdout.write(`${response.status} ${response.headers.get("content-type")} ${await response.text()}`);
  } else if (action === "walk") {
    const { entries, more } = walk({ path: target, globs: words, limit: number });
    for (const entry of entries) console.log(`${entry.path} ${entry.size}`);
    console.log(`more: ${more}`);
  } else if (action === "search") {
    const { lines } = search({ pattern: target, ignoreCase: true, context: 1 });
    for (const { path, line, match, text } of lines) console.log([path, line, match, text].join(":"));
  } else if (action === "exec") {
    printUnlessDenied(() => {
      const { exit, output } = exec(words, { stdin: target });
      return `${exit} ${output}\n`;
    });
  } else {
    throw new UsageError("no such action");
  }
}

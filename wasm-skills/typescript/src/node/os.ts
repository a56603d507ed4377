export const EOL = "\n";

export function platform(): string {
  return "wasi";
}

/** Scratch space, which is empty at the start of each call. */
export function tmpdir(): string {
  return "/.cordon/tmp";
}

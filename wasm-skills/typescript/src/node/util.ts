export { format, inspect } from "../inspect";
export { TextDecoder, TextEncoder } from "../web/text";

export function promisify<Args extends unknown[], Result>(
  original: (...args: [...Args, (error: Error | null, result: Result) => void]) => void,
): (...args: Args) => Promise<Result> {
  return function (this: unknown, ...args) {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (error: Error | null, result: Result) => (error ? reject(error) : resolve(result)));
    });
  };
}

export function inherits(child: { prototype: object }, parent: { prototype: object }): void {
  Object.assign(child, { super_: parent });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

/** Warns of nothing: a package's warnings are not for a skill's user. */
export function deprecate<Original>(original: Original, _message?: string): Original {
  return original;
}

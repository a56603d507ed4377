import type { AbortSignal } from "../../web/events";
import * as timers from "../timers";

export function setTimeout<Value = void>(delay?: number, value?: Value, options: { signal?: AbortSignal } = {}): Promise<Value> {
  return new Promise((resolve, reject) => {
    const { signal } = options;
    signal?.throwIfAborted();
    const timer = timers.setTimeout(resolve, delay, value as Value);
    signal?.addEventListener("abort", () => {
      timer.close();
      reject(signal.reason);
    });
  });
}

export function setImmediate<Value = void>(value?: Value): Promise<Value> {
  return new Promise((resolve) => timers.setImmediate(resolve, value as Value));
}

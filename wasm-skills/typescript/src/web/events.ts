import { Timeout } from "../loop";

export class Event {
  readonly type: string;
  target: EventTarget | null = null;
  defaultPrevented = false;

  constructor(type: string) {
    this.type = type;
  }

  preventDefault(): void {
    this.defaultPrevented = true;
  }
}

type Listener = ((event: Event) => void) | { handleEvent(event: Event): void };

export class EventTarget {
  /** By type, each listener with whether it runs only once. */
  readonly #listeners = new Map<string, Map<Listener, boolean>>();

  addEventListener(type: string, listener: Listener, options: boolean | { once?: boolean; signal?: AbortSignal } = {}): void {
    const { once = false, signal = undefined } = typeof options === "object" ? options : {};
    if (signal?.aborted) return;
    this.#listeners.set(type, (this.#listeners.get(type) ?? new Map()).set(listener, once));
    signal?.addEventListener("abort", () => this.removeEventListener(type, listener));
  }

  removeEventListener(type: string, listener: Listener): void {
    this.#listeners.get(type)?.delete(listener);
  }

  dispatchEvent(event: Event): boolean {
    event.target = this;
    for (const [listener, once] of [...(this.#listeners.get(event.type) ?? [])]) {
      if (once) this.removeEventListener(event.type, listener);
      if (typeof listener === "function") listener.call(this, event);
      else listener.handleEvent(event);
    }
    return !event.defaultPrevented;
  }
}

const reasons = new WeakMap<AbortSignal, unknown>();

function abort(signal: AbortSignal, reason: unknown = new DOMException("This operation was aborted", "AbortError")): AbortSignal {
  if (signal.aborted) return signal;
  reasons.set(signal, reason);
  const event = new Event("abort");
  signal.dispatchEvent(event);
  signal.onabort?.(event);
  return signal;
}

export class AbortSignal extends EventTarget {
  onabort: ((event: Event) => void) | null = null;

  get aborted(): boolean {
    return reasons.has(this);
  }

  get reason(): unknown {
    return reasons.get(this);
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  static abort(reason?: unknown): AbortSignal {
    return abort(new AbortSignal(), reason);
  }

  static timeout(delay: number): AbortSignal {
    const signal = new AbortSignal();
    new Timeout(() => abort(signal, new DOMException("The operation timed out", "TimeoutError")), delay).unref();
    return signal;
  }

  static any(signals: Iterable<AbortSignal>): AbortSignal {
    const any = new AbortSignal();
    for (const signal of signals) {
      if (signal.aborted) return abort(any, signal.reason);
      signal.addEventListener("abort", () => abort(any, signal.reason));
    }
    return any;
  }
}

export class AbortController {
  readonly signal: AbortSignal = new AbortSignal();

  abort(reason?: unknown): void {
    abort(this.signal, reason);
  }
}

type Name = string | symbol;
type Listener = (...args: never[]) => unknown;
type Entry = { listener: Listener; once: boolean };

/** Kept outside the emitters, as old packages inherit the methods without constructing one. */
const entries = new WeakMap<object, Map<Name, Entry[]>>();

function entriesOf(emitter: object): Map<Name, Entry[]> {
  if (!entries.has(emitter)) entries.set(emitter, new Map());
  return entries.get(emitter) as Map<Name, Entry[]>;
}

function update<Owner extends object>(emitter: Owner, name: Name, change: (list: Entry[]) => Entry[]): Owner {
  const all = entriesOf(emitter);
  all.set(name, change(all.get(name) ?? []));
  return emitter;
}

class Emitter {
  on(name: Name, listener: Listener): this {
    return update(this, name, (list) => [...list, { listener, once: false }]);
  }

  once(name: Name, listener: Listener): this {
    return update(this, name, (list) => [...list, { listener, once: true }]);
  }

  prependListener(name: Name, listener: Listener): this {
    return update(this, name, (list) => [{ listener, once: false }, ...list]);
  }

  addListener(name: Name, listener: Listener): this {
    return this.on(name, listener);
  }

  removeListener(name: Name, listener: Listener): this {
    return update(this, name, (list) => {
      const last = list.findLast((entry) => entry.listener === listener);
      return list.filter((entry) => entry !== last);
    });
  }

  off(name: Name, listener: Listener): this {
    return this.removeListener(name, listener);
  }

  removeAllListeners(name?: Name): this {
    if (name === undefined) entriesOf(this).clear();
    else entriesOf(this).delete(name);
    return this;
  }

  listeners(name: Name): Listener[] {
    return (entriesOf(this).get(name) ?? []).map((entry) => entry.listener);
  }

  listenerCount(name: Name): number {
    return this.listeners(name).length;
  }

  /** No number of listeners draws a warning here. */
  setMaxListeners(_most: number): this {
    return this;
  }

  emit(name: Name, ...args: unknown[]): boolean {
    const listeners = Emitter.prototype.listeners.call(this, name);
    if (name === "error" && listeners.length === 0) throw args[0];
    update(this, name, (list) => list.filter((entry) => !entry.once));
    for (const listener of listeners) listener.apply(this, args as never[]);
    return listeners.length > 0;
  }
}

export function once(emitter: Emitter, name: Name): Promise<unknown[]> {
  return new Promise((resolve, reject) => {
    emitter.once(name, (...args: unknown[]) => resolve(args));
    if (name !== "error") emitter.once("error", reject);
  });
}

// Old packages write EventEmitter.call(this), which a class refuses.
export const EventEmitter: typeof Emitter = new Proxy(Emitter, { apply: () => undefined });
export type EventEmitter = Emitter;

Object.assign(Emitter, { EventEmitter, once });
export default EventEmitter;

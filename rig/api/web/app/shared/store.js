// A value that lives outside the screens, which follow it.

import { useLayoutEffect, useState } from "../../vendor/preact-htm.js";

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export function createStore(initial) {
  let value = initial;
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      if (same(next, value)) return;
      value = next;
      for (const listener of [...listeners]) listener(value);
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

// It outlives a reload, and all tabs share it. Where the browser will not store it, it lasts as long as the page.
export function keptStore(name, initial) {
  const key = `rig.${name}`;
  const kept = () => {
    try {
      return JSON.parse(localStorage.getItem(key)) ?? initial;
    } catch {
      return initial;
    }
  };
  const store = createStore(kept());
  store.subscribe((value) => {
    try {
      localStorage.setItem(key, JSON.stringify(value));
    } catch (error) {
      console.warn(error);
    }
  });
  addEventListener("storage", (event) => event.key === key && store.set(kept()));
  return store;
}

export function useStore(store) {
  const [, show] = useState(store.get());
  useLayoutEffect(() => store.subscribe(show), [store]);
  return store.get();
}

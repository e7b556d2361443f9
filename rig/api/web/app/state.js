// What every screen shares: the rig's state, messages, and what this tablet remembers.

import { createContext, useContext, useEffect, useState } from "../vendor/preact-htm.js";

export const Rig = createContext();
export const useRig = () => useContext(Rig);

export function useRemembered(key, initial) {
  const [value, setValue] = useState(() => JSON.parse(localStorage.getItem(key)) ?? initial);
  const remember = (next) => {
    localStorage.setItem(key, JSON.stringify(next));
    setValue(next);
  };
  return [value, remember];
}

// The answer of `load`, fetched again when `needs` change. An answer that comes too late is dropped.
export function useLoaded(load, needs) {
  const { fail } = useRig();
  const [value, setValue] = useState(null);
  useEffect(() => {
    let wanted = true;
    Promise.resolve(load()).then(
      (answer) => wanted && setValue(answer),
      (error) => wanted && fail(error),
    );
    return () => {
      wanted = false;
    };
  }, needs);
  return [value, setValue];
}

// Which screen is shown, and with what filters. All of it is in the address, so Back and a reload keep it.

import { withQuery } from "./http.js";
import { createStore, useStore } from "./store.js";

function parse(hash) {
  const [, path, search] = hash.match(/^#?([^?]*)\??(.*)$/);
  return { hash, path: path || "/", query: Object.fromEntries(new URLSearchParams(search)) };
}

export const route = createStore(parse(location.hash));
export const useRoute = () => useStore(route);
export const link = (path, query) => `#${withQuery(path, query)}`;
addEventListener("hashchange", () => route.set(parse(location.hash)));

export function goTo(path, query) {
  location.hash = link(path, query);
}

// It adds no step for Back to go through.
export function replaceRoute(path, query) {
  route.set(parse(link(path, query)));
  history.replaceState(null, "", link(path, query));
}

// For the pattern "/scans/:id" and the path "/scans/7-ab" it gives { id: "7-ab" }. Null if they do not match.
export function match(pattern, path) {
  const found = path.match(`^${pattern.replace(/:(\w+)/g, "(?<$1>[\\w-]+)")}/?$`);
  return found && { ...found.groups };
}

// Trading the token in a pairing link for a cookie, and what a tablet sees without one.

import { html, useEffect, useState } from "../vendor/preact-htm.js";
import { request } from "./shared/http.js";
import { useLoaded } from "./shared/loading.js";
import { say } from "./shared/messages.js";
import { Notice } from "./shared/parts.js";
import { replaceRoute } from "./shared/route.js";
import { insist } from "./shared/state.js";

const HEALTH_EVERY_MS = 5000;
const linkedToken = () => new URLSearchParams(location.hash.slice(1)).get("token");

// With no token in the address, it renews the cookie.
export async function pair() {
  const token = linkedToken();
  if (token) replaceRoute("/"); // Out of the address bar, and out of the history.
  addEventListener("hashchange", () => linkedToken() && location.reload());
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  await insist((silenceMs) => request("POST", "/session", { headers, silenceMs })).catch(
    () => token && say("That pairing link no longer works. This tablet is paired as it was before."),
  );
}

export function Unpaired() {
  const [looks, setLooks] = useState(0);
  const { value: health } = useLoaded("/health", { version: looks });
  useEffect(() => {
    const timer = setTimeout(() => setLooks(looks + 1), HEALTH_EVERY_MS);
    return () => clearTimeout(timer);
  }, [health]);
  return html`<${Notice} heading="Pair this tablet">
    <p>Point the tablet's camera at the QR code on the rig's label, or ask the rig's owner for a link.</p>
    ${health?.problems.map((problem) => html`<p class="problem" role="status">${problem}</p>`)}
  <//>`;
}

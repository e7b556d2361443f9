// Setting the simulated rig down somewhere else, as a person would carry a real one.

import { html, useState } from "../../vendor/preact-htm.js";
import { send, useAction } from "../shared/actions.js";
import { useLoaded } from "../shared/loading.js";
import { useRig } from "../shared/state.js";

export function Moves() {
  const { last_scan, revision } = useRig();
  const [made, setMade] = useState(null);
  const [busy, run] = useAction();
  // A move is no part of the rig's revision.
  const { value: moves } = useLoaded("/moves", { version: JSON.stringify([revision, made]) });
  if (!moves?.length) return null;
  const make = async ({ name, title }) => {
    await send("POST", `/moves/${name}`);
    setMade({ title, after: last_scan, turn: (made?.turn ?? 0) + 1 });
  };
  return html`<section class="card">
    <h2>Move the simulated rig</h2>
    ${moves.map((move) => html`<button key=${move.name} disabled=${busy || !move.available} onClick=${() => run(() => make(move))}>${move.title}</button>`)}
    ${made && made.after === last_scan && html`<p role="status">The rig is set down. Press Capture.</p>`}
  </section>`;
}

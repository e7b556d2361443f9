// Our cards and the checkerboard, to print. The paper goes with the tablet's unit.

import { html } from "../../vendor/preact-htm.js";
import { save } from "./exports.js";
import { ActionButton } from "./fields.js";
import { useUnits } from "./units.js";

const TARGETS = { "crack-card": "Crack card", "pocket-cards": "Pocket cards", checkerboard: "Checkerboard" };

export function Targets({ only = Object.keys(TARGETS) }) {
  const paper = useUnits() === "in" ? "letter" : "a4";
  return html`<div class="row" role="group" aria-label="To print">
    ${only.map(
      (name) =>
        html`<${ActionButton} busyLabel="Preparing…" work=${() => save(`/targets/${name}-${paper}.pdf`)}>${TARGETS[name]} to print<//>`,
    )}
  </div>`;
}

export const Cards = () => html`<${Targets} only=${["crack-card", "pocket-cards"]} />`;

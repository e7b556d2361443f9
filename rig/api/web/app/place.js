// Where a scan is, and how its element is graded.

import { html, useState } from "../vendor/preact-htm.js";
import { call } from "./api.js";
import { Choice } from "./parts.js";
import { useLoaded, useRig } from "./state.js";

export const NOWHERE = {
  place: { structure: null, element: null, spot: null },
  grading: { standard: "aashto", element: null, exposure: null },
};
const PARTS = { structure: "Structure", element: "Element", spot: "Spot" };

export function Place({ value: { place, grading }, onChange, startsAfresh, children }) {
  const { standards, revision } = useRig();
  const [typed, setTyped] = useState({}); // So that an event from the rig does not wipe a half-typed name.
  const [recent] = useLoaded(() => call("GET", "/scans", { query: { limit: 200 } }), [revision]);
  const earlier = recent?.items ?? [];
  const table = standards[grading.standard];
  // A table that ignores exposure still waits for one, so that the element is fully described.
  const exposures = table?.exposures.length ? table.exposures : (standards.en1992?.exposures ?? []);
  const choices = (names) => ({ "": "Not known", ...Object.fromEntries(names.map((name) => [name, name])) });

  // Type and exposure belong to the element: a known one brings its own, and a new one starts without.
  const move = (part, name) => {
    const next = { ...place, [part]: name.trim() || null };
    const same = earlier.find(
      (scan) => scan.place.element && scan.place.element === next.element && scan.place.structure === next.structure,
    );
    const leaves = part !== "spot" && place[part] && place[part] !== next[part];
    // Only a grading that is known, or that was left behind, is passed on: an empty one would wipe the element's.
    const brought =
      part === "spot"
        ? null
        : (same?.grading ?? (leaves && startsAfresh ? { ...NOWHERE.grading, standard: grading.standard } : null));
    setTyped({});
    onChange(brought ? { place: next, grading: brought } : { place: next });
  };
  const grade = (changes) => onChange({ grading: { ...grading, ...changes } });

  return html`<details class="card">
    <summary>Place: ${Object.values(place).filter(Boolean).join(" · ") || "not set"}</summary>
    <div class="column">
      ${Object.entries(PARTS).map(
        ([part, name]) => html`<label>${name}
            <input list="known-${part}" maxlength="200" value=${typed[part] ?? place[part] ?? ""}
              onInput=${(event) => setTyped({ [part]: event.target.value })} onChange=${(event) => move(part, event.target.value)} />
          </label>
          <datalist id="known-${part}">
            ${[...new Set(earlier.map((scan) => scan.place[part]).filter(Boolean))].map((known) => html`<option value=${known} />`)}
          </datalist>`,
      )}
      <${Choice} label="Standard" value=${grading.standard}
        options=${Object.fromEntries(Object.entries(standards).map(([key, each]) => [key, each.name]))}
        onChange=${(standard) => grade({ standard, element: null, exposure: null })} />
      <div class="row">
        <${Choice} label="Type" value=${grading.element} options=${choices(table?.elements ?? [])} onChange=${(element) => grade({ element })} />
        <${Choice} label="Exposure" value=${grading.exposure} options=${choices(exposures)} onChange=${(exposure) => grade({ exposure })} />
      </div>
      ${children}
    </div>
  </details>`;
}

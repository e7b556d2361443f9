// A scan's entries: their figures, how they have changed, and a person's word on each.

import { html, useState } from "../vendor/preact-htm.js";
import { Choice, Figures, Plot } from "./parts.js";
import { useRemembered, useRig } from "./state.js";
import { depth, gradeName, size, widest, width, within } from "./words.js";

const KINDS = ["crack", "spall", "exposed rebar", "rust", "efflorescence", "hollow sound"];
const KIND_NAMES = Object.fromEntries(KINDS.map((kind) => [kind, kind[0].toUpperCase() + kind.slice(1)]));
const REVIEWS = { confirm: "confirmed", reject: "rejected", add: "added" };
const MM_PER_INCH = 25.4;

const name = ({ kind, members }) => (kind === "speck" && members.length > 1 ? `${members.length} specks` : kind);

function headline(entry, changes, units) {
  const measure = widest(entry, units) ?? width(entry, units) ?? depth(entry, units)?.concat(" deep");
  const state = entry.standing === "open" ? "open" : REVIEWS[entry.review];
  const growth = new Set(changes.map((change) => change.state).filter((state) => ["new", "grown"].includes(state)));
  return [measure, gradeName(entry.grade), state, ...growth].filter(Boolean).join(" · ");
}

export function Defects({ scan, entries, selected, select, comparison, review }) {
  const { units } = useRig();
  if (!entries.length) return null;
  return html`<ul class="list" aria-label="Defects">
    ${entries.map((entry) => {
      const changes = comparison?.changes?.filter(({ crack }) => entry.members.includes(scan.cracks[crack]?.id)) ?? [];
      const open = entry.members.includes(selected);
      return html`<li key=${entry.id} class="list">
        <button class="defect" aria-pressed=${open} onClick=${() => select(open ? null : entry.id)}>
          <span>${entry.id} ${name(entry)}</span><span>${headline(entry, changes, units)}</span>
        </button>
        ${
          open &&
          html`<div class="card">
            <${Detail} scan=${scan} entry=${entry} piece=${selected} comparison=${comparison} />
            <${Decide} key=${selected} scan=${scan} entry=${entry} piece=${selected} review=${review} />
          </div>`
        }
      </li>`;
    })}
  </ul>`;
}

// The figures are the whole entry's. The plots are of the piece that was tapped.
function Detail({ scan, entry, piece, comparison }) {
  const { units } = useRig();
  const index = scan.cracks.findIndex(({ id }) => id === piece);
  const change = comparison?.changes?.find(({ crack }) => crack === index);
  const figures = {
    Length: size(entry.length_mm, units, 0),
    Pieces: entry.members.length > 1 ? entry.members.length : null,
    Widest: widest(entry, units),
    "Median width": entry.width_uncertainty_mm == null || entry.width_is_lower_bound ? null : width(entry, units),
    Step: within(entry.step_mm || null, entry.step_uncertainty_mm, units, 1),
    "Pattern spacing": size(entry.spacing_mm, units, 0),
    Depth: depth(entry, units),
    Across: size(entry.across_mm, units, 0),
    Area: size(entry.area_mm2, units, 0, 2),
    Volume: size(entry.volume_mm3, units, 0, 3),
    "Wider by": size(change?.widened_mm, units),
    "Longer by": size(change?.lengthened_mm, units, 0),
  };
  const remarks = [...entry.remarks, entry.grade?.reason, entry.by && `Reviewed by ${entry.by}.`];
  const sightings = comparison?.history?.[index]?.filter((each) => each.width_mm != null) ?? [];
  const day = (each) => new Date(each.at).toLocaleDateString();
  return html`
    ${Object.values(figures).some(Boolean) && html`<${Figures} of=${figures} />`}
    ${remarks.filter(Boolean).map((remark) => html`<p class="faint">${remark}</p>`)}
    ${change?.state === "unchanged" && html`<p class="faint">Unchanged since the last visit, within the uncertainty.</p>`}
    ${scan.cracks[index]?.widths_px.length > 1 && html`<${WidthProfile} crack=${scan.cracks[index]} mmPerPx=${scan.mm_per_px} />`}
    ${
      sightings.length > 1 &&
      html`<${Plot} label="Width over time" dots format=${(mm) => size(mm, units)} ends=${[day(sightings[0]), day(sightings.at(-1))]}
        rows=${sightings.map((each) => [Date.parse(each.at), each.width_mm, each.width_uncertainty_mm]).sort((one, other) => one[0] - other[0])} />`
    }`;
}

// Only what the person touches is sent, and only once, so every other value keeps its author.
function Decide({ scan, entry, piece, review }) {
  const { standards } = useRig();
  const [by, setBy] = useRemembered("reviewer", "");
  const [word, setWord] = useState({ note: entry.note });
  const given = { width_mm: entry.max_width_mm, depth_mm: entry.depth_mm, grade: entry.grade?.name };
  const standing = Object.fromEntries(Object.entries(given).filter(([name]) => name in entry.set_by));
  const shown = { kind: entry.closed ? "spall" : "crack", ...standing, ...word };
  if (KINDS.includes(entry.kind)) shown.kind = word.kind ?? entry.kind;
  const mayBeOther =
    entry.length_px == null && !scan.spalls.some(({ id }) => id === entry.id) && entry.review !== "add";
  const grades = Object.fromEntries((standards[scan.grading.standard]?.grades ?? []).map((grade) => [grade, grade]));
  const say = (changes) => setWord({ ...word, ...changes });
  const whole = { defect: entry.id, also: entry.members.slice(1), by: by || null };
  const send = async (body) => {
    if (await review(body)) setWord({ note: word.note });
  };
  const confirm = () => send({ ...whole, ...word, kind: shown.kind, decision: "confirm" });
  const reject = (which) => send({ ...whole, ...which, note: word.note, decision: "reject" });
  return html`
    ${mayBeOther && html`<${Choice} label="If it is a defect" value=${shown.kind} options=${KIND_NAMES} onChange=${(kind) => say({ kind })} />`}
    <details>
      <summary>Measure or grade it yourself</summary>
      <div class="row">
        <${Measurement} of=${shown} onChange=${say} />
        <${Choice} label="Grade" value=${shown.grade} options=${{ "": "By the table", ...grades }} onChange=${(grade) => say({ grade })} />
        <label>Your name <input maxlength="200" value=${by} onInput=${(event) => setBy(event.target.value)} /></label>
      </div>
    </details>
    <label>Note <input maxlength="2000" value=${word.note} onInput=${(event) => say({ note: event.target.value })} /></label>
    <div class="row">
      <button class="grow" onClick=${confirm}>Confirm</button>
      <button class="grow" onClick=${() => reject()}>${entry.review === "add" ? "Remove" : "Reject"}</button>
      ${entry.members.length > 1 && html`<button class="grow" onClick=${() => reject({ defect: piece, also: [] })}>Reject only ${piece}</button>`}
    </div>`;
}

// A crack's widest width or a spall's depth, typed in the tablet's unit.
function Measurement({ of, onChange }) {
  const { units } = useRig();
  const [label, key] = { crack: ["Widest", "width_mm"], spall: ["Depth", "depth_mm"] }[of.kind] ?? [];
  const mmPerUnit = units === "in" ? MM_PER_INCH : 1;
  if (!key) return null;
  return html`<label>${label}, ${units}
    <input key=${key} type="number" inputmode="decimal" step="any" min="0" defaultValue=${of[key] ? +(of[key] / mmPerUnit).toPrecision(4) : ""}
      onInput=${({ target }) => onChange({ [key]: target.value ? target.valueAsNumber * mmPerUnit : null })} />
  </label>`;
}

function WidthProfile({ crack, mmPerPx }) {
  const { units } = useRig();
  let along = 0;
  const rows = crack.points.map(([x, y], index) => {
    const [lastX, lastY] = crack.points[Math.max(0, index - 1)];
    along += Math.hypot(x - lastX, y - lastY);
    return [along, crack.widths_px[index] * (mmPerPx ?? 1), crack.width_uncertainty_mm ?? 0];
  });
  const format = (value) => (mmPerPx ? size(value, units) : `${value.toFixed(1)} px`);
  const end = size(crack.length_mm, units, 0) ?? `${Math.round(along)} px`;
  return html`<${Plot} label="Width along ${crack.id}" rows=${rows} format=${format} ends=${["0", end]} />`;
}

export function AddDefect({ drawn, setDrawn, review }) {
  const [word, setWord] = useState({ kind: KINDS[0], note: "" });
  const say = (changes) => setWord({ ...word, ...changes });
  if (!drawn) return html`<button onClick=${() => setDrawn([])}>Add a defect</button>`;
  const save = async () => {
    if (!(await review({ ...word, decision: "add", points: drawn }))) return;
    setDrawn(null);
    setWord({ kind: word.kind, note: "" });
  };
  return html`<section class="card">
    <h2>Add a defect</h2>
    <p class="faint">Tap where it is: along a crack, round a spall or a sign, or once for anything else.</p>
    <${Choice} label="Kind" value=${word.kind} options=${KIND_NAMES} onChange=${(kind) => setWord({ kind, note: word.note })} />
    <${Measurement} of=${word} onChange=${say} />
    <label>Note <input maxlength="2000" value=${word.note} onInput=${(event) => say({ note: event.target.value })} /></label>
    <div class="row">
      <button class="primary grow" disabled=${drawn.length < ({ crack: 2, spall: 3 }[word.kind] ?? 1)} onClick=${save}>Save</button>
      <button class="grow" onClick=${() => setDrawn(null)}>Cancel</button>
    </div>
  </section>`;
}

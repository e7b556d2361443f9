// The parts of forms. Each field takes `value` and `onChange(value)`, as a draft's `field(key)` gives them.

import { html, useState } from "../../vendor/preact-htm.js";
import { useAction } from "./actions.js";
import { bulkUnit, MM_PER_UNIT, useUnits } from "./units.js";

const LONGEST_NAME = 200;
const SIZES_MM = { least: 0.001, most: 100_000 };
const AMOUNTS = { least: 0.001, most: 1_000_000 };
export const NOT_BLANK = ".*\\S.*";

export function Form({ onSubmit, children, ...rest }) {
  const submit = (event) => {
    event.preventDefault();
    onSubmit(event);
  };
  return html`<form class="column" ...${rest} onSubmit=${submit}>${children}</form>`;
}

export function Text({ label, value, onChange, suggestions, ...rest }) {
  const list = suggestions && `known-${label}`;
  return html`<label>${label}
      <input maxlength=${LONGEST_NAME} autocomplete="off" list=${list} ...${rest} value=${value ?? ""}
        onInput=${(event) => onChange(event.target.value)} />
    </label>
    ${list && html`<datalist id=${list}>${suggestions.map((each) => html`<option value=${each} />`)}</datalist>`}`;
}

export function Prose({ label, value, onChange, ...rest }) {
  return html`<label>${label}
    <textarea rows="6" ...${rest} value=${value ?? ""} onInput=${(event) => onChange(event.target.value)} />
  </label>`;
}

// The value is a number or null, and is `per` times what is typed. So are the limits.
function Scaled({ value, onChange, per, least, most, digits = 6, ...rest }) {
  const [typed, setTyped] = useState("");
  const read = (text) => (text === "" ? null : Number(text) * per);
  const shown = (number) => (number == null ? "" : Number((number / per).toPrecision(digits)));
  const type = (text) => {
    setTyped(text);
    onChange(read(text));
  };
  return html`<${Text} type="number" inputmode="decimal" step="any" min=${shown(least)} max=${shown(most)} ...${rest}
    value=${read(typed) === value ? typed : shown(value)} onChange=${type} />`;
}

// Typed in the tablet's unit. The value is in millimetres.
export function Size({ label, ...rest }) {
  const units = useUnits();
  return html`<${Scaled} label="${label}, ${units}" per=${MM_PER_UNIT[units]} digits=${4} ...${SIZES_MM} ...${rest} />`;
}

// Typed in metres or feet, as the tablet has it. The value is in `unit`: m, m2 or each.
export function Amount({ label, unit, ...rest }) {
  const { name, per } = bulkUnit(unit, useUnits());
  return html`<${Scaled} label="${label}, ${name}" per=${per} ...${AMOUNTS} ...${rest} />`;
}

export const Figure = (props) => html`<${Scaled} per=${1} ...${props} />`;

export function PictureFile({ label, onChange }) {
  return html`<label>${label}
    <input type="file" accept="image/png,image/jpeg,application/pdf" required onChange=${(event) => onChange(event.target.files[0])} />
  </label>`;
}

// `options` are pairs of a value and its name, or plain names. `none` names the choice of null. One that `isPlain` shows no label.
export function Choice({ label, value, options, none, isPlain, onChange }) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  if (value && !pairs.some(([key]) => key === value)) pairs.push([value, value]);
  if (none) pairs.unshift(["", none]);
  return html`<label><span class=${isPlain ? "unseen" : null}>${label}</span>
    <select value=${value ?? ""} onChange=${(event) => onChange(event.target.value || null)}>
      ${pairs.map(([key, name]) => html`<option key=${key} value=${key}>${name}</option>`)}
    </select>
  </label>`;
}

export function ActionButton({ work, busyLabel, children, ...rest }) {
  const [busy, run] = useAction();
  return html`<button type="button" ...${rest} disabled=${busy} onClick=${() => run(work)}>
    ${busy && busyLabel ? busyLabel : children}
  </button>`;
}

// For what cannot be undone. The question and its work are those of the moment when it was asked.
export function AskFirst({ question, yes, no = "Keep", busyLabel, work, children, ...rest }) {
  const [asked, setAsked] = useState(null);
  if (!asked) return html`<button ...${rest} onClick=${() => setAsked({ question, work })}>${children}</button>`;
  return html`<div class="column asking" role="group" aria-label=${asked.question}>
    <p role="alert">${asked.question}</p>
    <div class="row">
      <${ActionButton} class="danger grow" busyLabel=${busyLabel} work=${() => asked.work().then(() => setAsked(null))}>${yes}<//>
      <button class="grow" onClick=${() => setAsked(null)}>${no}</button>
    </div>
  </div>`;
}

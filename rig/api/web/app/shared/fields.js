// The parts of forms. Each field takes `value` and `onChange(value)`, as a draft's `field(key)` gives them.

import { html, useState } from "../../vendor/preact-htm.js";
import { useAction } from "./actions.js";
import { MM_PER_UNIT, useUnits } from "./units.js";

const LONGEST_NAME = 200;
const SIZES_MM = { least: 0.001, most: 100_000 };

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

// Typed in the tablet's unit. The value is in millimetres, or null.
export function Size({ label, value, onChange }) {
  const units = useUnits();
  const [typed, setTyped] = useState("");
  const inMm = (text) => (text === "" ? null : Number(text) * MM_PER_UNIT[units]);
  const inUnits = (mm) => (mm == null ? "" : Number((mm / MM_PER_UNIT[units]).toPrecision(4)));
  const type = (text) => {
    setTyped(text);
    onChange(inMm(text));
  };
  return html`<${Text} label="${label}, ${units}" type="number" inputmode="decimal" step="any"
    min=${inUnits(SIZES_MM.least)} max=${inUnits(SIZES_MM.most)}
    value=${inMm(typed) === value ? typed : inUnits(value)} onChange=${type} />`;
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
export function AskFirst({ question, yes, work, children, ...rest }) {
  const [asked, setAsked] = useState(null);
  if (!asked) return html`<button ...${rest} onClick=${() => setAsked({ question, work })}>${children}</button>`;
  return html`<div class="column asking" role="group" aria-label=${asked.question}>
    <p role="alert">${asked.question}</p>
    <div class="row">
      <${ActionButton} class="danger grow" work=${() => asked.work().then(() => setAsked(null))}>${yes}<//>
      <button class="grow" onClick=${() => setAsked(null)}>Keep</button>
    </div>
  </div>`;
}

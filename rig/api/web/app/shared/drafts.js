// What a person has typed and the rig does not have yet. It outlives a reload, and news from the rig leaves it be.

import { html, useEffect } from "../../vendor/preact-htm.js";
import { useAction } from "./actions.js";
import { keptStore, same, useStore } from "./store.js";

const drafts = keptStore("drafts", {});
const only = (values, wanted) => Object.fromEntries(Object.entries(values).filter(([key]) => wanted(key)));

function keep(name, edits) {
  const others = only(drafts.get(), (other) => other !== name);
  drafts.set(Object.keys(edits).length ? { ...others, [name]: edits } : others);
}

export const useHasDraft = (name) => name in useStore(drafts);
export const useDraftNames = () => Object.keys(useStore(drafts));

// `saved` has the rig's value of each field. Where those depend on what was typed, it is a function of the edits.
// Only edits are kept, so a field that nobody touched follows the rig, and is never sent.
export function useDraft(name, saved) {
  const [busy, run] = useAction();
  const current = () => drafts.get()[name] ?? {};
  const edits = useStore(drafts)[name] ?? {};
  const base = typeof saved === "function" ? saved(edits) : saved;
  const changes = only(edits, (key) => !same(edits[key], base[key]));
  const isDirty = Object.keys(changes).length > 0;
  const discard = () => keep(name, {});
  // As after a save whose answer was lost.
  useEffect(() => {
    if (!isDirty && !busy && same(edits, current())) discard();
  }, [name, isDirty, busy, edits]);

  // During a save the rig's value is about to change, so going back to it is an edit too.
  const set = (fields) => {
    const isUndone = (key) => !busy && key in fields && same(fields[key], base[key]);
    const all = { ...current(), ...fields };
    const kept = only(all, (key) => !isUndone(key));
    keep(name, kept);
  };
  // `sendChanges(changes)` takes them to the rig. What is typed meanwhile stays.
  const save = (sendChanges) =>
    run(async () => {
      await sendChanges(changes);
      const typedSince = only(current(), (key) => !same(current()[key], edits[key]));
      keep(name, typedSince);
    });
  const values = { ...base, ...edits };
  const field = (key) => ({ value: values[key], onChange: (value) => set({ [key]: value }) });
  // These fields stay as they are shown, for as long as there is a draft. It is for those that give an edit its meaning.
  const pin = (...keys) => keep(name, { ...only(values, (key) => keys.includes(key)), ...current() });
  return { values, changes, isDirty, busy, set, field, pin, save, discard };
}

export function SaveRow({ draft }) {
  if (!draft.isDirty) return null;
  return html`<div class="row">
    <button class="primary grow" disabled=${draft.busy}>${draft.busy ? "Saving…" : "Save"}</button>
    <button class="grow" type="button" disabled=${draft.busy} onClick=${draft.discard}>Discard</button>
  </div>`;
}

export const Unsaved = () => html`<span class="badge">Not saved</span>`;

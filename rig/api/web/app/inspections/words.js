// An inspection and its defects, in words.

import { growthInWords } from "../shared/sizes.js";
import { capital, dotted } from "../shared/words.js";

export const STATES = ["grown", "new", "unchanged", "first seen", "seen again", "not found", "not looked at"];
const ABSENT = ["not found", "not looked at"];

export const inspectionName = ({ structure, date }) => dotted(structure, date);
export const elementName = (name) => name ?? "No element";
export const defectPlace = ({ element, spots }) => dotted(element, spots.join(", "));
export const isAbsent = ({ state }) => ABSENT.includes(state);

export const statusName = ({ status, revision }) =>
  ({ issued: `Issued, revision ${revision}`, revising: `Preparing revision ${revision}` })[status] ?? capital(status);

export function stateInWords(defect, units) {
  const { state, since, growth } = defect;
  if (!since) return capital(state);
  if (isAbsent(defect)) return `${capital(state)}. Last seen in ${since.label}`;
  return [`${capital(state)} since ${since.label}`, growthInWords(growth, units)].filter(Boolean).join(": ");
}

// Sizes in the unit that this tablet has chosen. The rig's are always in millimetres.

import { keptStore, useStore } from "./store.js";

export const MM_PER_UNIT = { mm: 1, in: 25.4 };
export const chosenUnits = keptStore("units", "mm");
export const useUnits = () => useStore(chosenUnits);

// With so many decimals in millimetres, and more in inches, as in the PDF.
export function size(mm, units, places = 2, power = 1) {
  if (mm == null) return null;
  const more = units === "mm" ? 0 : places ? 1 : 2;
  return `${(mm / MM_PER_UNIT[units] ** power).toFixed(places + more)} ${units}${["", "", "²", "³"][power]}`;
}

const M_PER_FT = 0.3048;
const BULK_UNITS = {
  mm: { m: ["m", 1], m2: ["m²", 1] },
  in: { m: ["ft", M_PER_FT], m2: ["ft²", M_PER_FT ** 2] },
};

// An element's quantities go in feet where sizes go in inches. `per` is how many of the rig's unit make one.
export function bulkUnit(unit, units) {
  const [name, per] = BULK_UNITS[units][unit] ?? [unit, 1];
  return { name, per };
}

// However small it is, what is there never reads as 0.
export function amount(value, unit, units) {
  if (value == null) return null;
  const { name, per } = bulkUnit(unit, units);
  const shown = value / per;
  return `${Number(shown < 1 ? shown.toPrecision(2) : shown.toFixed(2))} ${name}`;
}

// A person's measurement has no uncertainty, and a lower bound has none that means anything.
export function within(mm, uncertaintyMm, units, places = 2, isLowerBound = false) {
  if (mm == null) return null;
  if (isLowerBound) return `at least ${size(mm, units, places)}`;
  if (uncertaintyMm == null) return size(mm, units, places);
  return `${size(mm, units, places).split(" ")[0]} ± ${size(uncertaintyMm, units, places)}`;
}

export const width = (crack, units) =>
  within(crack.width_mm, crack.width_uncertainty_mm, units, 2, crack.width_is_lower_bound) ??
  (crack.width_px == null ? null : `${crack.width_is_lower_bound ? "at least " : ""}${crack.width_px.toFixed(1)} px`);
export const widest = (crack, units) =>
  within(crack.max_width_mm, crack.max_width_uncertainty_mm, units, 2, crack.width_is_lower_bound);
export const depth = (spall, units) =>
  within(spall.depth_mm, spall.depth_uncertainty_mm, units, 1, spall.depth_is_lower_bound);

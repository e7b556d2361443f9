// A defect's sizes in words. It may be a scan's entry, a row of the register, or one of its earlier visits.

import { depth, size, widest, width, within } from "./units.js";

// The figure that the grade goes by, if there is one.
export function mainSize(defect, units) {
  const figures = {
    Widest: widest(defect, units),
    "Median width": width(defect, units),
    Depth: depth(defect, units),
    Area: size(defect.area_mm2, units, 0, 2),
  };
  return Object.entries(figures)
    .find(([, figure]) => figure)
    ?.join(" ");
}

export const allSizes = (defect, units) => ({
  Length: size(defect.length_mm, units, 0),
  Widest: widest(defect, units),
  "Median width": defect.width_uncertainty_mm == null || defect.width_is_lower_bound ? null : width(defect, units),
  Step: within(defect.step_mm || null, defect.step_uncertainty_mm, units, 1),
  "Pattern spacing": size(defect.spacing_mm, units, 0),
  Depth: depth(defect, units),
  Across: size(defect.across_mm, units, 0),
  Area: size(defect.area_mm2, units, 0, 2),
  Volume: size(defect.volume_mm3, units, 0, 3),
  "Section loss": defect.section_loss_percent == null ? null : `${defect.section_loss_percent}%`,
});

export function growthInWords(growth, units) {
  const sizes = {
    wider: size(growth?.widened_mm, units),
    longer: size(growth?.lengthened_mm, units, 0),
    larger: size(growth?.enlarged_mm2, units, 0, 2),
    deeper: size(growth?.deepened_mm, units, 1),
    "more section lost": growth?.corroded_percent && `${growth.corroded_percent}%`,
  };
  return Object.entries(sizes)
    .flatMap(([how, by]) => (by ? [`${by} ${how}`] : []))
    .join(", ");
}

// Defects under their names, on a map or a drawing. `zoom` is the screen's pixels to one of the diagram's units.

import { html, useLayoutEffect, useRef, useState } from "../../vendor/preact-htm.js";
import { colourOf, Mark } from "../scan/marks.js";

const NAME_PX = 16;
const NEAREST_NAMES_PX = [70, 20]; // Across and down. Any nearer would cover each other, so they share a label.
const MOST_IN_A_LABEL = 3;

// Its one child is a function of the zoom.
export function Diagram({ label, box, children: draw }) {
  const svg = useRef();
  const [zoom, setZoom] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      setZoom(Math.min(contentRect.width / box[2], contentRect.height / box[3])),
    );
    observer.observe(svg.current);
    return () => observer.disconnect();
  }, [box.join()]);
  return html`<svg class="sheet" ref=${svg} viewBox=${box.join(" ")} role="img" aria-label=${label}>
    <g class="marks">${zoom > 0 && draw(zoom)}</g>
  </svg>`;
}

// A shape has a `name`, a `kind`, `lines` that may be `closed`, and the point where it is `at`.
export function NamedShapes({ shapes, zoom }) {
  const labels = [];
  for (const { name, at } of shapes) {
    const near = labels.find((label) =>
      NEAREST_NAMES_PX.every((px, axis) => Math.abs(label.at[axis] - at[axis]) * zoom < px),
    );
    if (near) near.names.push(name);
    else labels.push({ at, names: [name] });
  }
  const words = (names) => (names.length > MOST_IN_A_LABEL ? `${names[0]} +${names.length - 1}` : names.join(", "));
  return html`
    ${shapes.flatMap(({ kind, lines, closed }) => lines.map((points) => html`<${Mark} points=${points} closed=${closed} colour=${colourOf(kind)} />`))}
    ${labels.map(
      ({ at, names }) =>
        html`<text transform="translate(${at.join(" ")}) scale(${1 / zoom})" y="-12" text-anchor="middle" font-size=${NAME_PX}>${words(names)}</text>`,
    )}`;
}

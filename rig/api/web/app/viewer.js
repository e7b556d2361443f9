// The zoomable picture of a scan, with marks that follow it. Marks are in the frame's pixels.

import { html, useEffect, useRef, useState } from "../vendor/preact-htm.js";
import { url } from "./api.js";
import { Torch } from "./torch.js";

const TILE_PX = 512;

function tiles(scan, layer) {
  const halvings = Math.max(0, Math.ceil(Math.log2(Math.max(scan.width_px, scan.height_px) / TILE_PX)));
  return {
    width: scan.width_px,
    height: scan.height_px,
    tileSize: TILE_PX,
    minLevel: 0,
    maxLevel: halvings,
    getTileUrl: (level, column, row) => url(`/scans/${scan.id}/tiles/${layer}/${halvings - level}/${column}/${row}`),
  };
}

export function Viewer({ scan, layer, onTap, children, caption }) {
  const host = useRef();
  const viewer = useRef();
  const tap = useRef();
  const [view, setView] = useState({ x: 0, y: 0, zoom: 0 });
  tap.current = (position) =>
    onTap([(position.x - view.x) / view.zoom - 0.5, (position.y - view.y) / view.zoom - 0.5], view.zoom);

  useEffect(() => {
    viewer.current = OpenSeadragon({
      element: host.current,
      drawer: "canvas",
      showNavigationControl: false,
      preserveViewport: true,
      maxZoomPixelRatio: 6,
      animationTime: 0.3,
      gestureSettingsMouse: { clickToZoom: false, dblClickToZoom: true },
    });
    const { viewport } = viewer.current;
    viewer.current.addHandler("update-viewport", () => {
      const [origin, right] = [0, 1].map((x) => viewport.pixelFromPoint(new OpenSeadragon.Point(x, 0), true));
      setView({ x: origin.x, y: origin.y, zoom: (right.x - origin.x) / scan.width_px });
    });
    viewer.current.addOnceHandler("open", () => viewport.goHome(true));
    viewer.current.addHandler("canvas-click", (event) => event.quick && tap.current(event.position));
    viewer.current.canvas.setAttribute("role", "img");
    viewer.current.canvas.setAttribute("aria-label", "The scan. Pinch to zoom, and tap to measure.");
    return () => viewer.current.destroy();
  }, []);
  useEffect(() => {
    if (layer !== "torch") viewer.current.open(tiles(scan, layer));
  }, [layer]);

  return html`<div class="stage">
    <div class="fill" ref=${host} />
    ${layer === "torch" && html`<${Torch} scan=${scan} view=${view} />`}
    <svg class="marks" aria-hidden="true">
      <g transform="translate(${view.x} ${view.y}) scale(${view.zoom}) translate(0.5 0.5)">${children}</g>
    </svg>
    <span class="pill" role="status">${caption}</span>
  </div>`;
}

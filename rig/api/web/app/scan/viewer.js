// A zoomable picture, of a scan or a drawing, with marks that follow it. Marks are in the picture's pixels.

import { html, useEffect, useRef, useState } from "../../vendor/preact-htm.js";
import { PICTURES_AT_ONCE, readPicture } from "../shared/pictures.js";
import { Torch } from "./torch.js";

const TILE_PX = 512;
const NEVER_MS = 2 ** 30; // The viewer would give a tile up for good. `readPicture` tries until it comes.

function tiles({ width_px, height_px }, tilePx, pathOf, signal, onRefusal) {
  const halvings = Math.max(0, Math.ceil(Math.log2(Math.max(width_px, height_px) / tilePx)));
  return {
    width: width_px,
    height: height_px,
    tileSize: tilePx,
    minLevel: 0,
    maxLevel: halvings,
    getTileUrl: (level, column, row) => pathOf(halvings - level, column, row),
    hasTransparency: () => false,
    downloadTileAbort() {},
    downloadTileStart: (job) =>
      readPicture(job.src, signal).then(
        (file) => signal.aborted || job.finish(file, null, "rasterBlob"),
        (error) => {
          if (signal.aborted) return;
          job.fail(error.message, null);
          onRefusal(error.message);
        },
      ),
  };
}

export function Viewer({ scan, layer, label = "The scan. Pinch to zoom, and tap to measure.", children, ...rest }) {
  const tiled = layer === "torch" ? "light-A" : layer; // The torch is drawn over it, and moves with it.
  const pathOf = (...tile) => `/scans/${scan.id}/tiles/${tiled}/${tile.join("/")}`;
  const cover = (view) => layer === "torch" && html`<${Torch} scan=${scan} view=${view} />`;
  return html`<${Zoomable} picture=${scan} tilePx=${TILE_PX} ...${{ pathOf, label, cover }} marks=${() => children} ...${rest} />`;
}

// `pathOf(halvings, column, row)` is a tile's. `marks(zoom)` and `cover(view)` give what lies over the picture.
export function Zoomable({ picture, tilePx, pathOf, label, onTap, caption, legend, marks, cover, onWhite }) {
  const [host, viewer, tap] = [useRef(), useRef(), useRef()];
  const [leaving] = useState(() => new AbortController());
  const [view, setView] = useState({ x: 0, y: 0, zoom: 0 });
  const [refusal, setRefusal] = useState(null);
  const source = pathOf(0, 0, 0);
  tap.current = (position) =>
    view.zoom && onTap?.([(position.x - view.x) / view.zoom - 0.5, (position.y - view.y) / view.zoom - 0.5], view.zoom);

  useEffect(() => {
    viewer.current = OpenSeadragon({
      element: host.current,
      drawer: "canvas",
      showNavigationControl: false,
      preserveViewport: true,
      maxZoomPixelRatio: 6,
      animationTime: 0.3,
      imageLoaderLimit: PICTURES_AT_ONCE,
      timeout: NEVER_MS,
      gestureSettingsMouse: { clickToZoom: false, dblClickToZoom: true },
      gestureSettingsTouch: { dblClickToZoom: false }, // Two quick taps are two points of a defect.
    });
    const { viewport, canvas } = viewer.current;
    viewer.current.addHandler("update-viewport", () => {
      const [origin, right] = [0, 1].map((x) => viewport.pixelFromPoint(new OpenSeadragon.Point(x, 0), true));
      setView({ x: origin.x, y: origin.y, zoom: (right.x - origin.x) / picture.width_px });
    });
    viewer.current.addOnceHandler("open", () => viewport.goHome(true));
    viewer.current.addHandler("canvas-click", (event) => event.quick && tap.current(event.position));
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", label);
    return () => {
      leaving.abort();
      viewer.current.destroy();
    };
  }, []);
  useEffect(() => {
    setRefusal(null);
    viewer.current.open(tiles(picture, tilePx, pathOf, leaving.signal, (words) => setRefusal({ source, words })));
  }, [source]);

  return html`<div class="stage ${onWhite ? "white" : ""}">
    <div class="fill" ref=${host} />
    ${cover?.(view)}
    <svg class="marks" aria-hidden="true">
      ${view.zoom > 0 && html`<g transform="translate(${view.x} ${view.y}) scale(${view.zoom}) translate(0.5 0.5)">${marks(view.zoom)}</g>`}
    </svg>
    <span class="pill" role="status">${refusal?.source === source ? refusal.words : caption}</span>
    ${legend}
  </div>`;
}

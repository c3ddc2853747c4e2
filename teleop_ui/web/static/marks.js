// A pane's backdrop and marks, on a canvas. teleop_ui/screen/pane.py says what each kind means.

import { h } from "./dom.js";

const HALO = "#14100eb0";
const CLOUD_RINGS = 24;
const sizes = new ResizeObserver((entries) =>
  entries.forEach(({ target }) => (target.isConnected ? repaint(target) : sizes.unobserve(target))),
);

export function repaintAll() {
  document.querySelectorAll(".drawing").forEach(repaint);
}

// It is drawn again when its pane, its size or the theme changes.
export function drawing(pane, attributes) {
  const paint = (canvas) => {
    if (!canvas.pane) sizes.observe(canvas);
    else if (canvas.pane === pane) return;
    canvas.pane = pane;
    queueMicrotask(() => repaint(canvas)); // Once the rest of the page has its new shape.
  };
  return h("canvas.drawing", { key: "drawing", role: "img", "aria-label": pane.label, paint, ...attributes });
}

// A click shows at once, although its effect is a round trip away.
export function flash({ clientX, clientY }, tripMs) {
  const ring = document.body.appendChild(document.createElement("i"));
  ring.style.cssText = `position: fixed; left: ${clientX - 9}px; top: ${clientY - 9}px; width: 18px; height: 18px;
    border: 3px solid #ffd60a; border-radius: 50%; box-shadow: 0 0 0 1px ${HALO}; pointer-events: none`;
  setTimeout(() => ring.remove(), tripMs + 200);
}

// Pixels for each of the window's units, across and upwards.
export function scaleOf({ window, stretched, aspect }, width, height) {
  const fitted = Math.min(width / (aspect || 1), height);
  return (stretched ? [width, height] : [fitted * (aspect || 1), fitted]).map((size) => size / (2 * window.half_m));
}

function repaint(canvas) {
  const { pane, clientWidth: width, clientHeight: height } = canvas;
  const pixels = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
  const [pen, style, [across, up]] = [canvas.getContext("2d"), getComputedStyle(canvas), scaleOf(pane, width, height)];
  const colour = (name) => (name.startsWith("#") ? name : style.getPropertyValue(`--${name}`).trim());
  const place = ([x, y]) => [width / 2 + (x - pane.window.x_m) * across, height / 2 - (y - pane.window.y_m) * up];
  const pin = ([x, y]) => [68 + x * across, height - 20 - y * up];
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.lineCap = pen.lineJoin = "round";
  if (pane.backdrop) backdrop(pen, pane.backdrop, place, across);
  for (const mark of pane.marks.filter(({ points }) => points.length)) {
    const points = mark.points.map(mark.pinned ? pin : place);
    const shifted = mark.pixels.map(([x, y]) => [points[0][0] + x, points[0][1] - y]);
    const paint = mark.kind === "label" || mark.kind === "tag" ? write : trace;
    paint(pen, mark, shifted.length ? shifted : points, colour, Math.max(mark.radius * across, mark.radius_px));
  }
}

// Each canvas keeps its last picture until the next has loaded, so a growing map does not blink.
function backdrop(pen, wanted, place, scale) {
  const { canvas } = pen;
  if (canvas.loading !== wanted.png) {
    const image = Object.assign(new Image(), { src: (canvas.loading = wanted.png) });
    image.onload = () => {
      if (canvas.loading === wanted.png) canvas.loaded = { ...wanted, image };
      repaint(canvas);
    };
    image.onerror = () => setTimeout(() => (canvas.loading = null), 2000);
  }
  if (!canvas.loaded) return;
  const shown = canvas.loaded.png === wanted.png ? { ...canvas.loaded, ...wanted } : canvas.loaded;
  pen.save();
  pen.translate(...place([shown.x_m, shown.y_m]));
  pen.rotate(-shown.yaw_rad);
  pen.imageSmoothingEnabled = shown.smooth;
  pen.drawImage(shown.image, 0, -shown.height_m * scale, shown.width_m * scale, shown.height_m * scale);
  pen.restore();
}

function trace(pen, { kind, line, fill, opacity, width_px, dashes, halo }, points, colour, radius) {
  pen.beginPath();
  for (const [x, y] of points) {
    if (kind === "circle" || kind === "cloud") pen.arc(x, y, radius, 0, 2 * Math.PI);
    else if (kind === "dots") pen.rect(x, y, 0.1, 0.1);
    else pen.lineTo(x, y);
  }
  if (kind === "polygon") pen.closePath();
  if (halo) stroke(pen, HALO, width_px + 2);
  if (fill && kind !== "line") {
    const fillStyle = kind === "cloud" ? cloud(pen, points[0], radius, colour(fill)) : colour(fill);
    Object.assign(pen, { fillStyle, globalAlpha: opacity }).fill();
    pen.globalAlpha = 1;
  }
  if (line) stroke(pen, colour(line), width_px, dashes);
}

function stroke(pen, strokeStyle, lineWidth, dashes = []) {
  pen.setLineDash(dashes.map((length) => length * lineWidth));
  Object.assign(pen, { strokeStyle, lineWidth }).stroke();
}

// `colour` is #rrggbb, as all of the theme's are.
function cloud(pen, centre, radius, colour) {
  const gradient = pen.createRadialGradient(...centre, 0, ...centre, radius);
  for (let ring = 0; ring <= CLOUD_RINGS; ring++) {
    const alpha = Math.round(255 * Math.exp(-((3 * ring / CLOUD_RINGS) ** 2) / 2));
    gradient.addColorStop(ring / CLOUD_RINGS, colour + alpha.toString(16).padStart(2, "0"));
  }
  return gradient;
}

function write(pen, { kind, text, line, size_px, align }, points, colour) {
  const fillStyle = kind === "tag" ? "#ffffff" : colour(line);
  Object.assign(pen, { fillStyle, font: `600 ${size_px}px system-ui, sans-serif`, textAlign: align, textBaseline: "middle" });
  for (const [x, y] of points) {
    if (kind === "tag") {
      const half = pen.measureText(text).width / 2;
      pen.beginPath();
      pen.rect(x - half, y, 2 * half, 0.1);
      stroke(pen, "#12151ad0", 18);
    }
    pen.fillText(text, x, y);
  }
}

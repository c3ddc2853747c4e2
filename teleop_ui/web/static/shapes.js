// A task's view, from its shapes. assist_tasks/shapes.py says what each kind means.

import { circle, drawing, fill, path, stroke, write } from "./canvas.js";
import { h } from "./dom.js";
import { chip } from "./parts.js";

const GRID_STEPS = 12;
const CLOUD_RINGS = 24;

export function workArea(shapes, attributes) {
  const of = (kind) => shapes.filter((shape) => shape.kind === kind);
  return h(
    "div.pane.tool",
    { key: "tool", ...attributes },
    drawing("Work area", shapes, draw),
    h("div.chips.high", of("chip").map((shape) => chip(shape.text, shape.fill))),
    of("notice").map((shape) => h("p.notice", shape.text)),
  );
}

function draw(pen, shapes, width, height) {
  const style = getComputedStyle(pen.canvas);
  const colour = (role) => style.getPropertyValue(`--${role}`);
  let scale = 1;
  const place = ([x, y]) => [width / 2 + x * scale, height / 2 - y * scale];
  for (const shape of shapes) {
    if (shape.kind === "grid") {
      scale = Math.min(width, height) / (2.7 * shape.radius_m);
      grid(pen, place([-shape.radius_m, shape.radius_m]), 2 * shape.radius_m * scale, colour);
    } else if (shape.points.length) {
      paint(pen, shape, shape.points.map(place), shape.radius_m * scale, colour);
    }
  }
}

function grid(pen, [left, top], size, colour) {
  pen.fillStyle = colour("ground");
  pen.fillRect(left, top, size, size);
  pen.fillStyle = colour("edge");
  for (let step = 0; step <= GRID_STEPS; step++) {
    const offset = (size * step) / GRID_STEPS;
    pen.fillRect(Math.round(left + offset), top, 1, size);
    pen.fillRect(left, Math.round(top + offset), size, 1);
  }
}

function paint(pen, shape, points, radius, colour) {
  const [first, last] = [points[0], points.at(-1)];
  const line = colour(shape.line || "text");
  if (shape.kind === "label") return write(pen, shape.text, [first[0], first[1] + 12], line, 13);
  if (shape.kind === "cloud" && shape.fill) cloud(pen, first, radius, colour(shape.fill), shape.opacity);
  if (shape.kind === "circle" || shape.kind === "cloud") circle(pen, first, radius);
  else path(pen, shape.kind === "arrow" ? [first, last] : points, shape.kind === "polygon");
  if (shape.fill && (shape.kind === "polygon" || shape.kind === "circle")) {
    fill(pen, colour(shape.fill), shape.opacity);
  }
  if (shape.kind === "arrow") {
    const [angle, length] = [Math.atan2(last[1] - first[1], last[0] - first[0]), 5 + 2 * shape.width_px];
    for (const side of [angle - 0.45, angle + 0.45]) {
      pen.moveTo(...last);
      pen.lineTo(last[0] - length * Math.cos(side), last[1] - length * Math.sin(side));
    }
  }
  if (shape.line || shape.kind === "arrow") stroke(pen, line, shape.width_px, shape.dashed);
}

// `colour` is #rrggbb, as all of the theme's are.
function cloud(pen, centre, radius, colour, opacity) {
  if (!(radius > 0)) return;
  const gradient = pen.createRadialGradient(...centre, 0, ...centre, radius);
  for (let ring = 0; ring <= CLOUD_RINGS; ring++) {
    const alpha = Math.round(255 * Math.exp(-((3 * ring / CLOUD_RINGS) ** 2) / 2));
    gradient.addColorStop(ring / CLOUD_RINGS, colour.trim() + alpha.toString(16).padStart(2, "0"));
  }
  circle(pen, centre, radius);
  fill(pen, gradient, opacity);
}

// Learning curves: each operator's estimated productivity at each choice, and what they earned.

import { h } from "./dom.js";
import { empty } from "./parts.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [300, 150, 42, 8, 128];
const DASHES = ["", "7 4", "2 4", "9 4 2 4", "12 4", "4 4"];

export function charts(all) {
  if (!all.length) return empty("Curves begin with the first choice.");
  const key = (curve) =>
    h(
      "li",
      h("svg", { viewBox: "0 0 28 8", "aria-hidden": true, class: `series-${curve.style}` }, line("0,4 28,4", curve)),
      curve.name,
    );
  return [h("div.charts", all.map(chart)), h("ul.legend", all[0].curves.map(key))];
}

const line = (points, { style }) => h("polyline", { points, "stroke-dasharray": DASHES[style] });

function chart({ title, curves }) {
  const points = curves.flatMap((curve) => [...curve.estimates, ...curve.rewards]);
  const choices = points.length ? points.map(([choice]) => choice) : [1];
  const first = Math.min(...choices);
  const last = Math.max(...choices, first + 1);
  const top = 1.25 * (Math.max(0, ...points.map(([, value]) => value)) || 0.04);
  const x = (choice) => LEFT + 6 + ((choice - first) / (last - first)) * (WIDTH - LEFT - 18);
  const y = (value) => BOTTOM - Math.min(Math.max(value / top, 0), 1) * (BOTTOM - TOP);
  const along = (curve, sigmas) => curve.estimates.map(([at, value, sd]) => `${x(at)},${y(value + sigmas * sd)}`);
  const rule = (value) => [
    h("line", { x1: LEFT, x2: WIDTH, y1: y(value), y2: y(value) }),
    h("text", { x: LEFT - 6, y: y(value) + 3, "text-anchor": "end" }, String(Number(value.toPrecision(2)))),
  ];
  const series = (curve) =>
    h(
      "g",
      { class: `series-${curve.style}` },
      h("polygon", { points: [...along(curve, 1), ...along(curve, -1).reverse()].join(" ") }),
      line([...along(curve, 0), along(curve, 0).at(-1)].join(" "), curve), // So that one point shows.
      curve.rewards.map(([at, reward]) => h("circle", { cx: x(at), cy: y(reward), r: 3.5 })),
    );
  return h(
    "figure",
    h("figcaption", title),
    h(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title}: the table of operators has the latest estimates` },
      [0, top / 2, top].map(rule),
      [first, last].map((at) => h("text", { x: x(at), y: BOTTOM + 16, "text-anchor": "middle" }, String(at))),
      curves.map(series),
    ),
  );
}

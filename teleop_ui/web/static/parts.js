// The pieces that every view is built from.

import { beganMs } from "./aim.js";
import { h } from "./dom.js";

// The server's signs, drawn, since a phone would show some of them as emoji.
const ICONS = {
  "▶": ["M8 5v14l11-7z", "filled"],
  "■": ["M6 6h12v12H6z", "filled"],
  "●": ["M12 6a6 6 0 100 12 6 6 0 000-12z", "filled"],
  "○": ["M12 6a6 6 0 100 12 6 6 0 000-12z"],
  "✓": ["M5 13l4.5 4.5L19 7"],
  "✕": ["M6 6l12 12M18 6L6 18"],
  "!": ["M12 5v9M12 19v.1"],
  "?": ["M8.5 9a3.5 3.5 0 115.2 3c-1.1.7-1.7 1.3-1.7 2.5M12 19v.1"],
  "‖": ["M9 6v12M15 6v12"],
  "…": ["M5 12v.1M12 12v.1M19 12v.1"],
  "✎": ["M5 19l1-4L16 5l3 3L9 18z"],
  "↪": ["M5 5v5a4 4 0 004 4h10M15 10l4 4-4 4"],
  bell: ["M6 17V11a6 6 0 0112 0v6M4 17h16M10 21h4"],
  theme: ["M20 14A8.5 8.5 0 1110 4a7 7 0 0010 10z"],
  leave: ["M10 4H5v16h5M15 8l4 4-4 4M9 12h10"],
  plus: ["M12 6v12M6 12h12"],
  minus: ["M6 12h12"],
};

export function icon(sign) {
  const [d, style] = ICONS[sign] ?? [];
  if (!d) return h("span.icon", { "aria-hidden": true }, sign);
  return h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true, class: style }, h("path", { d }));
}

// Text that may begin with a sign, as the labels that the panels share do.
export function signed(text) {
  const [sign, ...rest] = text.split(" ");
  return sign.length === 1 && ICONS[sign] ? [icon(sign), h("span", rest.join(" "))] : h("span", text);
}

export const cap = (key) => key && h("kbd", { "aria-hidden": true }, key);

// `act(atMs)` gets the time at which the button went down, so it applies to what was then on show.
export function button({ action, text, key, tone }, act, attributes = {}) {
  const onclick = (event) => act(beganMs(event));
  return h(
    "button.button",
    { type: "button", key: action, "data-action": action, "data-tone": tone, onclick, ...attributes },
    signed(text),
    cap(key),
  );
}

// It acts as it goes down.
export function stopButton({ text, below, key }, stop) {
  const attributes = { type: "button", onpointerdown: stop, onclick: (event) => event.detail || stop() };
  return h("button.stop", { key: text, ...attributes }, icon("■"), h("span", text, below && h("small", below)), cap(key));
}

export const bar = (share) => h("span.bar", h("i", { style: `width: ${100 * share}%` }));

export function card(name, title, aside, ...children) {
  return h(
    "section.card",
    { key: name, class: name, "aria-label": title },
    h("header", h("h2", title), aside && h("span.aside", aside)),
    children,
  );
}

// A browser lets only a secure page write to the clipboard. Elsewhere the text is left selected.
export function copyable(text) {
  const onclick = ({ currentTarget }) => {
    getSelection().selectAllChildren(currentTarget.previousSibling);
    navigator.clipboard?.writeText(text);
  };
  return h("div.copyable", { key: "copyable" }, h("code", text), h("button.button", { type: "button", onclick }, "Copy"));
}

export const empty = (text) => h("p.empty", text);

// A part that scrolls must be reachable by the keyboard.
export const scrolled = (label, ...children) =>
  h("div.scroll", { key: "scroll", tabindex: 0, role: "group", "aria-label": label }, children);

// `choose(rover)` makes the headings that name a robot into buttons. `extra(line)` ends a line.
export function lines(all, nothing, choose, extra) {
  if (!all.length) return empty(nothing);
  const line = ({ sign, text, aside, tone, heading, rover, minor }, index) =>
    h(
      "li",
      { "data-tone": tone, class: heading ? "heading" : minor && "minor" },
      !heading && !minor && icon(sign),
      choose && rover && heading
        ? h("button.text.plain", { type: "button", onclick: () => choose(rover) }, text)
        : h("span.text", text),
      aside && h("span.aside", aside),
      extra?.(all[index]),
    );
  return h("ul.lines", all.map(line));
}

export function table({ heads, rows, when_empty }) {
  if (!rows.length) return empty(when_empty);
  const head = (text) => {
    const [name, unit] = text.split("\n");
    return h("th", { scope: "col" }, name, unit && h("small", unit));
  };
  const cell = ({ text, below, tone }, column) =>
    h(column ? "td" : "th", { scope: !column && "row", "data-tone": tone }, h("b", signed(text)), h("small", { title: below }, below));
  return h("table", h("thead", h("tr", heads.map(head))), h("tbody", rows.map((row) => h("tr", row.map(cell)))));
}

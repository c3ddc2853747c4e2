// Paints the parts of a screen. teleop_ui/screen/ says what each means.

import { screen } from "./camera.js";
import { h } from "./dom.js";
import { drawing, flash, scaleOf } from "./marks.js";
import { bar, button, cap, copyable, icon, lines, scrolled, signed, table } from "./parts.js";

// `hands` takes the input: act(action, values, atMs), pick(pane, x, y, atMs), set(name, value) for a
// field or a menu, whose `values` it keeps, and `input` for what is held.
export const paint = (part, hands, title) => PAINTERS[part.part](part, hands, title);

const sized = ({ name, share }, style = "") => ({ key: name, "data-share": share || null, style: `--share: ${share}; ${style}` });
const chips = (all) => all.map(({ text, tone, minor }) => h("span.chip", { "data-tone": tone, class: minor && "minor" }, text));

export function banner({ tone, sign, title, detail, actions, clock, share, alarm }, hands) {
  return h(
    "section.banner",
    { key: "banner", "data-tone": tone, class: alarm && "alarm", "aria-label": "State" },
    h("span.disc", icon(sign)),
    h("div.words", h("h1", { "aria-live": "assertive" }, title), h("p", { tabindex: 0 }, detail)),
    clock && h("div.clock", { key: "clock", role: "timer" }, h("b", clock), bar(share)),
    actions?.parts.length > 0 && paint(actions, hands),
  );
}

const PAINTERS = {
  Group(group, hands) {
    const { name, layout, title, aside, tone } = group;
    const parts = group.parts.map((part) => paint(part, hands, title));
    const attributes = { ...sized(group, `--width: ${group.width_px}px`), class: `${name} ${layout} ${group.roomy ? "roomy" : ""}` };
    if (!group.card) return h("div", attributes, parts);
    const heading = title && h("header", h("h2", title), aside && h("span.aside", signed(aside)));
    return h("section.card", { ...attributes, "aria-label": title || null, "data-tone": tone }, heading, parts);
  },

  Text(text) {
    if (text.style === "code") return copyable(text.text);
    return text.text && h(text.style === "title" ? "h2" : "p", { ...sized(text), class: text.name, "data-style": text.style }, text.text);
  },

  Button(part, hands) {
    const taken = part.takes.map((name) => hands.values[name] ?? "");
    const values = [...part.values, ...taken];
    const texts = part.reads.map((name) => (hands.values[name] ?? "").trim());
    const act = (atMs) => hands.act(part.action, [...values, ...texts], atMs);
    const attributes = { disabled: !part.enabled || [...taken, ...texts].includes(""), "aria-pressed": part.lit, "data-aim": [part.aim, ...values].join(" ") };
    if (part.acts === "click") return button(part, act, attributes);
    const pressed = { onpointerdown: (event) => event.button === 0 && act(event.timeStamp), onclick: (event) => event.detail || act(event.timeStamp) };
    const acts = part.acts === "hold" ? hands.input.holding(part.action) : pressed;
    return h("button.button", { type: "button", key: part.action, "data-key": part.action, "data-tone": part.tone, ...attributes, ...acts }, cap(part.key), signed(part.text));
  },

  Field({ name, label, most, about, text: first }, hands) {
    if (about && hands.values[`about ${name}`] !== about) Object.assign(hands.values, { [name]: first, [`about ${name}`]: about });
    const text = hands.values[name] ?? "";
    return h("input", {
      key: name, type: about ? "text" : "search", autocomplete: "off", placeholder: label, "aria-label": label, maxlength: most,
      oninput: (event) => hands.set(name, event.target.value),
      paint: (field) => field.value !== text && (field.value = text),
    });
  },

  Menu({ name, label, options, blank }, hands) {
    if (!options.some(({ id }) => id === hands.values[name])) hands.values[name] = "";
    return h(
      "select",
      {
        key: name, "aria-label": label,
        onchange: (event) => hands.set(name, event.target.value),
        paint: (menu) => menu.value !== hands.values[name] && (menu.value = hands.values[name]),
      },
      [{ id: "", text: blank || `${label}…` }, ...options].map(({ id, text }) => h("option", { value: id }, text)),
    );
  },

  Bar: ({ filled }) => bar(filled),

  Lines(part, hands, title) {
    const beside = ({ release, text }) =>
      release && part.button &&
      button(part.button, (atMs) => hands.act(part.button.action, [release], atMs), {
        class: "small", "data-aim": release, "aria-label": `${part.button.text}: ${text}`,
      });
    return scrolled(`List: ${title}`, lines(part.lines, part.when_empty, (robot) => hands.set("filter", robot), beside));
  },

  Table: (part, hands, title) => scrolled(`Table: ${title}`, table(part)),

  Pane(pane, hands) {
    const { name, label, fill, feed, photo, fault, notice, height_px } = pane;
    const tap = (action) => (event) => hands.act(action, [], event.timeStamp);
    const zoom = (sign, action, text) => h("button.round", { type: "button", "aria-label": text, onclick: tap(action) }, icon(sign));
    const inset = (each) => h("button.inset", { type: "button", onclick: tap(each.action), class: each.fault && "faulty" }, screen(each), chips(each.high));
    const pick = (event) => {
      const box = event.currentTarget.getBoundingClientRect();
      const [across, up] = scaleOf(pane, box.width, box.height);
      const x = pane.window.x_m + (event.clientX - box.left - box.width / 2) / across;
      flash(event, hands.tripMs);
      hands.pick(name, x, pane.window.y_m - (event.clientY - box.top - box.height / 2) / up, event.timeStamp);
    };
    const ground = fill.startsWith("#") ? fill : fill && `var(--${fill})`;
    const style = (fill ? `background: ${ground};` : "border: 0; border-radius: 0;") + (height_px ? `height: ${height_px}px` : "");
    return h(
      `div.pane.${name}`,
      { ...sized(pane, style), ...hands.input.steering(pane.steerable) },
      feed && screen(pane),
      photo && h("img", { key: photo.data, src: photo.data, alt: label }),
      (pane.marks.length > 0 || pane.picking) && drawing(pane, pane.picking ? { onclick: pick, class: "picking" } : {}),
      notice && h("p.notice", { key: "notice" }, notice),
      fault && h("p.fault", { key: "fault" }, icon("✕"), fault),
      h("div.chips.high", chips(pane.high)),
      h("div.chips.low", chips(pane.low)),
      h("div.insets", pane.insets.map(inset)),
      pane.zoomable && h("div.tools", zoom("plus", "zoom_in", "Zoom in"), zoom("minus", "zoom_out", "Zoom out")),
    );
  },
};

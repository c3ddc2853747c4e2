// The operator's view below the banner: the work, the side tasks, and the keys.

import { cameras } from "./camera.js";
import { h } from "./dom.js";
import { map } from "./map.js";
import { bar, button, cap, card, empty, icon, signed } from "./parts.js";
import { workArea } from "./shapes.js";

const CAPS = {
  up: "↑", down: "↓", left: "←", right: "→", spin_left: "Q", spin_right: "E",
  fine: "Shift", creep: "C", trigger: "Space",
};

export function operatorView(seat, sights, link, input) {
  const tap = (action) => (atMs) => input.tap(action, atMs);
  const action = (label, attributes) => button(label, tap(label.action), { disabled: seat.elsewhere, ...attributes });
  const answer = (label, attributes) => action(label, { "data-aim": seat.aim, ...attributes });
  const steering = input.steering(seat.driving);
  const zoom = (sign, name, label) =>
    h("button.round", { type: "button", "aria-label": label, onclick: (event) => tap(name)(event.timeStamp) }, icon(sign));
  const shown = (name) => seat.views.includes(name);
  return [
    h(
      "div.work",
      { key: "work" },
      h(
        "div.stage",
        { class: seat.views.map((name) => `with-${name}`).join(" ") },
        shown("briefing") && briefing(seat.briefing, seat.form, answer),
        shown("question") && seat.prompt && question(seat.prompt, answer),
        shown("tool") && workArea(seat.tool, steering),
        sights.length > 0 && cameras(sights, { attributes: steering, choose: (name, atMs) => tap(name)(atMs) }),
        seat.ground &&
          map(seat.ground, {
            pick: (x_m, y_m, atMs) => link.send({ do: "pick", values: [x_m, y_m] }, atMs),
            tools: [zoom("plus", "zoom_in", "Zoom in"), zoom("minus", "zoom_out", "Zoom out")],
          }),
      ),
      (seat.inbox || seat.tank) &&
        h("div.side", seat.inbox && inbox(seat.inbox, action), seat.tank && tank(seat.tank, seat.band, action)),
      dock(seat, input, action),
    ),
    input.pull && pull(input.pull),
  ];
}

function dock(seat, input, action) {
  const key = (name) => {
    const attributes = { type: "button", "data-key": name, disabled: !seat.driving, "aria-pressed": seat.held.includes(name) };
    const acts = name === "creep" ? { onclick: (event) => input.tap("creep_latch", event.timeStamp) } : input.holding(name);
    return h("button.button", { key: name, ...attributes, ...acts }, cap(CAPS[name]), h("span", seat.legend[name]));
  };
  const keys = seat.views.includes("briefing") ? [] : Object.keys(CAPS).filter((name) => name in seat.legend);
  return h(
    "div.dock",
    { key: "dock" },
    h("div.keys", { role: "group", "aria-label": "Hold to move", class: !seat.driving && "resting" }, keys.map(key)),
    h("span.caption", seat.caption),
    h(
      "div.actions",
      seat.hand_on.map((each) => action(each)),
      !seat.driving && action({ action: "away", text: seat.availability, key: "V" }, { disabled: !seat.can_leave }),
    ),
  );
}

function pull({ from, to }) {
  const at = ([x, y]) => ({ style: `left: ${x}px; top: ${y}px` });
  return h("div.pull", { key: "pull" }, h("i", at(from)), h("b", at(to)));
}

function briefing({ heading, text, progress, share, can_continue, answered }, { options, chosen, is_scale, low, high }, action) {
  const option = (text, index) => action({ action: `option_${index + 1}`, text }, { "aria-pressed": index === chosen });
  const waits = answered || (options.length > 0 && chosen === null);
  return h(
    "section.card.briefing",
    { key: "briefing", "aria-label": "Briefing" },
    h("div.title", h("h2", heading), h("span.muted", progress)),
    bar(share),
    h("p", text),
    low && h("span.end", { key: "low" }, low),
    options.length > 0 && h(is_scale ? "div.scale" : "div.options", { key: "options", role: "group", "aria-label": "Your answer" }, options.map(option)),
    high && h("span.end.high", { key: "high" }, high),
    (can_continue || options.length > 0) &&
      action({ action: "confirm", text: "Continue", key: "Enter", tone: "info" }, waits ? { disabled: true } : {}),
  );
}

function question({ text, note, picture, fault, choices, chosen, hint, can_send, open }, action) {
  const choice = (text, index) =>
    action({ action: `number_${index + 1}`, text, key: index < 9 && String(index + 1) }, { "aria-pressed": index === chosen, disabled: !open });
  return card(
    "question", "Question", "",
    h("h3", text),
    note && h("p.muted", note),
    picture && h("div.photo", { key: picture }, h("img", { src: picture, alt: "The robot's picture for this question" })),
    fault && empty(fault),
    h("div.options", { key: "choices" }, choices.map(choice)),
    h("div.controls", { key: "send" }, h("p", hint), action({ action: "confirm", text: "Send", key: "Enter", tone: "info" }, { disabled: !can_send })),
  );
}

function inbox({ text, waiting, tally }, action) {
  const answer = (name, text, key) => action({ action: name, text, key });
  return h(
    "section.card.inbox",
    { key: "inbox", "aria-label": "Messages", "data-tone": waiting ? "warn" : "plain" },
    h("header", h("h2", "Messages"), h("span.aside", waiting > 0 && `${waiting} waiting`)),
    h("p.message", text),
    h("p.tally", tally),
    h("div.controls", answer("high", "High", "H"), answer("low", "Low", "L")),
  );
}

function tank({ level, tone, verdict, trend, pumps }, band, action) {
  const pump = ({ text, running, works }, index) =>
    action(
      { action: `pump_${index + 1}`, text, key: String(index + 1) },
      { "aria-pressed": running, ...(works ? {} : { disabled: true }) },
    );
  const glass = { role: "meter", "aria-label": "Level", "aria-valuenow": Math.round(100 * level), "aria-valuetext": verdict };
  return h(
    "section.card.tank",
    { key: "tank", "aria-label": "Tank", "data-tone": tone },
    h("header", h("h2", "Tank"), h("span.aside", signed(verdict))),
    h(
      "div.gauge",
      h("div.glass", glass, h("i", { style: `height: ${100 * level}%` }), band.map((mark) => h("b", { style: `bottom: ${100 * mark}%` }))),
      h("div.pumps", h("p.message", trend), pumps.map(pump)),
    ),
  );
}

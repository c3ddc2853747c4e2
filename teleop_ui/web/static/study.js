// The experimenter's card: a sitting's progress and sensors, with pause, redo and notes.

import { h } from "./dom.js";
import { bar, button, card, empty, scrolled, table } from "./parts.js";

const MAX_NOTE = 1000;

export function studyCard({ title, state, share, live, paused, redoable, sensors, log }, link) {
  const send = (intent, atMs) => link.send({ do: "study", ...intent }, atMs);
  const form = (name, intent, ...fields) => {
    const onsubmit = (event) => {
      event.preventDefault();
      send(intent(event.target.elements[0].value), event.timeStamp);
      event.target.reset();
    };
    return h("form.controls", { key: name, onsubmit }, fields, h("button.button", { disabled: !live }, name));
  };
  const pause = paused ? { action: "resume", text: "▶ Resume the study", tone: "info" } : { action: "pause", text: "‖ Pause the study" };
  const line = ({ text, below }) => h("li", h("span.text", text), h("span.aside", below));
  return card(
    "study", `Study: ${title}`, state,
    bar(share),
    h(
      "div.orders",
      button(pause, (atMs) => send({ action: pause.action }, atMs), { disabled: !live }),
      form(
        "Redo", (trial) => ({ action: "redo", number: Number(trial) }),
        h(
          "select", { "aria-label": "Trial to do again", required: true },
          h("option", { value: "" }, "Trial…"),
          redoable.map((number) => h("option", { key: number, value: number }, `Trial ${number}`)),
        ),
      ),
      form(
        "Add note", (text) => ({ action: "note", text }),
        h("input", { "aria-label": "Note", placeholder: "A note on this sitting", maxlength: MAX_NOTE, required: true, autocomplete: "off" }),
      ),
    ),
    h(
      "div.halves",
      h("div", scrolled("Sensors", table(sensors, "No sensor has reported."))),
      h("div", scrolled("Log of the sitting", log.length ? h("ul.lines", log.map(line)) : empty("Nothing has happened yet."))),
    ),
  );
}

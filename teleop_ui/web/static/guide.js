// What a first visit teaches. It never covers an offer or the stop.

import { h } from "./dom.js";
import { button, card } from "./parts.js";

const keys = (...names) => h("span.caps", names.map((name) => h("kbd", name)));

const STEPS = [
  {
    title: "A robot asks",
    text: "The banner says what went wrong. Accept, or decline so that the next operator is asked.",
    rows: [["Accept", keys("Enter"), "A"], ["Decline", keys("N"), "Y"]],
  },
  {
    title: "Hold to move",
    text: "Nothing moves unless you hold it. You can also press on the picture and pull.",
    rows: [["Move", keys("↑", "←", "↓", "→"), "stick"], ["Grip", keys("Space"), "A"]],
  },
  {
    title: "With an arm",
    text: "Put the blue ring round the thing, or click it and send that step. Then reach in and grip.",
    rows: [["Reach in, out", keys("K", "I"), "stick"], ["Open", keys("G", "Enter"), "↑, A"]],
  },
  {
    title: "Stop at any time",
    text: "A stop holds until you release it. Leaving this tab lets go of every key.",
    rows: [["Stop", keys("Esc"), "B"], ["Release the stop", keys("R"), ""]],
  },
  {
    title: "Hand back",
    text: "Finish when the robot can go on alone, and confirm. Mark yourself away when you leave your seat.",
    rows: [["Finish", keys("F", "Enter"), "Y, A"], ["Away", keys("V"), ""]],
  },
];

export function guide(dismiss, offered) {
  const row = ([name, caps, pad]) => h("div", h("dt", name), h("dd", caps, h("span.pad", pad && `pad ${pad}`)));
  const step = ({ title, text, rows }) => h("li", h("h3", title), h("p", text), h("dl", rows.map(row)));
  const done = button({ text: "Got it", tone: "info" }, dismiss);
  return card(offered ? "guide offered" : "guide", "How it works", done, h("ol", STEPS.map(step)));
}

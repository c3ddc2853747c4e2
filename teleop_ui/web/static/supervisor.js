// The fleet, for supervisors and viewers. The server leaves out what a viewer may not see or do.

import { cameras } from "./camera.js";
import { charts } from "./charts.js";
import { h } from "./dom.js";
import { map } from "./map.js";
import { button, card, lines, scrolled, table } from "./parts.js";
import { studyCard } from "./study.js";

export class Supervisor {
  filter = "";
  #chosen = { request: "", operator: "" };
  #link;
  #filtered;
  #redraw;

  constructor(link, filtered, redraw) {
    [this.#link, this.#filtered, this.#redraw] = [link, filtered, redraw];
  }

  view(fleet, sights) {
    const choose = (rover) => this.#setFilter(rover);
    const listed = (name, title, all, nothing, ...more) =>
      card(name, title, "", scrolled(`List: ${title}`, lines(all, nothing, choose)), more);
    const overview = h(
      "div.overview",
      { key: "fleet" },
      h("dl.tiles", fleet.tiles.map(({ text, below, tone }) => h("div", { "data-tone": tone }, h("dt", below), h("dd", text)))),
      this.#robots(fleet, choose),
      listed("requests", "Open requests", fleet.requests, "No request is open.", this.#reassignment(fleet.reassignable)),
      h("div.sights", { key: "sights" }, sights.length > 0 && cameras(sights), map(fleet.ground)),
      card("team", "Operators", "", scrolled("Table of operators", table(fleet.team, "The mission has named no operator yet."))),
      fleet.choices && listed("choices", "Who was chosen, and why", fleet.choices, "Nobody has been asked yet."),
      listed("events", "Faults and outcomes", fleet.events, "No outcomes or faults yet."),
      fleet.charts && card("learning", "Learning", "score/s at each choice: estimate ± 1 sd, and dots for what was earned", charts(fleet.charts)),
    );
    return [fleet.study && studyCard(fleet.study, this.#link), overview];
  }

  #setFilter(text) {
    this.filter = text;
    this.#filtered();
    this.#redraw();
  }

  #robots({ tally, robots, single, reassignable }, choose) {
    const stop = () => this.#link.stop("fleet", single.title);
    const release = ({ release: key, text }) =>
      key &&
      button({ action: key, text: "Release" }, (atMs) => this.#link.send({ do: "rover", action: "release", text: key }, atMs), {
        class: "small", "aria-label": `Release: ${text}`,
      });
    const search = h("input", {
      key: "filter", type: "search", placeholder: "Filter by name or state", "aria-label": "Filter the robots", maxlength: 100,
      oninput: (event) => this.#setFilter(event.target.value),
      paint: (input) => input.value !== this.filter && (input.value = this.filter),
    });
    return card(
      "robots", "Robots", tally, search,
      single?.buttons.length > 0 &&
        h("div.controls", { key: single.title }, single.buttons.map((each) => button(each, stop))),
      scrolled("List of robots", lines(robots, this.filter ? "No robot matches." : "No robot has reported yet.", choose, reassignable && release)),
    );
  }

  // A choice is kept by its id, so that a list that shifts cannot change it.
  #reassignment(options) {
    if (!options?.request.length) return null;
    const value = (kind) => {
      const ids = options[kind].map(([id]) => id);
      return ids.includes(this.#chosen[kind]) ? this.#chosen[kind] : "";
    };
    const select = (kind, label) =>
      h(
        "select",
        {
          "aria-label": label,
          onchange: (event) => ((this.#chosen[kind] = event.target.value), this.#redraw()),
          paint: (element) => element.value !== value(kind) && (element.value = value(kind)),
        },
        h("option", { value: "" }, `${label}…`),
        options[kind].map(([id, text]) => h("option", { value: id }, text)),
      );
    const send = (atMs) => this.#link.send({ do: "reassign", text: value("request"), action: value("operator") }, atMs);
    return h(
      "div.controls",
      { key: "reassign" },
      select("request", "Request"),
      select("operator", "Operator"),
      button({ text: "Reassign" }, send, {
        disabled: !(value("request") && value("operator")), "data-aim": `${value("request")} ${value("operator")}`,
      }),
    );
  }
}

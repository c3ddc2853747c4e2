// Where and why robots fail: places and causes by what they cost, on the site's map.

import { h } from "./dom.js";
import { Filters, get } from "./filters.js";
import { bar, button, card, empty, icon } from "./parts.js";

const PERIODS = { "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days", "365d": "Last year" };
const TRENDS = { rising: "bad", falling: "good", steady: "plain" };
const FIRST = 5;
const LEAST_SPAN_M = 20;

export class Failures {
  #filters = new Filters(() => this.#load(), { since: "30d" });
  #found = null;
  #loads = 0;
  #chosen = 0;
  #all = {};
  #maps = new Map();
  #redraw;

  constructor(redraw) {
    this.#redraw = redraw;
  }

  show() {
    this.#maps.clear();
    this.#load();
  }

  async #load() {
    const load = ++this.#loads;
    const found = await get(`api/failures?${this.#filters.query()}`);
    if (load !== this.#loads) return;
    this.#found = { choices: this.#found?.choices, ...found };
    this.#choose(0);
  }

  async #choose(index) {
    this.#chosen = index;
    this.#redraw();
    const site = this.#found.places?.[index]?.site;
    if (site === undefined || this.#maps.has(site)) return;
    this.#maps.set(site, null);
    this.#maps.set(site, (await get(`api/failures/map?${new URLSearchParams({ site })}`)).map);
    this.#redraw();
  }

  view() {
    const { whole, places, causes, unplaced, choices = {}, notice, error, dated = true } = this.#found ?? {};
    const filters = this.#filters;
    const nothing = this.#found ? (error ?? "No robot asked for help in this period.") : "Loading…";
    const lacking = unplaced > 0 && `${unplaced} gave no position`;
    return h(
      "div.review",
      { key: "failures" },
      h(
        "div.filters",
        { key: "filters" },
        dated && filters.menu("since", "Period", PERIODS, "All time"),
        filters.menu("site", "Site", choices.site),
        filters.menu("robot", "Robot", choices.robot),
        filters.menu("task", "Task", choices.task),
        button({ text: "Refresh" }, () => this.show()),
      ),
      notice && h("p.card.lacking", { "data-tone": "warn", role: "status" }, notice),
      whole ? this.#totals(whole) : h("div.card.lacking", empty(nothing)),
      whole && places.length > 0 && [card("places", "Places that cost most", lacking, this.#ranking("places", places)), this.#map(places)],
      whole && card("causes", "Causes that cost most", "Cost is downtime plus human time", this.#ranking("causes", causes)),
    );
  }

  #totals({ requests, downtime, human, counts, trend }) {
    const tile = (label, ...value) => h("div.card", h("span.muted", label), h("b", value));
    return h(
      "div.totals",
      tile("Requests", requests.toLocaleString()),
      tile("Downtime", downtime),
      tile("Human time", human),
      tile("Trend", this.#trend(counts, trend)),
    );
  }

  #trend(counts, trend) {
    const [most, label] = [Math.max(...counts), `Requests in each ${this.#found.step}, oldest first: ${counts.join(", ")}`];
    const column = (count, index) => {
      const height = 1 + (19 * count) / most;
      return h("rect", { x: 6 * index, y: 20 - height, width: 4.5, height, opacity: count ? 1 : 0.3 });
    };
    return h(
      "span.trend",
      { "data-tone": TRENDS[trend], title: label },
      h("svg", { viewBox: `0 0 ${6 * counts.length} 20`, role: "img", "aria-label": label }, counts.map(column)),
      trend,
    );
  }

  #ranking(name, groups) {
    const placed = name === "places";
    const row = (group, index) => {
      const where = placed && [group.site_name, `x ${group.x_m.toFixed(1)} m, y ${group.y_m.toFixed(1)} m`].filter(Boolean).join(" · ");
      const choose = () => {
        this.#choose(index);
        document.querySelector(".ground")?.scrollIntoView({ block: "nearest" });
      };
      const video = ({ number, when, done }) => h("a", { href: `#history/${number}`, title: done }, icon("▶"), when);
      return h(
        "li",
        { "aria-current": placed && index === this.#chosen ? true : null },
        placed
          ? h("button.rank", { type: "button", "aria-label": `Show place ${index + 1} on the map`, onclick: choose }, `${index + 1}`)
          : h("span.rank", `${index + 1}`),
        h("div.what", h("b", group.cause), h("span.muted", [where, group.robots, group.other_causes].filter(Boolean).join(" · "))),
        h("div.share", h("b", `${Math.round(100 * group.share)}% of the cost`), bar(group.share)),
        h("span.cost", `${count(group.requests)} · ${group.downtime} down · ${group.human} of human time`),
        this.#trend(group.counts, group.trend),
        h("span.videos", group.latest.map(video)),
      );
    };
    const more = () => ((this.#all[name] = true), this.#redraw());
    return [
      h("ol.ranking", (this.#all[name] ? groups : groups.slice(0, FIRST)).map(row)),
      !this.#all[name] && groups.length > FIRST && button({ text: `Show the top ${groups.length}` }, more),
    ];
  }

  // In metres, with y turned over. It shows the site of the chosen place.
  #map(places) {
    const { site, site_name } = places[this.#chosen];
    const own = places.map((place, index) => ({ ...place, index })).filter((place) => place.site === site);
    const ground = this.#maps.get(site);
    const [xs, ys] = [own.map((place) => place.x_m), own.map((place) => -place.y_m)];
    const reach = (values) => Math.max(...values) - Math.min(...values);
    const middle = (values) => (Math.max(...values) + Math.min(...values)) / 2;
    const height = 1.4 * Math.max(0.75 * reach(xs), reach(ys), LEAST_SPAN_M);
    const [width, unit] = [height / 0.75, height / 100];
    const [left, top] = [middle(xs) - width / 2, middle(ys) - height / 2];
    const scale = 10 ** Math.floor(Math.log10(width / 3));
    const spot = ({ x_m, y_m, share, index }) =>
      h(
        "g.spot",
        { transform: `translate(${x_m} ${-y_m}) scale(${unit})`, class: index === this.#chosen && "chosen", onclick: () => this.#choose(index) },
        h("circle", { r: 2.2 + 2.8 * Math.sqrt(share / (own[0].share || 1)) }),
        h("text", `${index + 1}`),
      );
    const picture = ground && {
      href: ground.png, width: ground.width_m, height: ground.height_m, y: -ground.height_m, class: !ground.smooth && "cells",
      preserveAspectRatio: "none", transform: `translate(${ground.x_m} ${-ground.y_m}) rotate(${(-180 * ground.yaw_rad) / Math.PI})`,
    };
    return card(
      "ground",
      site_name || "Map",
      "Larger circles cost more",
      h(
        "svg",
        { viewBox: `${left} ${top} ${width} ${height}`, role: "img", "aria-label": "The places on the map, by their rank" },
        h("g", picture && h("image", picture)),
        h("g", own.reverse().map(spot)),
        h(
          "g.scale",
          { transform: `translate(${left + 4 * unit} ${top + 96 * unit}) scale(${unit})` },
          h("path", { d: `M0 -1V0H${scale / unit}V-1` }),
          h("text", { y: -2.5 }, `${scale} m`),
        ),
      ),
    );
  }
}

const count = (requests) => (requests === 1 ? "1 request" : `${requests.toLocaleString()} requests`);

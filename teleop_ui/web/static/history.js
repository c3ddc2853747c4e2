// Past requests, and one of them with its video and its outcome.

import { h } from "./dom.js";
import { Filters, get } from "./filters.js";
import { button, card, empty, icon, lines, scrolled } from "./parts.js";

const LONGEST_GAP_MS = 1500;
const LOADING = -1;

export class History {
  #list = { requests: null, older: 0 };
  #filters = new Filters(() => this.#load());
  #choices = {};
  #folded = true; // On a phone.
  #loads = 0;
  #open = null;
  #frame = 0;
  #playing = 0; // A timer, or LOADING.
  #shownMs = 0;
  #redraw;

  constructor(redraw) {
    this.#redraw = redraw;
  }

  // `number` is that of the request to open, or 0.
  async show(number) {
    this.#pause();
    [this.#open, this.#frame] = [number ? { number } : null, 0];
    if (!this.#list.requests) this.#load();
    if (!number) return;
    const found = await get(`api/history/${number}`);
    if (this.#open?.number === number) this.#open = { number, ...found };
    this.#redraw();
  }

  leave() {
    this.#pause();
    this.#loads++;
    this.#list = { requests: null, older: 0 };
  }

  // Only the latest load counts, so a double click adds no row twice.
  async #load(before) {
    const load = ++this.#loads;
    const page = await get(`api/history?${this.#filters.query(before && { before })}`);
    if (load !== this.#loads) return;
    const requests = [...(before ? this.#list.requests : []), ...(page.requests ?? [])];
    this.#list = { older: before, ...page, requests };
    this.#choices = page.choices ?? this.#choices;
    this.#redraw();
  }

  view() {
    const refresh = button({ text: "Refresh" }, () => this.#load(), { class: "small" });
    const download = h("a.button.small", { href: `api/history/requests.csv?${this.#filters.query()}`, download: "" }, "Download CSV");
    return [
      this.#filterBar(),
      this.#list.notice && h("p.card.lacking", { key: "notice", "data-tone": "warn", role: "status" }, this.#list.notice),
      h(
        "div.archive",
        { key: "history", class: this.#open && "opened" },
        card("past", "Past requests", [download, refresh], scrolled("List of past requests", this.#rows())),
        card("request", "Request", this.#open && h("a", { href: "#history" }, "Close"), this.#details()),
      ),
    ];
  }

  #filterBar() {
    const [filters, choices] = [this.#filters, this.#choices];
    const fold = () => ((this.#folded = !this.#folded), this.#redraw());
    const given = filters.given.filter(([name]) => name !== "filter").length;
    const labels = { site: "Site", robot: "Robot", task: "Task", operator: "Person", mode: "Mode", ending: "Ending" };
    return h(
      "div.filters",
      { key: "filters", class: this.#folded && "folded" },
      filters.field("filter", "Search", { type: "search", maxlength: 100, placeholder: "Words of a reason, note or answer" }),
      Object.entries(labels).map(([name, label]) => filters.menu(name, label, choices[name])),
      this.#list.dated !== false && [filters.field("since", "From", { type: "date" }), filters.field("until", "To", { type: "date" })],
      button({ action: "fold", text: given ? `Filters (${given})` : "Filters" }, fold, { class: "fold", "aria-expanded": !this.#folded }),
      filters.given.length > 0 && button({ action: "clear", text: "Clear" }, () => filters.set({})),
    );
  }

  #rows() {
    const { requests, older, error } = this.#list;
    if (!requests) return empty("Loading…");
    const row = ({ number, tone, sign, title, site, reason, who, when, ending }) =>
      h(
        "li",
        h(
          "a",
          { href: `#history/${number}`, "data-tone": tone, "aria-current": number === this.#open?.number },
          icon(sign),
          h("span.text", h("b", title), h("span.muted.reason", reason), h("span.muted", [site, who].filter(Boolean).join(" · "))),
          h("span.aside", h("b", ending), h("span.muted", when)),
        ),
      );
    return [
      requests.length ? h("ul.rows", requests.map(row)) : !error && empty(this.#filters.given.length ? "No request matches." : "No request has closed yet."),
      error && empty(error),
      older > 0 && button({ text: "Show older requests" }, () => this.#load(older)),
    ];
  }

  #details() {
    const open = this.#open;
    if (!open) return empty("Choose a request to see its video and how it ended.");
    if (!open.title) return empty(open.error ?? "Loading…");
    return scrolled(
      "Video and course of the request",
      h("div.title", h("h3", open.title), h("span.pill", { "data-tone": open.tone }, open.ending)),
      h("dl.facts", open.facts.map(([name, value]) => h("div", h("dt", name), h("dd", value)))),
      open.question && question(open.question),
      h("div.replay", { key: "course" }, this.#player(open), lines(open.lines, "")),
    );
  }

  #player({ number, frames_s, no_video }) {
    if (!frames_s.length) return h("div.player", empty(no_video));
    const seek = (event) => {
      this.#pause();
      this.#frame = Number(event.target.value);
      this.#redraw();
    };
    const next = () => this.#playing === LOADING && this.#play();
    const time = `${Math.round(frames_s[this.#frame])} s`;
    return h(
      "div.player",
      h("img", { src: `api/history/${number}/frames/${this.#frame}`, alt: `The robot's camera at ${time}`, onload: next, onerror: next }),
      h(
        "div.transport",
        button({ action: "play", text: this.#playing ? "‖ Pause" : "▶ Play" }, () => this.#toggle()),
        h("input", {
          type: "range", max: frames_s.length - 1, "aria-label": "Time since the request", "aria-valuetext": time,
          oninput: seek, paint: (slider) => (slider.value = this.#frame),
        }),
        h("span", time),
      ),
    );
  }

  #toggle() {
    if (this.#playing) this.#pause();
    else if (this.#open.frames_s.length > 1) this.#show((this.#frame + 1) % this.#open.frames_s.length);
    this.#redraw();
  }

  #show(frame) {
    [this.#frame, this.#playing, this.#shownMs] = [frame, LOADING, performance.now()];
    this.#redraw();
  }

  // Once a frame has come. Those that fell due meanwhile are skipped, so a slow link keeps time.
  #play() {
    const times_s = this.#open.frames_s;
    const reached_s = times_s[this.#frame] + (performance.now() - this.#shownMs) / 1000;
    const next = Math.max(times_s.findLastIndex((time_s) => time_s <= reached_s), this.#frame + 1);
    const gapMs = Math.min(1000 * (times_s[next] - reached_s), LONGEST_GAP_MS);
    this.#playing = next < times_s.length ? setTimeout(() => this.#show(next), gapMs) : 0;
    this.#redraw();
  }

  #pause() {
    clearTimeout(this.#playing);
    this.#playing = 0;
  }
}

function question({ text, choices, picture }) {
  const lacking = "The question had no picture, or its recording has been deleted.";
  return h(
    "div.replay",
    { key: "question" },
    h("div.player", picture ? h("img", { src: picture, alt: "The picture that came with the question" }) : h("p.muted", lacking)),
    h("div", h("p", h("b", text)), lines(choices, "No answer was given.")),
  );
}

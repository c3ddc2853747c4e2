// The page's frame: who is signed in, which view is on show, and the state of the link.

import { guardControls, lookAtControls } from "./aim.js";
import * as alerts from "./alerts.js";
import { keepOnly, showFrame, video } from "./camera.js";
import { h, render } from "./dom.js";
import { showLogin, signOut, start, whoAmI } from "./login.js";
import { Failures } from "./failures.js";
import { guide } from "./guide.js";
import { History } from "./history.js";
import { Input } from "./input.js";
import { Link } from "./link.js";
import { repaintAll } from "./marks.js";
import { Note } from "./note.js";
import { banner, paint } from "./paint.js";
import { icon, stopButton } from "./parts.js";
import { studyCard } from "./study.js";

const TABS = { drive: "Drive", fleet: "Fleet", history: "History", failures: "Failures" };
const NOTICE_MS = 5000;
const UNDELIVERED_MS = 700;
const CONNECTING = { tone: "plain", sign: "…", title: "Connecting", detail: "Waiting for the server." };

const root = document.getElementById("app");
const dark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.theme ?? (dark.matches ? "dark" : "light");
  repaintAll();
}

function switchTheme() {
  localStorage.theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  applyTheme();
}

class Console {
  #you;
  #tab = "";
  #route = "";
  #phase = ""; // Of a study. It outlasts the server, which starts anew for each part.
  #notice = "";
  #noticeTimer = 0;
  #due = false;
  #teaching;
  #touched = false; // Until then, a seat that comes just after the page brings its tab forward.
  #taking = null; // The robot that the person asked to take, whose lease brings the Drive tab forward.
  #form;
  #values = {}; // Of the fields and menus.

  constructor(you) {
    const redraw = () => this.#redraw();
    this.#you = you;
    this.#teaching = !localStorage[`taught ${you.name}`];
    this.link = new Link({
      opened: () => (this.#tellView(), this.input.tellFocus()),
      changed: () => this.#follow(),
      frame: (slot, bytes, answer) => showFrame(this.link.view.cameras[slot], bytes, answer),
      notice: (text) => this.#say(text),
      lost: async () => (await whoAmI()) === null && start("#ended"),
      signedOut: () => start("#ended"),
    });
    video.changed = () => this.#tellView();
    this.note = new Note(this.link, redraw);
    const stop = () => {
      const helping = you.role === "operator" && !this.link.view.seat?.idle;
      return this.#tab === "drive" || helping ? this.#stopOne() : this.#stopAll();
    };
    this.input = new Input(this.link, this.note, { seated: () => this.#tab === "drive", stop, redraw });
    this.history = new History(redraw);
    this.failures = new Failures(redraw);
    addEventListener("hashchange", () => this.#follow());
    document.addEventListener("visibilitychange", () => this.#tellView());
    for (const touch of ["pointerup", "keydown"]) addEventListener(touch, () => alerts.allowSound().then(redraw));
    for (const touch of ["pointerdown", "keydown", "wheel"]) addEventListener(touch, () => (this.#touched = true), true);
    // A click leaves the keyboard with the page, so that Enter and Space do not press the button again.
    addEventListener("mousedown", (event) => event.target.closest("button, nav a") && event.preventDefault());
    guardControls();
    this.#follow();
  }

  #follow() {
    const { tabs = [], call = null, cameras = [], seat } = this.link.view;
    keepOnly(cameras);
    alerts.follow(call);
    this.note.follow(seat);
    if (seat?.driving && this.#taking?.robot === seat.rover) {
      if (performance.now() < this.#taking.untilMs) location.hash = "#drive";
      this.#taking = null;
    }
    const [wanted, number] = location.hash.slice(1).split("/");
    const tab = [wanted, this.#touched && this.#tab, ...tabs].find((name) => tabs.includes(name)) ?? "";
    if (`${tab} ${number}` !== this.#route) {
      [this.#tab, this.#route] = [tab, `${tab} ${number}`];
      if (tab === "history") this.history.show(Number(number) || 0);
      else this.history.leave();
      if (tab === "failures") this.failures.show();
      if (tab === "fleet" && number) this.#values.filter = number;
      if (tab === "drive") document.activeElement?.blur();
      this.#tellView();
    }
    this.#redraw();
  }

  #stopOne() {
    const rover = this.link.view.seat?.rover;
    if (rover) this.link.stop("seat", rover);
  }

  #stopAll() {
    if (this.#you.role === "supervisor" && !this.link.view.results) this.link.stop("fleet", "");
  }

  #tellView() {
    this.link.send({ do: "look", number: Number(video.h264), action: document.hidden ? "" : this.#tab, text: this.#values.filter ?? "", texts: [this.#values.site ?? ""] });
  }

  #say(text) {
    clearTimeout(this.#noticeTimer);
    this.#notice = text;
    this.#noticeTimer = text && setTimeout(() => this.#say(""), NOTICE_MS);
    this.#redraw();
  }

  #teach(teaching) {
    this.#teaching = teaching;
    localStorage[`taught ${this.#you.name}`] = "yes";
    this.#redraw();
  }

  #redraw() {
    if (this.#due) return;
    this.#due = true;
    requestAnimationFrame(() => {
      this.#due = false;
      render(root, this.#header(), this.#main());
      this.#showForm();
      lookAtControls();
    });
  }

  // A form opens at the top of the tab, which may have been scrolled away.
  #showForm() {
    const title = this.link.view.form?.title;
    if (title && title !== this.#form) {
      scrollTo(0, 0);
      document.querySelector(".form input")?.focus();
    }
    if (!title && this.#form) this.#values.new_name = "";
    this.#form = title;
  }

  #header() {
    const { view, state } = this.link;
    const tabs = view.tabs ?? [];
    const offer = this.#tab !== "drive" && view.call?.kind === "offer" && view.call;
    const tab = (name) =>
      h("a", { href: `#${name}`, class: name === "drive" && offer && "calling", "aria-current": name === this.#tab ? "page" : null }, TABS[name]);
    const tool = (sign, label, onclick, attributes) =>
      h("button.round", { key: sign, type: "button", "aria-label": label, title: label, onclick, ...attributes }, icon(sign));
    const linked = { live: "Connected", connecting: "Connecting", stalled: "Stalled", lost: "Disconnected" };
    const slow = state === "live" && view.round_trip_ms >= 50 ? ` · ${view.round_trip_ms} ms` : "";
    return h(
      "header.masthead",
      h("span.brand", h("img", { src: "static/mark.svg", alt: "", width: 26, height: 26 }), h("b", "Assist")),
      h("nav", { "aria-label": "Views" }, tabs.length > 1 && tabs.map(tab)),
      h("span.call", { role: "status" }, offer && `${offer.title} · ${view.seat.banner.clock}`),
      !view.results && h("span.signal", { "data-tone": state === "live" ? "good" : "bad" }, icon("●"), h("span", linked[state] + slow)),
      !alerts.alertsAreOn() &&
        tool("bell", "Turn on sound and notifications", () => alerts.turnAlertsOn().then(() => this.#redraw()), { class: "unset" }),
      this.#tab === "drive" && view.seat?.idle && tool("?", "How it works", () => this.#teach(!this.#teaching), { "aria-pressed": this.#teaching }),
      tool("theme", "Light or dark", switchTheme, { class: "theme" }),
      h("span.who", { key: "who" }, h("b", this.#you.name), h("span", this.#you.role)),
      tool("leave", "Sign out", () => signOut().catch(() => this.#say("The server cannot be reached, so you are still signed in."))),
    );
  }

  #hands() {
    const { link, input } = this;
    const order = (action, texts, atMs) => {
      if (action === "take_control") this.#taking = { robot: texts[0], untilMs: performance.now() + NOTICE_MS };
      if (action === "stop") link.stop("fleet", texts[0]);
      else link.send({ do: "order", action, texts }, atMs);
    };
    return {
      input,
      values: this.#values,
      act: this.#tab === "drive" ? (action, _, atMs) => input.tap(action, atMs) : order,
      tripMs: link.tripMs,
      pick: (action, x, y, atMs) => link.send({ do: "pick", action, values: [x, y] }, atMs),
      set: (name, value) => {
        this.#values[name] = value;
        this.#tellView();
        this.#redraw();
      },
    };
  }

  #main() {
    const { link, input } = this;
    const { seat, fleet, form, study, headline, results } = link.view;
    const stale = link.state !== "live" && !results;
    const [driving, hands, trouble] = [this.#tab === "drive", this.#hands(), this.#trouble()];
    const offered = link.view.call?.kind === "offer" && !seat.phase; // A newcomer may have come to a robot that waits.
    const teaching = driving && this.#teaching && (seat?.idle || offered) && guide(() => this.#teach(false), offered);
    return h(
      "main",
      { class: this.#tab },
      h("div.top", banner(trouble ?? (driving ? seat?.banner : headline) ?? CONNECTING, hands), this.#stops()),
      h(
        "div.body",
        { class: stale && "stale", "aria-disabled": stale || null },
        results && paint(results, hands),
        driving && this.note.view((action, atMs) => input.tap(action, atMs)),
        teaching,
        driving && seat?.body && [paint(seat.body, hands), input.pullView()],
        this.#tab === "fleet" && fleet && [study && studyCard(study, link), form && paint(form, hands), paint(fleet, hands)],
        this.#tab === "history" && this.history.view(),
        this.#tab === "failures" && this.failures.view(),
      ),
      h("p.toast", { role: "status" }, this.#notice || (driving && seat?.notice)),
    );
  }

  // The same on every tab. Esc works the one that belongs to the tab.
  #stops() {
    const [rover, all] = [this.link.view.seat?.rover, this.#you.role === "supervisor" && !this.link.view.results];
    const driving = this.#tab === "drive";
    return h(
      "div.stops",
      { key: "stops" },
      rover && stopButton({ text: "STOP", below: (all || !driving) && rover, key: (driving || !(all || this.link.view.seat.idle)) && "Esc" }, () => this.#stopOne()),
      all && stopButton({ text: "STOP ALL", key: !driving && "Esc" }, () => this.#stopAll()),
    );
  }

  // What the server cannot tell us.
  #trouble() {
    const { state, stops, refusal, view } = this.link;
    if (view.results) return { tone: "good", sign: "✓", title: "The run is over", detail: "You can close this tab." };
    if ([...stops.values()].some(({ madeMs }) => performance.now() - madeMs > UNDELIVERED_MS)) {
      const detail = "The server has not confirmed it, so the robot may be moving. This page keeps trying: leave it open.";
      return { tone: "bad", sign: "!", title: "STOP NOT DELIVERED", detail, alarm: true };
    }
    this.#phase = view.seat?.phase ?? view.study?.phase ?? this.#phase;
    if (this.#phase === "interval") return { tone: "plain", sign: "…", title: "The next part is starting", detail: "Leave this page open." };
    if (state === "live" || state === "connecting") return null;
    if (this.#phase === "done") return { tone: "good", sign: "✓", title: "The sitting is over", detail: "You can close this tab." };
    const title = state === "stalled" ? "The connection has stalled" : "Disconnected";
    const detail = `${refusal || "No word from the server."} Nothing that you hold moves a robot, and what you see is old. Trying again…`;
    return { tone: "bad", sign: "✕", title, detail };
  }
}

async function begin() {
  const you = await whoAmI();
  if (you === undefined) setTimeout(begin, 1000);
  else if (you) new Console(you);
  else showLogin(root);
}

dark.onchange = applyTheme;
applyTheme();
begin();

// The socket. It keeps the server's view, and names in each intent the message last seen.

// These two are beyond the link's round trip.
const STALLED_MS = 1200;
const DEAD_MS = 4000;
const OPENING_MS = 35000; // Three round trips of the slowest link.
const RETRY_MS = 500;
const REPEAT_STOP_MS = 1000;
const KEPT_TICKS = 600;
const SIGNED_OUT = 4401;

export class Link {
  view = {};
  state = "connecting"; // Or "live", "stalled" or "lost".
  refusal = ""; // The server's reason for closing.
  stops = new Map(); // Made here, and not yet confirmed by the server.
  #tab = crypto.getRandomValues(new Uint32Array(2)).join("-");
  #socket;
  #ticks = [];
  #heardMs = 0;
  #openingMs = 0; // How long the socket took to open, which is at least a round trip.
  #stopCount = 0;
  #on;

  // `on` has opened(), changed(), frame(slot, bytes, answer), notice(text), lost() and signedOut().
  constructor(on) {
    this.#on = on;
    this.#open();
    setInterval(() => this.#watch(), 200);
    addEventListener("pagehide", () => this.#socket.close());
  }

  get tripMs() {
    return (this.#socket.readyState === WebSocket.OPEN && this.view.round_trip_ms) || this.#openingMs;
  }

  // `atMs` is when the person acted: an event that waited in a frozen page gets an old tick.
  send(intent, atMs = performance.now()) {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    const tick = this.#ticks.findLast((each) => each.atMs <= atMs)?.number ?? 0;
    this.#socket.send(JSON.stringify({ ...intent, tick }));
  }

  // The one intent that is repeated, over a new socket too, until the server has it.
  stop(action, rover) {
    const stop = { number: ++this.#stopCount, action, text: rover };
    this.stops.set(`${action} ${rover}`, { stop, madeMs: performance.now(), sentMs: -Infinity });
    this.#sendStops();
  }

  #sendStops() {
    for (const pending of this.stops.values()) {
      if (performance.now() - pending.sentMs < REPEAT_STOP_MS) continue;
      if (this.#socket.readyState === WebSocket.OPEN) pending.sentMs = performance.now();
      this.send({ do: "stop", ...pending.stop });
    }
  }

  #open() {
    const address = new URL("api/socket", document.baseURI);
    address.protocol = address.protocol.replace("http", "ws");
    address.search = new URLSearchParams({ tab: this.#tab, seat: this.view.seat?.elsewhere ? 0 : 1 });
    this.#socket = new WebSocket(address);
    this.#socket.binaryType = "arraybuffer";
    this.#ticks = [];
    this.#heardMs = performance.now();
    this.#openingMs = OPENING_MS;
    this.#socket.onopen = () => {
      [this.#openingMs, this.#heardMs] = [performance.now() - this.#heardMs, performance.now()];
      this.#on.opened();
    };
    this.#socket.onclose = (event) => this.#lose(event);
    this.#socket.onmessage = ({ data }) =>
      typeof data === "string" ? this.#hear(JSON.parse(data)) : this.#see(data);
  }

  #hear({ tick, changes = [], notice, stopped = [] }) {
    this.#heardMs = performance.now();
    this.#ticks = [...this.#ticks.slice(-KEPT_TICKS), { number: tick, atMs: this.#heardMs }];
    for (const [place, value] of changes) this.view = put(this.view, place, value);
    for (const [key, { stop }] of this.stops) if (stopped.includes(stop.number)) this.stops.delete(key);
    this.#sendStops();
    this.send({ do: "echo" });
    if (notice) this.#on.notice(notice);
    if (changes.length || stopped.length || this.state !== "live") {
      [this.state, this.refusal] = ["live", ""];
      this.#on.changed();
    }
  }

  #see(data) {
    const [head, socket, cameMs] = [new DataView(data), this.#socket, performance.now()];
    const answer = (drawn) => {
      const [action, values] = [drawn ? "" : "lost", [(performance.now() - cameMs) / 1000]];
      if (socket === this.#socket) this.send({ do: "drawn", number: head.getUint32(1), action, values });
    };
    this.#on.frame(head.getUint8(0), new Uint8Array(data, 5), answer);
  }

  #watch() {
    const silentMs = performance.now() - this.#heardMs - this.tripMs;
    if (silentMs > DEAD_MS && this.#socket.onclose) this.#lose({});
    else if (silentMs > STALLED_MS && this.state === "live") this.state = "stalled";
    if (this.state !== "live" || this.stops.size) this.#on.changed();
  }

  #lose({ code, reason }) {
    this.#socket.onclose = this.#socket.onmessage = this.#socket.onopen = null;
    this.#socket.close();
    if (code === SIGNED_OUT) return this.#on.signedOut();
    [this.state, this.refusal] = ["lost", reason || this.refusal];
    this.#on.lost();
    setTimeout(() => this.#open(), reason ? 4 * RETRY_MS : RETRY_MS);
  }
}

// A copy along the way to the place, so that what has not changed keeps its identity.
function put(whole, [key, ...rest], value) {
  if (key === undefined) return value;
  const copy = Array.isArray(whole) ? [...whole] : { ...whole };
  copy[key] = put(whole[key], rest, value);
  return copy;
}

// A sound, a notification and the tab's title, for an offer or an alarm.

const TUNES = { offer: [660, 880, 1100], alarm: [880, 620, 880, 620, 880, 620] };
const NOTE_S = 0.16;

let audio;
let current = { id: "" };

// A browser lets a page make sound only once the person has touched it.
export function allowSound() {
  audio ??= new AudioContext();
  return audio.resume();
}

export const alertsAreOn = () => audio?.state === "running" && globalThis.Notification?.permission !== "default";

export async function turnAlertsOn() {
  await allowSound();
  play(TUNES.offer);
  await globalThis.Notification?.requestPermission();
}

// `call` is {id, kind, title, detail}, or null.
export function follow(call) {
  document.title = call ? `(!) ${call.title} · Assist` : "Assist";
  if ((call?.id ?? "") === current.id) return;
  current.notification?.close();
  current = { id: call?.id ?? "" };
  if (!call) return;
  play(TUNES[call.kind]);
  navigator.userActivation?.hasBeenActive && navigator.vibrate?.([200, 100, 200]);
  if (!document.hasFocus() && globalThis.Notification?.permission === "granted") {
    try {
      current.notification = new Notification(call.title, { body: call.detail, icon: "static/mark.svg" });
      current.notification.onclick = () => focus();
    } catch {
      // Android allows them only from a service worker.
    }
  }
}

function play(tune) {
  if (audio?.state !== "running") return;
  tune.forEach((frequency, index) => {
    const startS = audio.currentTime + index * NOTE_S;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.25, startS).exponentialRampToValueAtTime(0.01, startS + NOTE_S);
    tone.connect(volume).connect(audio.destination);
    tone.start(startS);
    tone.stop(startS + NOTE_S);
  });
}

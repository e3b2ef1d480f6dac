// Plays the answer's stretches of the recording, one after another.

import { isLocked } from "./login.js";

const SPEEDS = [1, 1.25, 1.5, 2, 0.75];
const MARGIN_S = 0.3; // recognisers cut their turns and words close

const bar = document.getElementById("player");
const audio = bar.querySelector("audio");
const position = bar.querySelector('[type="range"]');
const autoplay = bar.querySelector('[type="checkbox"]');
const button = (name) => bar.querySelector(`[data-player="${name}"]`);

let segments = [];
let isCued = false; // nothing has been played since the value appeared
let remaining = []; // the first is being played

function play(seconds) {
  isCued = false;
  audio.currentTime = Math.max(0, seconds);
  audio.play().catch(() => {}); // browsers refuse until the page's first key or click; Replay is at hand
}

function playSegments(list) {
  remaining = list;
  if (list.length) play(list[0][0] - MARGIN_S);
  else audio.pause();
}

function setSpeed(speed) {
  audio.defaultPlaybackRate = audio.playbackRate = speed;
  button("speed").textContent = `Speed ${speed}×`;
  localStorage.setItem("speed", speed);
}

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

function showState() {
  const time = audio.currentTime;
  position.max = Number.isFinite(audio.duration) ? audio.duration : 0;
  position.value = time;
  position.ariaValueText = clock(time);
  bar.querySelector(".clock").textContent = audio.error ? "Cannot be played" : clock(time);
  button("toggle").textContent = audio.paused ? "Play" : "Pause";
}

export const player = {
  load(recording, stretches) {
    audio.pause();
    bar.hidden = !recording;
    [segments, remaining, isCued] = [stretches, [], stretches.length > 0];
    if (!recording) return;
    if (audio.getAttribute("src") !== recording || audio.error) audio.src = recording;
    if (autoplay.checked && !isLocked()) playSegments(segments);
  },

  /** Inside an answer, play to its end and through the later ones; elsewhere, play on. */
  playFrom(seconds) {
    if (bar.hidden) return;
    const at = segments.findIndex(([from, to]) => seconds >= from && seconds < (to ?? Infinity));
    playSegments(at < 0 ? [[seconds, null]] : [[seconds, segments[at][1]], ...segments.slice(at + 1)]);
  },
};

audio.addEventListener("timeupdate", () => {
  if (audio.currentTime >= (remaining[0]?.[1] ?? Infinity) + MARGIN_S) playSegments(remaining.slice(1));
});
for (const name of ["timeupdate", "durationchange", "play", "pause", "error"]) audio.addEventListener(name, showState);

button("replay").addEventListener("click", () => playSegments(segments.length ? segments : [[0, null]]));
button("toggle").addEventListener("click", () => {
  if (!audio.paused) audio.pause();
  else if (isCued) playSegments(segments);
  else play(audio.ended ? 0 : audio.currentTime);
});
button("speed").addEventListener("click", () => setSpeed(SPEEDS[(SPEEDS.indexOf(audio.playbackRate) + 1) % SPEEDS.length]));
position.addEventListener("input", () => {
  remaining = [];
  play(position.valueAsNumber);
});
autoplay.addEventListener("change", () => localStorage.setItem("autoplay", autoplay.checked));

autoplay.checked = localStorage.getItem("autoplay") !== "false";
setSpeed(Number(localStorage.getItem("speed")) || 1);

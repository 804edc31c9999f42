// Follows the event streams of running work.
//
// A browser gives one host six connections across all its tabs, and streams that took them all would
// hold up every click. So a hidden tab closes its streams, and a visible one opens only a few at a time.

import { patch, toast } from "./page.js";

const MOST_AT_ONCE = 3;
const unfinished = new Set();
const sources = new Map();

export function follow(element) {
  unfinished.add(element.dataset.stream);
  connect();
}

function connect() {
  const wanted = document.hidden ? [] : [...unfinished].slice(-MOST_AT_ONCE);
  for (const [url, source] of sources) {
    if (wanted.includes(url)) continue;
    source.close();
    sources.delete(url);
  }
  for (const url of wanted) if (!sources.has(url)) sources.set(url, open(url));
}
document.addEventListener("visibilitychange", connect);

function open(url) {
  const source = new EventSource(url);
  const finish = () => {
    unfinished.delete(url);
    connect();
  };
  source.addEventListener("patch", (event) => patch(event.data));
  source.addEventListener("done", (event) => {
    finish();
    if (event.data.startsWith("/")) location.assign(event.data);
  });
  // The browser reconnects by itself unless the server refused the stream.
  source.addEventListener("error", () => {
    if (source.readyState !== EventSource.CLOSED) return;
    finish();
    toast("Live updates stopped. Reload the page to pick them up.");
  });
  return source;
}

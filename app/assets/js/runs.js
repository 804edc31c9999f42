// A run's page: its figures and waterfall are drawn once, so it reloads when the run ends.

import { enhance } from "./page.js";

let wasRunning = false;
enhance(".run-turns .turn:first-child", (turn) => {
  if (wasRunning && !turn.dataset.stream) location.reload();
  wasRunning = Boolean(turn.dataset.stream);
});

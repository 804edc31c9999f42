// A run's page: its figures and waterfall are drawn once, so it reloads when the answer arrives.

import { enhance } from "./page.js";

let wasUnanswered = false;
enhance(".run-turns .turn:first-child", (turn) => {
  const isAnswered = Boolean(turn.querySelector(".answer"));
  if (wasUnanswered && isAnswered) location.reload();
  wasUnanswered = !isAnswered;
});

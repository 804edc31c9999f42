// What every page does, driven by attributes:
//   form[data-patch]     is sent in the background, and the reply patches the page
//   form[data-autosend]  is sent whenever one of its fields changes
//   form[data-reset], form[data-reload], form[data-address]
//                        once sent: is emptied, reloads the page, or puts its fields in the address bar
//   [data-stream=URL]    applies each `patch` event of that stream until `done`, whose data may be a page to open
//   [data-chart=JSON]    is drawn as a chart
//   time[data-local]     is shown in the reader's time zone

import { drawChart, redrawCharts } from "./charts.js";
import { enhance, localTime, on, request } from "./page.js";
import { follow } from "./streams.js";

on("submit", "form[data-patch]", async (form, event) => {
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  const fields = new FormData(form, event.submitter);
  const url = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  form.ariaBusy = "true";
  const sent = await (form.method === "get" ? request(`${url}?${body}`) : request(url, { method: "POST", body }));
  form.ariaBusy = "false";
  if (sent) form.dispatchEvent(new Event("sent", { bubbles: true }));
  if (form.hasAttribute("data-stale")) send(form);
});

/** A change made while the form is on its way is sent as soon as the reply is in. */
function send(form) {
  const busy = form.ariaBusy === "true";
  form.toggleAttribute("data-stale", busy);
  if (!busy && form.isConnected) form.requestSubmit();
}
on("change", "form[data-autosend]", send);
on("sent", "form[data-reset]", (form) => form.reset());
on("sent", "form[data-reload]", () => location.reload());
on("sent", "form[data-address]", (form) => {
  const fields = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", fields.size ? `?${fields}` : location.pathname);
});

enhance("[data-stream]", follow);
enhance("[data-chart]", drawChart);

enhance("time[data-local]", (time) => {
  time.title = time.textContent;
  time.textContent = localTime(time.dateTime);
});

on("click", "[data-set-theme]", (chosen) => {
  const theme = chosen.dataset.setTheme;
  document.documentElement.dataset.theme = theme;
  document.cookie = `till_theme=${theme}; Path=/; Max-Age=31536000; SameSite=Lax`;
  for (const button of chosen.parentElement.children) button.ariaPressed = String(button === chosen);
  redrawCharts();
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redrawCharts);

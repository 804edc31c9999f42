// Receipts: a link with `data-drawer` opens in the drawer, and marks the cell that its `data-cell` names.

import { enhance, on, request } from "./page.js";

let opener;

on("click", "a[data-drawer]", async (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const inDrawer = link.closest(".drawer");
  if (!inDrawer) choose(link);
  const wasOpen = document.getElementById("drawer").open;
  if (!(await request(link.href))) return wasOpen || choose(undefined);
  const drawer = document.getElementById("drawer");
  drawer.classList.toggle("fresh", !wasOpen);
  drawer.show();
  drawer.focus({ preventScroll: true });
  if (inDrawer) drawer.querySelector("#order-lines")?.scrollIntoView();
  else reveal(document.querySelector("td a.chosen"), drawer);
});

function choose(link) {
  opener = link;
  document.querySelectorAll(".chosen").forEach((element) => element.classList.remove("chosen"));
  link?.classList.add("chosen");
  document.getElementById(link?.dataset.cell)?.classList.add("chosen");
}

/** Brings the cell into the part of the window that the drawer leaves free. */
function reveal(cell, drawer) {
  if (!cell) return;
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  const [below, cover] = [cell, drawer].map((element) => element.getBoundingClientRect());
  if (cover.top > 0 && below.bottom > cover.top) scrollBy(0, below.bottom - cover.top + 16);
}

function close() {
  const drawer = document.getElementById("drawer");
  if (!drawer?.open) return;
  drawer.close();
  opener?.focus({ preventScroll: true });
  choose(undefined);
}
on("click", ".drawer .close button", close);
on("sent", "form", close);
document.addEventListener("keydown", (event) => event.key === "Escape" && close());

// A table is one stop for Tab; the arrow keys move between its figures.
enhance(".result tbody", (body) => body.querySelector("a")?.setAttribute("tabindex", "0"));
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
on("keydown", ".result td a", (link, event) => {
  if (!STEPS[event.key] || event.altKey) return;
  const [down, right] = STEPS[event.key];
  const cellAt = (distance) => link.closest("tbody").rows[link.closest("tr").sectionRowIndex + down * distance]?.cells[link.parentElement.cellIndex + right * distance];
  let distance = 1;
  while (cellAt(distance) && !cellAt(distance).querySelector("a")) distance += 1;
  const next = cellAt(distance)?.querySelector("a");
  if (!next) return;
  event.preventDefault();
  [link.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
});

on("sent", ".editor", (editor) => editor.hidePopover());

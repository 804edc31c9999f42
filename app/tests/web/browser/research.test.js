import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { rows, scenario } from "./browser.js";

scenario("the demonstration gives a report whose citations open their passages, on a phone", async (page) => {
  await page.goto("/research");
  await page.getByRole("button", { name: "Run the demonstration" }).click();
  const report = page.getByRole("article", { name: "Report" });
  await report.locator("p", { hasText: "Returns fell 4%" }).getByRole("button").first().click();
  const passage = page.getByRole("dialog", { name: "Cited passage" });
  assert.match(await passage.locator("mark").textContent(), /^Returns fell 4% .* pages\.$/);
  assert.match(await passage.textContent(), /garment measurements.*size-guides\.md/s);
  await page.keyboard.press("Escape");
  await passage.waitFor({ state: "hidden" });
  await page.getByRole("region", { name: "Tool log" }).getByText("the figure 14% is not in the quotation").waitFor();
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page is wider than the screen");

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Download" }).click()]);
  assert.match(await readFile(await download.path(), "utf8"), /^# Do size guides.*## Sources/s);
}, { viewport: { width: 375, height: 740 } });

scenario("the tool log grows while a run is live, and Stop ends it", async (page) => {
  await page.goto("/research");
  await page.getByRole("textbox", { name: "Topic" }).fill("Tulips");
  await page.getByRole("button", { name: "Write the report" }).click();
  await page.getByText("tulips → Found 1 passage.").waitFor();
  await page.getByRole("button", { name: "Stop" }).click();
  await page.getByText("There is no report: the run was cancelled.").waitFor();
});

scenario("a comparison has a row for each mode, and charts", async (page) => {
  await page.goto("/research");
  await page.getByRole("button", { name: "Compare the modes" }).click();
  await page.getByRole("img", { name: "Words by mode" }).waitFor();
  const modes = (await rows(page.locator("#comparison"))).map(([mode, outcome]) => `${mode} ${outcome}`);
  assert.deepEqual(modes, ["basic", "team", "plan-reflect", "team-plan-reflect", "supervised"].map((mode) => `${mode} Reported`));
});

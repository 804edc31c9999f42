import assert from "node:assert/strict";
import { scenario } from "./browser.js";

const ORDERS = "Order;Date;Customer;Net amount;Gross amount\n1;15.01.2024;Al;10,00;12,00\n2;16.02.2024;Bo;1.000,00;1.200,00\n";

scenario("upload, correct the mapping, import, switch, remove and undo", async (page) => {
  await page.goto("/data");
  await page.getByText("These figures are generated").waitFor();
  assert.equal(await page.locator("#overview canvas").count(), 3);

  await page.getByLabel("Import your orders").setInputFiles({ name: "shop.csv", mimeType: "text/csv", buffer: Buffer.from(ORDERS) });
  await page.getByRole("cell", { name: "1.200,00" }).waitFor();
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await page.getByText("could each be the amount").waitFor();
  await page.locator("select[aria-invalid]").selectOption({ label: "Gross amount" });
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await page.getByText("How shop was imported").waitFor();
  assert.match(await page.locator("#overview .stat").first().innerText(), /1,212\.00/);

  await page.getByRole("button", { name: "Use sample" }).click();
  await page.getByText("Overview of sample").waitFor();
  await page.getByLabel("Remove shop").dblclick();
  await page.getByRole("button", { name: "Remove", exact: true }).click();
  await page.getByText("The last change was the removal of shop").waitFor();
  assert.equal(await page.getByRole("button", { name: "Use shop" }).count(), 0);
  await page.getByRole("button", { name: "Undo" }).click();
  await page.getByText("Overview of shop").waitFor();
});

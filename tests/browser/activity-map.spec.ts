/** The activity map: its row, the network's window, the basis, and sharing it without the poses. */

import type { Locator } from "@playwright/test";
import { file } from "./data.ts";
import { expect, expectAccessible, test } from "./fallscope.ts";

/** The number of different colours on the first canvas inside. */
async function colours(parent: Locator): Promise<number> {
  return parent
    .locator("canvas")
    .first()
    .evaluate((canvas: HTMLCanvasElement) => {
      const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
      const opaque = new Uint32Array(Uint8Array.from(pixels).buffer).filter((pixel) => pixel >>> 24 === 255);
      return new Set(opaque).size;
    });
}

test("the map's sample shows the map, its window and how its basis was chosen", async ({ app, page }) => {
  await app.visit("?sample=map&frame=60");
  await expect(app.timeline).toHaveClass(/mapped/);
  await expect(page.getByRole("heading", { name: "What SE-ResNetV2 sees" })).toBeVisible();
  await expect.poll(() => colours(page.getByTestId("sight"))).toBeGreaterThan(15);
  await app.timeline.hover({ position: { x: 400, y: 200 } });
  await expect(page.locator(".tooltip")).toContainText(/0\.\d\d body heights from pose \d+/);

  await app.tab("Map basis");
  await expect(page.locator(".matrices figure")).toHaveCount(6);
  for (const matrix of await page.locator(".matrices .figure").all()) {
    await expect.poll(() => colours(matrix)).toBeGreaterThan(15);
  }
  const figures = (await page.locator(".matrices figcaption").allInnerTexts()).map((text) =>
    Number(text.split(" ").pop()),
  );
  expect(figures[1]).toBeLessThan(figures[0] ?? 0);
  expect(figures[5]).toBeLessThan(figures[4] ?? 0);
  await expectAccessible(page, "the map");
});

test("a map is saved as PNG and .npy, and the .npy alone gives the same labels", async ({ app, page }) => {
  await app.visit("?sample=map-3d");
  const predictions = await app.export("Labels", "Predictions");
  const [picture, numbers] = [await app.export("Activity map", "PNG"), await app.export("Activity map", "NumPy")];
  expect([picture.toString("latin1", 1, 4), picture.readUInt32BE(20)]).toEqual(["PNG", 256]);
  expect(numbers.toString("latin1", 0, 128)).toContain("'shape': (32, ");

  await app.visit();
  await app.open([file("subject4-fall-01.map.npy", numbers)]);
  await expect(page.getByText("This file holds no poses")).toBeVisible();
  await expect(app.timeline).toHaveClass(/mapped/);
  expect((await app.export("Labels", "Predictions")).toString()).toBe(predictions.toString());
});

test("the weights load only when the map is asked for, and it follows the recording", async ({ app, page }) => {
  const fetched: string[] = [];
  page.on("request", (request) => request.serviceWorker() ?? fetched.push(request.url()));
  await app.visit("?sample=all");
  expect(fetched.filter((url) => url.includes("activity-map-"))).toEqual([]);
  const score = await app.macroF1.innerText();

  await app.press("Map");
  await expect(app.timeline).toHaveClass(/mapped/);
  await expect(app.macroF1).toHaveText(score);
  const first = await app.export("Activity map", "NumPy");
  await app.recordings.nth(3).click();
  await expect.poll(async () => (await app.export("Activity map", "NumPy")).length).not.toBe(first.length);
});

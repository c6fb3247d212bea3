/** The educator's path: the tour, and what each model sees. */

import type { Locator } from "@playwright/test";
import { expect, expectAccessible, type Fallscope, test } from "./fallscope.ts";

const picture = (figure: Locator): Promise<string> =>
  figure.locator("canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());

/** Pages through the tour until a step with this in its title. */
async function reach(app: Fallscope, title: string): Promise<void> {
  const heading = app.page.getByRole("region", { name: "Guided tour" }).getByRole("heading");
  for (let steps = 0; steps < 20 && !(await heading.innerText()).includes(title); steps++) {
    await app.page.keyboard.press("PageDown");
    await app.idle();
  }
  await expect(heading).toContainText(title);
}

test("each model's input is drawn, follows the playhead, and is chosen with the model", async ({ app, page }) => {
  await app.visit("?sample=chair&frame=40");
  const [sight, seen] = [page.getByTestId("sight"), new Set<string>()];
  await expect(page.getByRole("heading", { name: "What TCN sees" })).toBeVisible();
  await app.choose("Model", "cnn1d");
  await expect(page.getByRole("heading", { name: "What CNN1D sees" })).toBeVisible();
  for (const kind of ["Table", "Joints", "Graph", "Heatmaps"]) {
    await app.press(kind);
    for (const key of ["Shift+ArrowRight", "Shift+ArrowLeft"]) {
      await page.keyboard.press(key);
      await expect.poll(async () => seen.has(await picture(sight)), kind).toBe(false);
      seen.add(await picture(sight));
    }
  }
});

test("the tour runs by keyboard, and each claim that it makes holds", async ({ app, page }) => {
  await app.visit("?sample=chair");
  const scores = await app.macroF1.innerText();
  await page.keyboard.press("p");
  await reach(app, "heatmaps");
  await expect(page.getByTestId("sight")).toHaveAccessibleName(/64 × 64/);
  await expectAccessible(page, "heatmaps");

  await reach(app, "Fast is not enough");
  await expect(app.macroF1).toBeVisible();
  await expect(page.getByTestId("false-alarms"), "neither the truth nor the model has a fall").toHaveCount(0);
  await app.press("Off a chair");
  await expect(page.getByTestId("falls-found")).toHaveText("1 of 1");

  await reach(app, "Timing");
  await app.timeline.press("Home");
  for (let frame = 0; frame < 8; frame++) await app.timeline.press("Shift+ArrowRight");
  await app.expectFrame(80);
  await expect(app.label).toHaveText("lying_down");
  await page.getByRole("slider", { name: "Slower" }).press("Home");
  await expect(app.label).toHaveText("fall");
  await expectAccessible(page, "timing");

  await reach(app, "Two ways");
  const [frames, runs] = [app.macroF1, page.getByTestId("f1-50")];
  const [byFrame, byRun] = [Number(await frames.innerText()), Number(await runs.innerText())];
  await app.dragTruth(98 / 178, 108 / 178);
  await expect(frames).not.toHaveText(String(byFrame));
  expect(Number(await runs.innerText())).toBe(byRun);
  const moved = Number(await frames.innerText());
  await app.dragTruth(140 / 178, 142 / 178);
  await page.keyboard.press("1");
  await app.idle();
  expect(byRun - Number(await runs.innerText())).toBeGreaterThan(
    5 * Math.abs(moved - Number(await frames.innerText())),
  );

  await reach(app, "One clip");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("heading", { name: "23 recordings" })).toBeVisible();
  await app.visit("?sample=chair");
  await expect(app.macroF1, "the exercise leaves no edits behind").toHaveText(scores);
});

test("a class's curve joins that of a fall", async ({ app }) => {
  await app.visit("?sample=chair");
  const before = String(await app.export("Timeline", "SVG")).match(/<polyline/g)?.length;
  await app.page.getByRole("list", { name: "Probabilities" }).getByText("lie_down").click();
  expect(String(await app.export("Timeline", "SVG")).match(/<polyline/g)).toHaveLength(Number(before) + 1);
});

import { CLIP, file, lines } from "./data.ts";
import { expect, expectAccessible, test } from "./fallscope.ts";

test("the keyboard steps, finds the fall, and the address keeps the place", async ({ app, page }) => {
  await app.visit("?sample=chair");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Shift+ArrowRight");
  await app.expectFrame(31);
  await app.choose("Model", "");
  await app.timeline.press("f");
  await app.expectFrame(42);
  await expect(app.label).toHaveText("fall");
  await expect(page).toHaveURL(/frame=42/);
  await page.reload();
  await app.idle();
  await app.expectFrame(42);
});

test("a sample plays by itself unless motion is reduced", async ({ app, page }) => {
  await app.visit();
  await expect(page.getByRole("button", { name: "Play", exact: true })).toBeVisible();
  await page.emulateMedia({ reducedMotion: "no-preference" });
  await app.visit();
  await expect(app.timeline).not.toHaveAttribute("aria-valuenow", "0");
});

test("the timeline zooms from a million frames to a one-frame fall", async ({ app, page }) => {
  await app.visit();
  const truth = lines("truth.txt", ["walk", 700_000], ["fall", 1], ["walk", 299_999]);
  await app.open([truth, lines("pred.txt", ["walk", 1_000_000])]);
  await app.press("Next error");
  await app.expectFrame(700_000);
  for (let step = 0; step < 6; step++) await app.timeline.press("+");
  // Twelve frames now fill the width.
  const width = (await app.timeline.boundingBox())?.width ?? 0;
  await app.timeline.click({ position: { x: width - 5, y: 30 } });
  const frame = Number(await app.timeline.getAttribute("aria-valuenow"));
  expect(frame - 700_000).toBeGreaterThan(0);
  expect(frame - 700_000).toBeLessThan(12);
  await app.timeline.hover({ position: { x: width - 9, y: 30 } });
  await expect(page.getByText("frames 700001 to 999999")).toBeVisible();
});

test("thousands of recordings are listed a few at a time, sorted and searched", async ({ app, page }) => {
  await app.visit();
  const table = (wrong: number) =>
    Array.from(
      { length: 3000 },
      (_, index) => `r${index},0,9,walk\nr${index},10,19,${index === wrong ? "walk" : "fall"}\n`,
    ).join("");
  const header = "recording,first_frame,last_frame,label\n";
  await app.open([file("truth.csv", header + table(-1)), file("pred.csv", header + table(2345))]);
  await expect(page.getByRole("heading", { name: "3,000 recordings" })).toBeVisible();
  expect(await app.recordings.count()).toBeLessThan(40);
  await app.choose("Order", "Worst first");
  await page.getByRole("listbox", { name: "Recordings" }).press("Home");
  await expect(page.getByRole("option", { name: /^r2345/ })).toHaveAttribute("aria-selected", "true");
  await page.getByRole("searchbox").fill("r2999");
  await expect(app.recordings).toHaveText([/r2999/]);
});

test("edited truth is scored at once, declared, exported, kept and undone", async ({ app, page }) => {
  const files = [lines("truth.txt", ["walk", 60], ["fall", 40]), lines("pred.txt", ["walk", 70], ["fall", 30])];
  await app.visit();
  await app.open(files);
  await app.press("Edit labels");
  await app.dragTruth(0.6, 0.7);
  await expect(app.macroF1).toHaveText("100.0");
  expect(String(await app.export("Report", "Markdown"))).toContain("edited labels");
  expect(String(await app.export("Labels", "Truth"))).toContain("truth,70,99,fall");

  await app.visit();
  await app.open(files);
  await expect(page.getByTestId("altered")).toContainText("The truth is edited: 1 change.");
  await expect(app.macroF1).toHaveText("100.0");
  await page.getByRole("button", { name: "Edit labels" }).click();
  await page.keyboard.press("Control+z");
  await expect(app.macroF1).toHaveText("89.0");
  await expect(page.getByTestId("altered")).toHaveCount(0);
});

test("labels can be made by keyboard, and read back from SAFER's CSV", async ({ app, page }) => {
  await app.visit();
  await app.open([CLIP[0]]);
  await app.timeline.focus();
  for (const key of ["l", "1", "Shift+ArrowRight", "s", "2"]) {
    await page.keyboard.press(key);
    await app.idle();
  }
  const ours = String(await app.export("Labels", "Truth"));
  expect(ours).toMatch(/subject1-fall-15,0,29,\w+\nsubject1-fall-15,30,177,\w+\n$/);
  const safer = await app.export("Labels", "Truth for SAFER");
  await app.press("Discard");
  await app.open([file("subject1-fall-15.csv", safer)]);
  await app.tab("Files and settings");
  await app.fill("Frame rate", "30");
  expect(String(await app.export("Labels", "Truth"))).toBe(ours);
});

test("a 3D pose can be walked around", async ({ app, page }) => {
  await app.visit("?sample=3d");
  const stage = page.getByRole("img", { name: /in 3D/ });
  const picture = () => stage.locator("canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  const before = await picture();
  await stage.press("ArrowRight");
  await expect.poll(picture).not.toBe(before);
  await app.expectFrame(0);
});

test("the activity summary times the fall and what followed", async ({ app }) => {
  await app.visit("?sample=chair");
  await app.choose("Model", "");
  await app.tab("Activity");
  // Frames 42 to 97 and 98 to 177, at 29.659 a second.
  await expect(app.table("falls-seen").locator("tbody tr")).toHaveText([/0:01\.4.*1\.9.*2\.7/]);
});

test("a label is explained, and damage to the poses is declared and can be undone", async ({ app, page }) => {
  await app.visit("?sample=chair&frame=70");
  const score = await app.macroF1.innerText();
  await app.tab("Why this label");
  await app.press("Explain this frame");
  await expect(page.getByTestId("explanation")).toContainText(`Frame 70 is ${await app.label.innerText()}`);
  await expect(page.getByTestId("explanation").getByRole("listitem")).toHaveCount(14);
  await app.fill("Noise", "30");
  await expect(app.macroF1).not.toHaveText(score);
  expect(String(await app.export("Report", "JSON"))).toContain("damaged poses (30 % noise");
  await app.press("Restore");
  await expect(app.macroF1).toHaveText(score);
});

test("each picture is saved as SVG and PNG", async ({ app }) => {
  await app.visit("?sample=chair");
  for (const picture of ["Timeline", "Skeleton strip", "Confusion matrix"]) {
    expect(String(await app.export(picture, "SVG")), picture).toMatch(/^<svg[\s\S]*>[^<]*fall</);
    expect((await app.export(picture, "PNG")).toString("latin1", 1, 4), picture).toBe("PNG");
  }
});

for (const [colorScheme, width, height] of [
  ["light", 1440, 900],
  ["dark", 390, 844],
] as const) {
  test(`no tab overflows or has a serious accessibility fault: ${colorScheme}, ${width} wide`, async ({
    app,
    page,
  }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height });
    await app.visit("?sample=chair");
    await app.press("Edit labels");
    for (const tab of await page.getByRole("tab").all()) {
      await tab.click();
      await expectAccessible(page, await tab.innerText());
    }
  });
}

import { readFileSync } from "node:fs";
import { CLIP, cli, file, fixture, lines, longClip, npy, readNpy } from "./data.ts";
import { expect, test } from "./fallscope.ts";

test("a bad file is named with its cause, and what is loaded stays", async ({ app }) => {
  await app.visit();
  await app.open(CLIP);
  const score = await app.macroF1.innerText();
  for (const bad of [
    file("cut.npy", longClip(50).subarray(0, 900)),
    file("empty.pkl", ""),
    file("net.pt", "PK\x03\x04"),
  ]) {
    await app.open([bad]);
    await expect(app.error).toContainText(bad.name);
    await expect(app.recordings).toHaveText([/subject1-fall-15/]);
    await expect(app.macroF1).toHaveText(score);
  }
  await app.press("Dismiss");
  await expect(app.error).toHaveCount(0);
});

test("one bad file in a batch loses nothing else", async ({ app }) => {
  await app.visit();
  await app.open([file("good.npy", longClip(90)), file("cut.npy", longClip(50).subarray(0, 900))]);
  await expect(app.error).toContainText("cut.npy");
  await expect(app.recordings).toHaveText([/good/]);
  await expect(app.label).not.toHaveText("no label");
});

test("labels that are opened later join their poses, whatever they are called", async ({ app }) => {
  await app.visit();
  await app.open([file("clip.npy", longClip(100))]);
  await expect(app.macroF1).toHaveCount(0);
  await app.open([lines("<b>mine.txt", ["sit", 40], ["fall", 60])]);
  await expect(app.macroF1).toHaveText(/^\d+\.\d$/);
  await expect(app.recordings).toHaveText([/<b>mine/]);
  await expect(app.page.getByTestId("stage")).toContainText("100 frames");
});

test("an assumed frame rate is shown, and can be changed", async ({ app, page }) => {
  await app.visit();
  await app.open([CLIP[0]]);
  await app.press("fps 30, assumed");
  await app.fill("Frame rate", "fast");
  await expect(page.getByText("`fast` is not a frame rate")).toBeVisible();
  await app.fill("Frame rate", "10");
  await expect(page.getByTestId("stage")).toContainText("10 fps");
  await app.timeline.press("End");
  await expect(page.getByText("0:17.7")).toBeVisible();
});

test("a layout that the data does not settle is asked for, with previews", async ({ app, page }) => {
  await app.visit();
  // Scattered points fit neither layout of 17 joints.
  const points = Float32Array.from({ length: 60 * 34 }, (_, index) => 200 + ((index * index * 7919) % 401));
  await app.open([file("points.npy", npy([60, 17, 2], points))]);
  await expect(page.getByTestId("question").locator("canvas")).toHaveCount(2);
  await app.press("coco17");
  await expect(page.getByTestId("question")).toHaveCount(0);
  await expect(app.error).toHaveCount(0);
});

test("another person, or everyone, can be followed", async ({ app }) => {
  await app.visit();
  const first = readNpy(CLIP[0]);
  const second = first.map((value, index) => (index % 3 === 0 && value > 0 ? value + 700 : value));
  await app.open([file("two.npy", npy([2, 178, 17, 3], Float32Array.from([...first, ...second])))]);
  await expect(app.recordings).toHaveCount(1);
  await app.choose("Person", "all");
  await expect(app.recordings).toHaveText([/^two$/, /two#2/]);
});

test("a video beside its poses plays under them, in step", async ({ app, page }) => {
  await app.visit();
  await app.open([file("clip.npy", longClip(40)), await app.emptyVideo("clip.webm")]);
  const video = page.locator("video");
  await expect(video).toBeVisible();
  for (let frame = 0; frame < 7; frame++) await app.timeline.press("ArrowRight");
  await expect.poll(() => video.evaluate((video: HTMLVideoElement) => video.currentTime)).toBeCloseTo(7.5 / 30);
});

test("a checkpoint and a pickle give the command line's scores under SAFER's protocol", async ({ app, page }) => {
  const [dataset, checkpoint] = [fixture("golden/protocol/dataset.pkl"), fixture("golden/checkpoints/cnn1d.pt")];
  await app.visit("?backend=cpu");
  await app.open([dataset, checkpoint]);
  await app.tab("Protocols");
  await app.choose("Protocol", "safer");
  const expected = cli("eval", dataset, "--model", checkpoint, "--protocol", "safer", "--backend", "cpu", "--json");
  expect(String(await app.export("Report", "JSON"))).toBe(expected);

  await app.tab("Files and settings");
  await expect(page.getByText("--stride 1 (assumed)")).toBeVisible();
  await app.choose("Stride", "3");
  await expect(page.getByText("--stride 3 (as stated)")).toBeVisible();
});

test("a long run shows progress and partial results, and can be cancelled", async ({ app, page }) => {
  // A graph network on the CPU takes minutes over this on any machine.
  await app.visit("?backend=cpu");
  const network = file("net.pth", readFileSync(fixture("golden/checkpoints/stgcnpp_mini.pth")));
  await page.getByTestId("open-files").setInputFiles([file("long.npy", longClip(200_000)), network]);
  await expect(page.getByText(/Labelling long, about \d+ \w+ left/)).toBeVisible({ timeout: 120_000 });
  await expect(app.label).not.toHaveText("no label");
  await app.press("Cancel");
  await expect(app.error).toContainText("cancelled after 0 of 1 recording");
  await expect(app.recordings).toHaveText([/long/]);
});

test("a hop is recorded in the report, as on the command line", async ({ app }) => {
  const dataset = fixture("golden/protocol/dataset.pkl");
  await app.visit("?backend=cpu&model=cnn1d");
  await app.open([dataset]);
  await app.tab("Files and settings");
  await app.fill("Hop in frames", "4");
  const report = String(await app.export("Report", "JSON"));
  expect(JSON.parse(report).description).toBe("CNN1D, hop 4");
  expect(report).toBe(cli("eval", dataset, "--model", "cnn1d", "--hop", "4", "--backend", "cpu", "--json"));
});

test("a class is the same whether or not its accent is stored apart", async ({ app }) => {
  await app.visit();
  await app.open([
    lines("truth.txt", ["chut\u00e9", 5], ["sit", 5]),
    lines("pred.txt", ["chute\u0301", 5], ["sit", 5]),
  ]);
  await expect(app.macroF1).toHaveText("100.0");
});

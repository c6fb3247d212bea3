/** The visitor's own video and camera. */

import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { launchOptions } from "./chromium.ts";
import { CLIP, cli, clipVideo, file, longClip, ROOT, readNpy } from "./data.ts";
import { DIST, expect, expectAccessible, Fallscope, test } from "./fallscope.ts";

/** What Chromium's fake camera shows, over and over. It is read when the camera is opened. */
const FEED = join(ROOT, "test-results/camera.y4m");
const flags = ["--use-fake-device-for-media-stream", `--use-file-for-fake-video-capture=${FEED}`];
test.use({ launchOptions: launchOptions({ webgpu: false, flags }), permissions: ["camera"] });
test.beforeEach(() => {
  mkdirSync(dirname(FEED), { recursive: true });
  writeFileSync(FEED, `YUV4MPEG2 W64 H48 F30:1 Ip A1:1 C420jpeg\nFRAME\n${"x".repeat(64 * 48 * 1.5)}`);
});
test.afterEach(() => rmSync(FEED, { force: true }));

test("a video gives poses that are scored, play over it, and can be saved", async ({ app, page }, info) => {
  const video = clipVideo("webm");
  test.skip(!video, "needs the video of a sample: see clipVideo");
  await app.visit();
  await app.open([String(video), CLIP[2]]);
  await expect(app.recordings).toHaveText([/subject1-fall-15/]);
  await expect(page.getByTestId("falls-found")).toHaveText("1 of 1");
  await expect(page.locator("video")).toBeVisible();

  const saved = info.outputPath("saved.npz");
  writeFileSync(saved, await app.export("Poses of this recording", "NumPy"));
  const [recording] = JSON.parse(cli("inspect", saved, "--json")).files[0].recordings;
  expect(recording).toMatchObject({ name: "subject1-fall-15", frames: 178, layout: "mediapipe33" });
  // The sample's poses are of the same video, from MediaPipe in Python.
  const [header, ...rows] = String(await app.export("Poses of this recording", "CSV"))
    .trim()
    .split("\n");
  const [nose, sample] = [header.split(",").indexOf("nose_x"), readNpy(CLIP[0])];
  const apart = rows.map((row, frame) => {
    const [x, y] = row.split(",").slice(nose).map(Number);
    return Math.hypot(x - sample[frame * 51], y - sample[frame * 51 + 1]);
  });
  expect(apart.toSorted((a, b) => a - b)[apart.length >> 1]).toBeLessThan(5);
});

test("a video that is cut short says so, and keeps the poses that it has", async ({ app }) => {
  const video = clipVideo("webm");
  test.skip(!video, "needs the video of a sample: see clipVideo");
  const whole = readFileSync(String(video));
  await app.visit();
  await app.open([file("part.webm", whole.subarray(0, whole.length >> 2))]);
  await expect(app.error).toContainText(/part.webm: it is cut short after [0-3].\d of 6.0 seconds/);
  await expect(app.recordings).toHaveText([/part/]);
});

test("the estimator is fetched only for a video, and one that shows nobody changes nothing", async ({ app, page }) => {
  const fetched: string[] = [];
  page.on("request", (request) => request.url().includes("/estimator/") && fetched.push(request.url()));
  await app.visit();
  const video = await app.emptyVideo("room.webm");
  expect(fetched).toEqual([]);
  await app.open([video, file("cut.webm", video.buffer.subarray(0, 30))]);
  await expect(app.error).toContainText("room: nobody was found");
  await expect(app.error).toContainText("cut.webm");
  await expect(app.recordings).toHaveText([/subject3-adl-07/]);
  expect(fetched).not.toEqual([]);
});

test.describe("with a service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("the estimator works offline once it has been used", async ({ app, page, site }) => {
    await app.visit();
    await expect.poll(() => page.evaluate(() => Boolean(navigator.serviceWorker.controller))).toBe(true);
    const video = await app.emptyVideo("room.webm");
    await app.open([video]);
    // Files are stored in order, and this one last.
    await expect
      .poll(() => page.evaluate(async () => Boolean(await caches.match("samples/submission.csv"))))
      .toBe(true);
    site.close();
    await app.visit();
    await app.open([video]);
    await expect(app.error).toContainText("room: nobody was found");
  });
});

test("a video that is opened after its poses joins them", async ({ app, page }) => {
  await app.visit();
  await app.open([file("clip.npy", longClip(40))]);
  await app.open([await app.emptyVideo("other name.webm")]);
  await expect(page.locator("video")).toBeVisible();
  await expect(app.error).toHaveCount(0);
});

test("the camera raises an alert for a fall, and its poses are analysed afterwards", async ({ app, page }) => {
  const video = clipVideo("mp4");
  const converted = video && spawnSync("ffmpeg", ["-y", "-i", video, "-r", "30", FEED]).status === 0;
  test.skip(!converted, "needs ffmpeg, and the video of a sample: see clipVideo");
  await app.visit();
  await app.press("Camera");
  await expect(page.getByRole("alert").filter({ hasText: "Fall detected" })).toBeVisible({ timeout: 120_000 });
  await expectAccessible(page, "alert");
  await app.press("Stop and analyse");
  await expect(app.recordings).toHaveText([/camera/]);
  await expect(app.table("falls-seen").locator("tbody tr")).not.toHaveCount(0);
  const download = page.waitForEvent("download");
  await app.press("Save the poses");
  expect(readFileSync(await (await download).path()).toString("latin1", 0, 2)).toBe("PK");
});

test("the camera is switched off when it is left, and says when it sees nobody", async ({ app, page }) => {
  await app.visit();
  const streams = await page.evaluateHandle(() => {
    const [streams, open] = [[] as MediaStream[], navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices)];
    navigator.mediaDevices.getUserMedia = async (wanted) => streams[streams.push(await open(wanted)) - 1];
    return streams;
  });
  await app.press("Camera");
  await expect(page.getByTestId("capture")).toContainText("Nobody is in view", { timeout: 60_000 });
  await page.keyboard.press("Escape");
  await expect(app.error).toContainText("nobody was found");
  await app.idle();
  expect(await streams.evaluate((streams) => streams.map((stream) => stream.active))).toEqual([false]);
  await expect(app.recordings).toHaveText([/subject3-adl-07/]);
});

test("a camera that is refused is explained", async ({ app, context }) => {
  await context.grantPermissions([]);
  await context.clearPermissions();
  await app.visit();
  await app.press("Camera");
  await expect(app.error).toContainText("The camera was not allowed");
  await expect(app.recordings).toHaveText([/subject3-adl-07/]);
});

test("the single file says that it has no estimator", async ({ app }) => {
  const single = new Fallscope(app.page, pathToFileURL(join(DIST, "fallscope.html")).href);
  await single.visit();
  await single.open([await single.emptyVideo("room.webm")]);
  await expect(single.error).toContainText("holds no pose estimator");
  await single.press("Dismiss");
  await single.press("Camera");
  await expect(single.error).toContainText("holds no pose estimator");
});

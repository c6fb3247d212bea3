/** Measures the page in `dist/` for docs/page.md: `npm run timings`. */

import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { lines, longClip } from "../tests/browser/data.ts";
import { DIST, expect, test } from "../tests/browser/fallscope.ts";
import { peakMemory, zoomRate } from "./meters.ts";

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Milliseconds from the start of navigation until the page is first idle. */
async function load(page: Page, address: string): Promise<number> {
  await page.goto(address, { waitUntil: "commit" });
  const idle = await page.waitForFunction(() => document.body?.dataset.state === "idle" && performance.now());
  return Number(await idle.jsonValue());
}

test("first load", async ({ browser, site }) => {
  const paths = new Set<string>();
  const times: number[] = [];
  for (let visit = 0; visit < 5; visit++) {
    const page = await browser.newPage({ serviceWorkers: "block" });
    page.on(
      "request",
      (request) => request.url().startsWith("http") && paths.add(request.url().slice(site.address.length)),
    );
    times.push(await load(page, site.address));
    await page.close();
  }
  const bytes = [...paths].reduce(
    (sum, path) => sum + gzipSync(readFileSync(`${DIST}/${path || "index.html"}`)).length,
    0,
  );
  console.log(`first load: ${bytes} bytes gzipped in ${paths.size} files; scored after ${median(times).toFixed(0)} ms`);
});

test("a million frames", async ({ app, page }, info) => {
  const classes = ["walk", "sit", "fall", "lie_down", "getting_up"];
  const runs = Array.from({ length: 50_000 }, (_, run): [string, number] => [classes[run % 5], 20]);
  const paths = [info.outputPath("long.npy"), info.outputPath("truth.txt")];
  writeFileSync(paths[0], longClip(1_000_000));
  writeFileSync(paths[1], lines("truth.txt", ...runs).buffer);
  await app.visit("?backend=cpu");
  const tasks = await page.evaluateHandle(() => {
    const tasks: number[] = [];
    new PerformanceObserver((list) => tasks.push(...list.getEntries().map((task) => task.duration))).observe({
      type: "longtask",
    });
    return tasks;
  });
  const start = performance.now();
  await app.open(paths);
  await expect(app.macroF1).toBeVisible();
  const seconds = (performance.now() - start) / 1000;

  const rate = await zoomRate(app, 240);
  const longest = Math.max(...(await tasks.jsonValue()), 0);
  console.log(`a million frames: labelled and scored in ${seconds.toFixed(1)} s; zooms at ${rate.toFixed(0)} frames/s`);
  console.log(`longest task on the main thread: ${longest ? `${longest} ms` : "under 50 ms"}`);
});

test("a large dataset", async ({ app, browser, page }) => {
  const path = process.env.FALLSCOPE_LARGE;
  test.skip(!path || process.platform !== "linux", "needs Linux, and a file of bench/safer_size.py in FALLSCOPE_LARGE");
  await app.visit("?backend=cpu");
  const start = performance.now();
  await page.getByTestId("open-files").setInputFiles(String(path));
  await expect(page.getByRole("heading", { name: /\d\d recordings/ })).toBeVisible({ timeout: 0 });
  const listed = (performance.now() - start) / 1000;
  await expect(page.locator("body")).toHaveAttribute("data-state", "idle", { timeout: 0 });
  const scored = (performance.now() - start) / 1000;

  const frames = await page.getByTestId("frames").innerText();
  console.log(`large dataset: listed in ${listed.toFixed(1)} s; ${frames} frames scored in ${scored.toFixed(0)} s`);
  console.log(`peak resident memory of the page's process: ${((await peakMemory(browser)) / 1e6).toFixed(0)} MB`);
});

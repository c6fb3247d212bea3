/** What makes the page quick must not change its results. Nothing here is timed. */

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "@playwright/test";
import type {} from "./api.ts";
import { file, longClip } from "./data.ts";
import { DIST, expect, Fallscope, test } from "./fallscope.ts";

const SINGLE_FILE = pathToFileURL(join(DIST, "fallscope.html")).href;

async function measure(page: Page, threads: number): Promise<{ details: string; logits: number[] }> {
  return page.evaluate(
    async ({ text, threads }) => {
      const files = [new File([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))], "poses.npy")];
      const { details, logits } = await window.fallscope.measure({ files, model: "cnn1d", backend: "cpu", threads });
      return { details, logits: [...logits] };
    },
    { text: longClip(2500).toString("base64"), threads },
  );
}

for (const form of ["hosted page", "single file"]) {
  test(`the ${form} gives the same logits with and without helpers or relaxed SIMD`, async ({ app, page }) => {
    const own = form === "single file" ? new Fallscope(page, SINGLE_FILE) : app;
    const modules: string[] = [];
    page.on("request", (request) => /_(bg|relaxed)\.wasm$/.test(request.url()) && modules.push(request.url()));
    await own.visit("?backend=cpu");
    expect(page.workers()).toHaveLength(1);
    const [alone, helped] = [await measure(page, 1), await measure(page, 2)];
    expect([alone.details, helped.details]).toEqual(["CPU (relaxed SIMD, 1 thread)", "CPU (relaxed SIMD, 2 threads)"]);
    expect(helped.logits.every((logit, index) => logit === alone.logits[index])).toBe(true);

    await page.addInitScript("WebAssembly.validate = () => false");
    await own.visit("?backend=cpu");
    const plain = await measure(page, 1);
    expect(plain.details).toBe("CPU (128-bit SIMD, 1 thread)");
    expect(Math.max(...plain.logits.map((logit, index) => Math.abs(logit - alone.logits[index])))).toBeLessThan(1e-4);
    expect(modules.map((url) => url.split("_").at(-1))).toEqual(own === app ? ["relaxed.wasm", "bg.wasm"] : []);
  });
}

test("helpers start for a long run and end after it, and one that fails costs no result", async ({ app, page }) => {
  const long = [file("long.npy", longClip(60_000))];
  await app.visit("?backend=cpu");
  await app.open(long);
  await expect(app.backend).toHaveAttribute("title", /\d threads/);
  const expected = await app.export("Labels", "Predictions");
  await expect.poll(() => page.workers().length).toBe(1);

  // The third errand is one that its helper cannot read.
  await page.workers()[0].evaluate(`{
    const post = Worker.prototype.postMessage;
    globalThis.posted = 0;
    Worker.prototype.postMessage = function (message, ...rest) {
      return post.call(this, message.Help?.[0].length && ++posted === 3 ? "nonsense" : message, ...rest);
    };
  } 0`);
  await app.open(long);
  await expect(app.backend).toHaveAttribute("title", /1 thread/);
  await expect(app.error).toHaveCount(0);
  expect((await app.export("Labels", "Predictions")).equals(expected)).toBe(true);
});

test("the device's benchmark names each processor, and can be copied", async ({ app, context, page }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.visit("?backend=cpu");
  await app.tab("Files and settings");
  await app.press("Benchmark this device");
  await page.getByRole("button", { name: "Copy the result" }).click();
  await expect(page.getByText("Copied")).toBeVisible();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  await expect(page.getByTestId("benchmark")).toHaveText(copied);
  for (const model of ["tcn", "cnn1d"]) {
    for (const processor of ["CPU", "WebGPU"])
      expect(copied).toMatch(new RegExp(`${model}: [1-9][\\d,]* on ${processor}`));
  }
});

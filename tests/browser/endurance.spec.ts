/** Long use, and what can go wrong in the middle of a run. */

import type { Page } from "@playwright/test";
import { CLIP, file, lines, longClip } from "./data.ts";
import { expect, type Fallscope, test } from "./fallscope.ts";

const FRAMES = 60_000;
const LONG = [file("long.npy", longClip(FRAMES)), lines("truth.txt", ["walk", FRAMES / 2], ["fall", FRAMES / 2])];

/** Labels the run at the playhead, and gives the score and the truth that follow. */
async function edit(app: Fallscope): Promise<[string, string]> {
  await app.timeline.focus();
  for (const key of ["l", "3"]) await app.page.keyboard.press(key);
  await app.idle();
  return outcome(app);
}

async function outcome(app: Fallscope): Promise<[string, string]> {
  await expect(app.page.getByTestId("altered")).toContainText("The truth is edited: 1 change.");
  return [await app.macroF1.innerText(), String(await app.export("Labels", "Truth"))];
}

/** Chooses a processor, and does not wait for the run to end. */
async function startOn(app: Fallscope, backend: string): Promise<void> {
  await app.tab("Files and settings");
  await app.page.getByRole("combobox", { name: "Processor" }).selectOption(backend);
  await expect(app.page.getByText(/^Labelling long/)).toBeVisible();
}

/** Has the worker throw outside any handler, as a panic or a failed allocation does. */
async function crash(page: Page): Promise<void> {
  const worker = page.workers()[0];
  const closed = worker.waitForEvent("close");
  await worker.evaluate(`setTimeout(() => { throw new Error("a planned crash") }), 0`);
  await closed;
}

/** The bytes of the module's memory in the page and in its worker, of the page's script heap, and the page's nodes. */
async function footprint(page: Page): Promise<number[]> {
  const session = await page.context().newCDPSession(page);
  await session.send("HeapProfiler.collectGarbage");
  const memory = "wasm_bindgen.initSync().memory.buffer.byteLength";
  const modules = [await page.evaluate<number>(memory), await page.workers()[0].evaluate<number>(memory)];
  const { usedSize } = await session.send("Runtime.getHeapUsage");
  const { nodes, jsEventListeners } = await session.send("Memory.getDOMCounters");
  return [...modules, usedSize, nodes, jsEventListeners];
}

test("rounds of opening, running and closing leave memory flat", async ({ app, page }) => {
  const rounds = process.env.FALLSCOPE_SLOW ? 200 : 10;
  test.setTimeout(120_000 + 3000 * rounds);
  await app.visit("?backend=cpu");
  await app.tab("Files and settings");
  const close = page.getByTestId("files").getByRole("button", { name: /^Close/ });
  const repeat = async (count: number) => {
    for (let round = 0; round < count; round++) {
      await app.open([file(`walk${round}.npy`, longClip(2000)), lines("truth.txt", ["walk", 1000], ["fall", 1000])]);
      await expect(app.macroF1).toBeVisible();
      for (let left = 2; left > 0; left--) {
        await close.first().dispatchEvent("click");
        await expect(close).toHaveCount(left - 1);
      }
    }
    await app.idle();
    return footprint(page);
  };
  const [before, after] = [await repeat(5), await repeat(rounds)];
  console.log(`module in the page, in the worker, heap, nodes, listeners: ${before} before, and ${after} after`);
  // One round's poses alone are 400 KB. The worker's allocator takes a few rounds' worth to settle, and the heap holds
  // what the browser compiles.
  const allowed = [2 ** 17, 2e6, 1e6, 0, 0];
  for (const [index, most] of allowed.entries()) expect(after[index] - before[index]).toBeLessThanOrEqual(most);
});

test("cancelling and switching the processor in mid-run keep the files and edits", async ({ app }) => {
  await app.visit("?backend=cpu");
  await app.open(LONG);
  const expected = await edit(app);

  await startOn(app, "gpu");
  await app.press("Cancel");
  await expect(app.error).toContainText("cancelled after 0 of 1 recording");
  await app.choose("Processor", "cpu");
  expect(await outcome(app)).toEqual(expected);

  await startOn(app, "gpu");
  await app.choose("Processor", "cpu");
  await expect(app.backend).toContainText("CPU");
  await expect(app.error).toHaveCount(0);
  expect(await outcome(app)).toEqual(expected);
});

test("a forced GPU that is lost is opened again, with the files and edits", async ({ app, page }) => {
  await app.visit("?backend=gpu");
  await app.open(CLIP);
  const expected = await edit(app);
  // The next work that a device is given destroys it, once.
  await page.workers()[0].evaluate(`{
    const create = GPUDevice.prototype.createCommandEncoder;
    GPUDevice.prototype.createCommandEncoder = function (options) {
      GPUDevice.prototype.createCommandEncoder = create;
      globalThis.wasLost = true;
      this.destroy();
      return create.call(this, options);
    };
  } 0`);
  await app.tab("Files and settings");
  for (const hop of ["2", "1"]) {
    await app.fill("Hop in frames", hop);
    await expect(app.error).toHaveCount(0);
  }
  expect(await page.workers()[0].evaluate("globalThis.wasLost")).toBe(true);
  await expect(app.backend).toContainText("WebGPU");
  expect(await outcome(app)).toEqual(expected);
});

test("a worker that crashes is replaced, with the files and edits", async ({ app, page }) => {
  await app.visit("?backend=cpu");
  await app.open(LONG);
  const expected = await edit(app);

  await crash(page);
  await expect(app.error).toContainText("It has started again");
  await app.idle();
  expect(await outcome(app)).toEqual(expected);

  // Twice in one run, as when the run itself is the cause.
  await startOn(app, "gpu");
  await crash(page);
  await expect(page.getByText(/^Labelling long/)).toBeVisible();
  await crash(page);
  await expect(app.error).toContainText("open with no model");
  await app.idle();
  expect(String(await app.export("Labels", "Truth"))).toBe(expected[1]);
});

import { launchOptions } from "./chromium.ts";
import { CLIP } from "./data.ts";
import { expect, Fallscope, test } from "./fallscope.ts";

test("without an adapter, auto uses the CPU and says why, and a forced GPU fails", async ({ playwright, site }) => {
  const browser = await playwright.chromium.launch(launchOptions({ webgpu: false }));
  const app = new Fallscope(await browser.newPage(), site.address);
  await app.visit();
  await expect(app.backend).toContainText(/^CPU, because .*adapter/);
  await expect(app.macroF1).toHaveText(/^\d+\.\d$/);

  await app.visit("?backend=gpu");
  await expect(app.error).toContainText("adapter");
  await expect(app.macroF1).toHaveCount(0);
  await browser.close();
});

test("when the device is lost, auto finishes on the CPU with the same scores and says why", async ({ app, page }) => {
  await app.visit("?software&sample=squats");
  await app.open(CLIP);
  await expect(app.backend).toContainText("WebGPU");
  const score = await app.macroF1.innerText();

  // The next work that the device is given destroys it.
  await page.workers()[0].evaluate(`{
    const create = GPUDevice.prototype.createCommandEncoder;
    GPUDevice.prototype.createCommandEncoder = function (options) {
      this.destroy();
      return create.call(this, options);
    };
  } 0`);
  await app.open(CLIP);
  await expect(app.backend).toContainText(/^CPU, because /);
  await expect(app.macroF1).toHaveText(score);
  await expect(app.error).toHaveCount(0);
});

test("the processor can be switched back and forth", async ({ app }) => {
  await app.visit("?backend=gpu");
  const score = await app.macroF1.innerText();
  await app.tab("Files and settings");
  for (const [choice, name] of [
    ["cpu", "CPU"],
    ["gpu", "WebGPU"],
  ]) {
    await app.choose("Processor", choice);
    await expect(app.backend).toContainText(name);
    await expect(app.macroF1).toHaveText(score);
  }
});

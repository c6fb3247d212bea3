/** Times the page from the choice of a recording and its truth to their scores, for xtask/src/bench/runs.rs. */

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../tests/browser/fallscope.ts";
import { peakMemory, timeOpening, zoomRate } from "./meters.ts";

test("a whole run", async ({ app, browser }) => {
  const { FALLSCOPE_JOB: folder = "", FALLSCOPE_MODEL: model = "", FALLSCOPE_REPEATS: repeats } = process.env;
  const isFile = existsSync(model);
  const files = [join(folder, "poses.npy"), join(folder, "truth.txt"), ...(isFile ? [model] : [])];
  const seconds: number[] = [];
  let peak = 0;
  for (let run = 0; run < Number(repeats); run++) {
    await app.visit(isFile ? "?backend=cpu" : `?backend=cpu&model=${model}`);
    seconds.push(await timeOpening(app, () => app.open(files)));
    await expect(app.macroF1).toBeVisible();
    // Later visits would add to it what the browser has not yet collected.
    peak ||= (await peakMemory(browser)) || 0;
  }
  writeFileSync(join(folder, "result.json"), JSON.stringify({ seconds, peak, repaints: await zoomRate(app, 60) }));
});

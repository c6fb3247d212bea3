/** Times the page from the choice of label files to their scores on screen, for xtask/src/bench/scorer.rs. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "../tests/browser/fallscope.ts";

/** Leaves the time from the next choice of files until the page is idle and painted in `data-milliseconds`. */
function watch(): void {
  const { body } = document;
  let start = 0;
  document.addEventListener("change", () => (start = performance.now()), {
    capture: true,
    once: true,
  });
  const painted = () => setTimeout(() => (body.dataset.milliseconds = String(performance.now() - start)));
  const observer = new MutationObserver(() => start && body.dataset.state === "idle" && requestAnimationFrame(painted));
  observer.observe(body, { attributeFilter: ["data-state"] });
}

test("scorer", async ({ app }) => {
  const folder = process.env.FALLSCOPE_JOB ?? "";
  const zips = ["truth.zip", "results.zip"].map((name) => join(folder, name));
  const seconds: number[] = [];
  for (let run = 0; run < 3; run++) {
    await app.visit();
    await app.page.evaluate(watch);
    await (process.env.FALLSCOPE_ZIPPED ? app.open(zips) : app.openFolder(join(folder, "files")));
    seconds.push(Number(await app.page.locator("body[data-milliseconds]").getAttribute("data-milliseconds")) / 1000);
  }
  const { accuracy, macro_f1 } = JSON.parse(String(await app.export("Report", "JSON")));
  writeFileSync(join(folder, "result.json"), JSON.stringify({ accuracy, macro_f1, seconds }));
});

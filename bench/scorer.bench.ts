/** Times the page from the choice of label files to their scores on screen, for xtask/src/bench/scorer.rs. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "../tests/browser/fallscope.ts";
import { timeOpening } from "./meters.ts";

test("scorer", async ({ app }) => {
  const folder = process.env.FALLSCOPE_JOB ?? "";
  const zips = ["truth.zip", "results.zip"].map((name) => join(folder, name));
  const seconds: number[] = [];
  for (let run = 0; run < 3; run++) {
    await app.visit();
    const open = () => (process.env.FALLSCOPE_ZIPPED ? app.open(zips) : app.openFolder(join(folder, "files")));
    seconds.push(await timeOpening(app, open));
  }
  const { accuracy, macro_f1 } = JSON.parse(String(await app.export("Report", "JSON")));
  writeFileSync(join(folder, "result.json"), JSON.stringify({ accuracy, macro_f1, seconds }));
});

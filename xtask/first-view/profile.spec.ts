/** Notes which functions of an instrumented module the samples' first views run; see xtask/src/deferred.rs. */

import { writeFileSync } from "node:fs";
import { DIST, test } from "../../tests/browser/fallscope.ts";

declare const wasm_bindgen: {
  initSync(): {
    memory: WebAssembly.Memory;
    __wbindgen_malloc(bytes: number, alignment: number): number;
    __write_profile(address: number, room: number): number;
  };
};

function profile(): number[] {
  const [module, room] = [wasm_bindgen.initSync(), 1 << 20];
  const address = module.__wbindgen_malloc(room, 8);
  const length = module.__write_profile(address, room);
  return [...new Uint8Array(module.memory.buffer, address, length)];
}

test("the first views", async ({ app, page }) => {
  let count = 0;
  // The long samples also run what reports progress, as any sample does on a slow device.
  for (const query of ["", "?software", "?backend=gpu", "?sample=all", "?sample=stitched"]) {
    await app.visit(query);
    // A helper may end before it is asked.
    for (const notes of await Promise.allSettled(page.workers().map((worker) => worker.evaluate(profile)))) {
      if (notes.status === "fulfilled") writeFileSync(`${DIST}/${count++}.profile`, Buffer.from(notes.value));
    }
  }
});

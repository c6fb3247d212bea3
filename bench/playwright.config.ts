import { defineConfig } from "@playwright/test";
import { launchOptions } from "../tests/browser/chromium.ts";

export default defineConfig({
  testMatch: "*.bench.ts",
  outputDir: "../test-results",
  timeout: 0,
  reporter: "dot",
  use: {
    launchOptions: launchOptions({ webgpu: true }),
    // The sample then opens paused, and takes no time from either side.
    contextOptions: { reducedMotion: "reduce" },
    serviceWorkers: "block",
  },
});

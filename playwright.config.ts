import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/browser/chromium.ts";

export default defineConfig({
  testDir: "tests/browser",
  // A software GPU takes every core there is.
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  forbidOnly: true,
  use: {
    launchOptions: launchOptions({ webgpu: true }),
    viewport: { width: 1440, height: 900 },
    // Samples then open paused, which keeps tests exact and light.
    contextOptions: { reducedMotion: "reduce" },
    serviceWorkers: "block",
  },
});

import { defineConfig } from "@playwright/test";
import tests from "../playwright.config.ts";

export default defineConfig(tests, {
  testDir: ".",
  testMatch: "page.bench.ts",
  outputDir: "../test-results",
  timeout: 0,
});

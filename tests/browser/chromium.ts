/** Finds and configures the system's Chromium. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { LaunchOptions } from "@playwright/test";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"];
const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

function executable(): string {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const found = process.env.FALLSCOPE_CHROMIUM ?? onPath.find(existsSync);
  if (!found) throw new Error("Chromium is not on PATH: install it, or set FALLSCOPE_CHROMIUM");
  return found;
}

/** With `webgpu`, a machine without a GPU gets a software adapter. */
export function launchOptions({ webgpu, flags = [] }: { webgpu: boolean; flags?: string[] }): LaunchOptions {
  const args = [...QUIET, ...flags, webgpu ? "--enable-unsafe-webgpu" : "--disable-gpu"];
  return { executablePath: executable(), args };
}

/** The page object, and a `test` that serves `dist/` and fails on any script error or foreign request. */

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import sirv from "sirv";
import { file, type MemoryFile, ROOT } from "./data.ts";

export const DIST = process.env.FALLSCOPE_DIST ?? join(ROOT, "dist");
/** The page must work under any path. */
const PREFIX = "/some/where";

export class Fallscope {
  readonly page: Page;
  readonly address: string;
  readonly backend: Locator;
  readonly error: Locator;
  readonly label: Locator;
  readonly macroF1: Locator;
  readonly recordings: Locator;
  readonly timeline: Locator;

  constructor(page: Page, address: string) {
    this.page = page;
    this.address = address;
    this.backend = page.getByTestId("backend");
    this.error = page.getByTestId("error");
    this.label = page.getByTestId("label");
    this.macroF1 = page.getByTestId("macro-f1");
    this.recordings = page.getByRole("listbox", { name: "Recordings" }).getByRole("option");
    this.timeline = page.getByTestId("timeline");
  }

  /** By default on a sample that no test opens as a file. */
  async visit(query = "?sample=squats"): Promise<void> {
    await this.page.goto(this.address + query);
    await this.idle();
  }

  async idle(): Promise<void> {
    await expect(this.page.locator("body")).toHaveAttribute("data-state", "idle", { timeout: 150_000 });
  }

  async open(files: string[] | MemoryFile[]): Promise<void> {
    await this.page.getByTestId("open-files").setInputFiles(files);
    await this.idle();
  }

  async openFolder(path: string): Promise<void> {
    await this.page.getByTestId("open-folder").setInputFiles(path);
    await this.idle();
  }

  /** Presses a button and waits for what follows from it. */
  async press(name: string | RegExp): Promise<void> {
    await this.page.getByRole("button", { name, exact: true }).click();
    await this.idle();
  }

  async tab(name: string): Promise<void> {
    await this.page.getByRole("tab", { name }).click();
  }

  async fill(label: string, text: string): Promise<void> {
    const field = this.page.getByLabel(label, { exact: true });
    await field.fill(text);
    await field.blur();
    await this.idle();
  }

  async choose(label: string, value: string): Promise<void> {
    await this.page.getByRole("combobox", { name: label, exact: true }).selectOption(value);
    await this.idle();
  }

  table(id: string): Locator {
    return this.page.getByTestId(`table-${id}`);
  }

  async expectFrame(frame: number): Promise<void> {
    await expect(this.timeline).toHaveAttribute("aria-valuenow", String(frame));
  }

  /** Drags in the truth's row, between two shares of its width. */
  async dragTruth(from: number, to: number): Promise<void> {
    const box = await this.timeline.boundingBox();
    if (!box) throw new Error("the timeline is not shown");
    const rem = await this.page.evaluate(() => Number.parseFloat(getComputedStyle(document.documentElement).fontSize));
    const at = (share: number): [number, number] => [box.x + 7 * rem + (box.width - 7 * rem) * share, box.y + 2 * rem];
    await this.page.mouse.move(...at(from));
    await this.page.mouse.down();
    await this.page.mouse.move(...at(to));
    await this.page.mouse.up();
    await this.idle();
  }

  /** A short video with nobody in it. */
  async emptyVideo(name: string): Promise<MemoryFile> {
    const recorded = await this.page.evaluate(async () => {
      const canvas = document.createElement("canvas");
      const painting = setInterval(() => canvas.getContext("2d")?.fillRect(Math.random() * 300, 0, 9, 150), 30);
      const recorder = new MediaRecorder(canvas.captureStream());
      const done = new Promise<BlobEvent>((resolve) => recorder.addEventListener("dataavailable", resolve));
      recorder.start();
      setTimeout(() => recorder.stop(), 700);
      const bytes = new Uint8Array(await (await done).data.arrayBuffer());
      clearInterval(painting);
      return [...bytes];
    });
    return file(name, Buffer.from(recorded));
  }

  /** The bytes of an entry of the export menu. */
  async export(group: string, name: string): Promise<Buffer> {
    await this.press("Export");
    const download = this.page.waitForEvent("download");
    await this.page.locator("#export").getByRole("group", { name: group }).getByText(name, { exact: true }).click();
    const bytes = readFileSync(await (await download).path());
    await this.page.keyboard.press("Escape");
    return bytes;
  }
}

/** Fails on any serious finding of axe-core, and if the page is wider than its window. */
export async function expectAccessible(page: Page, state: string): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().options({ preload: false }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(
    serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
    state,
  ).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth), state).toBe(page.viewportSize()?.width);
}

interface Site {
  address: string;
  /** Pages that are served in place of those in `dist/`, by path. */
  changed: Map<string, string>;
  close(): void;
}

export const test = base.extend<{ app: Fallscope; site: Site }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  site: async ({}, use) => {
    const files = sirv(DIST, { dev: true });
    const changed = new Map<string, string>();
    const server = createServer((request, response) => {
      request.url = request.url?.startsWith(PREFIX) ? request.url.slice(PREFIX.length) : "/outside";
      const page = changed.get(request.url.split("?")[0]);
      if (page === undefined) files(request, response);
      else response.setHeader("Content-Type", "text/html").end(page);
    });
    await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
    const close = () => server.close().closeAllConnections();
    await use({ address: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PREFIX}/`, changed, close });
    close();
  },
  app: async ({ page, site }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => {
      if (request.url().startsWith("http") && !request.url().startsWith(site.address)) faults.push(request.url());
    });
    await use(new Fallscope(page, site.address));
    expect(faults.filter((fault) => !fault.includes("a planned crash"))).toEqual([]);
  },
});

export { expect };

/** What the benchmarks read off the page. */

import { readFileSync } from "node:fs";
import type { Browser } from "@playwright/test";
import type { Fallscope } from "../tests/browser/fallscope.ts";

/** The seconds from the choice of files in `open` until the page is idle and painted. */
export async function timeOpening({ page }: Fallscope, open: () => Promise<void>): Promise<number> {
  const watch = await page.evaluateHandle(() => {
    let start = 0;
    document.addEventListener("change", () => (start = performance.now()), { capture: true, once: true });
    const seconds = new Promise<number>((done) => {
      const painted = () => setTimeout(() => done((performance.now() - start) / 1000));
      const changed = () => start && document.body.dataset.state === "idle" && requestAnimationFrame(painted);
      new MutationObserver(changed).observe(document.body, { attributeFilter: ["data-state"] });
    });
    return { seconds };
  });
  await open();
  return watch.evaluate(({ seconds }) => seconds);
}

/** Repaints a second with one notch of the wheel for each: in, and out again. */
export function zoomRate(app: Fallscope, notches: number): Promise<number> {
  return app.timeline.evaluate(async (timeline, notches) => {
    const times: number[] = [];
    for (let notch = 0; notch <= notches; notch++) {
      const deltaY = (notch < notches / 2 ? -2400 : 2400) / notches;
      timeline.dispatchEvent(new WheelEvent("wheel", { ctrlKey: true, deltaY, clientX: 700 }));
      times.push(await new Promise(requestAnimationFrame));
    }
    return (1000 * notches) / (times[notches] - times[0]);
  }, notches);
}

/** The most bytes that the process of a page and its workers has had resident. NaN but on Linux. */
export async function peakMemory(browser: Browser): Promise<number> {
  if (process.platform !== "linux") return Number.NaN;
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const peak = (id: number) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]) * 1024;
  return Math.max(...processInfo.filter(({ type }) => type === "renderer").map(({ id }) => peak(id)));
}

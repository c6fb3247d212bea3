/** Times the page's worker and onnxruntime-web in one browser, for xtask/src/bench/models.rs. Each has one thread. */

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, type Page, test } from "@playwright/test";
import type {} from "../tests/browser/api.ts";

interface Job {
  shape: number[];
  windows: number[];
  logits: number[];
  views: number;
  fps: number;
  tolerance: number;
  batches: number[];
  longest_call: number;
  seconds: number;
  model: string;
  repeats: number;
}

/** The part of onnxruntime-web that is used here. */
interface Ort {
  env: { wasm: { numThreads: number }; versions: { web: string } };
  Tensor: new (type: "float32", values: Float32Array, shape: number[]) => unknown;
  InferenceSession: {
    create(
      url: string,
      options: { executionProviders: string[] },
    ): Promise<{
      inputNames: [string];
      outputNames: [string];
      run(inputs: Record<string, unknown>): Promise<Record<string, { data: Float32Array }>>;
    }>;
  };
}

declare global {
  interface Window {
    /** Runs the peer on a batch that repeats the job's windows. */
    prepare(batch: number): () => Promise<Float32Array>;
  }
}

const folder = process.env.FALLSCOPE_JOB ?? "";
const onGpu = process.env.FALLSCOPE_PLACE === "webgpu";
const job: Job = JSON.parse(readFileSync(join(folder, "job.json"), "utf8"));

/** Answers the page's requests from the first folder that has the file. Nothing listens on the network. */
async function open(page: Page, file: string, folders: string[]): Promise<void> {
  await page.context().route("http://localhost/**", (route) => {
    const name = new URL(route.request().url()).pathname;
    const path = folders.map((place) => join(place, name)).find(existsSync);
    return route.fulfill(path ? { path } : { contentType: "text/html", body: "" });
  });
  await page.goto(`http://localhost/${file}`);
}

function expectAgreement(logits: number[], side: string): void {
  const errors = job.logits.map((ours, i) => Math.abs((logits[i] ?? Number.NaN) - ours) / (1 + Math.abs(ours)));
  expect(Math.max(...errors), `${side} against the command-line tool`).toBeLessThan(job.tolerance);
}

async function timeOurs(page: Page) {
  await open(page, "index.html", [join(import.meta.dirname, "../dist")]);
  await page.waitForSelector("body[data-state=idle]");
  const isFile = existsSync(job.model);
  const paths = [join(folder, "poses.npy"), ...(isFile ? [job.model] : [])];
  const files = paths.map((path) => ({ name: basename(path), base64: readFileSync(path).toString("base64") }));
  const measured = await page.evaluate(
    async ({ files, request, shown }) => {
      const bytes = (base64: string) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
      const opened = files.map(({ name, base64 }) => new File([bytes(base64)], name));
      const { logits, ...rest } = await window.fallscope.measure({ ...request, files: opened });
      return { ...rest, logits: [...logits.subarray(0, shown)], outputs: logits.length / rest.windows };
    },
    {
      files,
      request: {
        model: isFile ? undefined : job.model,
        backend: onGpu ? ("gpu" as const) : ("cpu" as const),
        repeats: job.repeats + 1,
        hints: { fps: String(job.fps) },
      },
      shown: job.logits.length * job.views,
    },
  );
  const firstViews = measured.logits.filter((_, i) => i % measured.outputs < measured.outputs / job.views);
  expectAgreement(firstViews, "the page");
  const adapter = await page.evaluate(async () => {
    const { gpu } = navigator as { gpu?: { requestAdapter(): Promise<{ info: { architecture: string } } | null> } };
    return (await gpu?.requestAdapter())?.info.architecture;
  });
  return {
    backend: onGpu ? `WebGPU (${adapter})` : "wasm, 1 thread",
    windows: measured.windows,
    // The first run compiles the kernels.
    seconds: measured.milliseconds.slice(1).map((milliseconds) => milliseconds / 1000),
  };
}

async function timePeer(page: Page) {
  await open(page, "blank.html", [folder, join(import.meta.dirname, "node_modules/onnxruntime-web/dist")]);
  const version = await page.evaluate(
    async ({ job, provider }) => {
      const ort: Ort = await import(`/ort.${provider}.min.mjs`);
      ort.env.wasm.numThreads = 1;
      const session = await ort.InferenceSession.create("model.onnx", { executionProviders: [provider] });
      window.prepare = (batch) => {
        const length = job.shape.reduce((product, axis) => product * axis, batch);
        const values = Float32Array.from({ length }, (_, i) => job.windows[i % job.windows.length] ?? 0);
        const inputs = { [session.inputNames[0]]: new ort.Tensor("float32", values, [batch, ...job.shape]) };
        return async () => (await session.run(inputs))[session.outputNames[0]]?.data ?? new Float32Array();
      };
      return ort.env.versions.web;
    },
    { job, provider: onGpu ? "webgpu" : "wasm" },
  );
  const count = job.windows.length / job.shape.reduce((product, axis) => product * axis);
  expectAgreement(await page.evaluate(async (count) => [...(await window.prepare(count)())], count), "the peer");

  let best = { version, batch: 0, rate: 0 };
  for (const batch of job.batches) {
    if (best.batch && batch / best.rate > job.longest_call) break;
    const rate = await page.evaluate(
      async ({ batch, seconds }) => {
        const run = window.prepare(batch);
        await run();
        // The browser's clock is coarse, so short calls are timed in bursts.
        const rates = [];
        for (let burst = 0; burst < 3; burst++) {
          const start = performance.now();
          let calls = 0;
          for (; performance.now() - start < (1000 * seconds) / 3; calls++) await run();
          rates.push((1000 * calls * batch) / (performance.now() - start));
        }
        return rates.sort((a, b) => a - b)[1] ?? 0;
      },
      { batch, seconds: job.seconds },
    );
    if (rate > best.rate) best = { version, batch, rate };
  }
  return best;
}

test("the page beside onnxruntime-web", async ({ browser }) => {
  const inOwnPage = async <T>(work: (page: Page) => Promise<T>) => {
    const page = await browser.newPage();
    const result = await work(page);
    await page.close();
    return result;
  };
  const peer = await inOwnPage(timePeer);
  writeFileSync(join(folder, "result.json"), JSON.stringify({ ...(await inOwnPage(timeOurs)), peer }));
});

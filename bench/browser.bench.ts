/** Times the page's worker and onnxruntime-web in one browser, for xtask/src/bench/models.rs. */

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, type Page, test } from "@playwright/test";
import type {} from "../tests/browser/api.ts";
import { npy, readNpy } from "../tests/browser/data.ts";
import { DIST } from "../tests/browser/fallscope.ts";

interface Graph {
  name: string;
  shape: number[];
  logits: number[];
}

interface Job {
  graphs: Graph[];
  threads: number;
  tolerance: number;
  batches: number[];
  longest_call: number;
  seconds: number;
  place: "wasm" | "webgpu";
  model: string;
  fps: number;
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
    /** Runs the peer on a batch that repeats the graph's window. */
    prepare(batch: number): () => Promise<Float32Array>;
  }
}

const folder = process.env.FALLSCOPE_JOB ?? "";
const job: Job = JSON.parse(readFileSync(join(folder, "job.json"), "utf8"));

/** The peer's threads share memory, which browsers allow only under these headers. Fallscope needs none. */
const ISOLATED = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

/** Answers the page's requests from the first folder that has the file. Nothing listens on the network. */
async function open(page: Page, file: string, folders: string[], headers = {}): Promise<void> {
  await page.context().route("http://localhost/**", (route) => {
    const name = new URL(route.request().url()).pathname;
    const path = folders.map((place) => join(place, name)).find(existsSync);
    return route.fulfill({ headers, ...(path ? { path } : { contentType: "text/html", body: "" }) });
  });
  await page.goto(`http://localhost/${file}`);
}

function expectAgreement(logits: number[], graph: Graph, side: string): void {
  const errors = graph.logits.map((ours, i) => Math.abs((logits[i] ?? Number.NaN) - ours) / (1 + Math.abs(ours)));
  expect(Math.max(...errors), `${side} against the command-line tool`).toBeLessThan(job.tolerance);
}

async function timeOurs(page: Page) {
  const isFile = existsSync(job.model);
  await open(page, "index.html?backend=cpu", [DIST, folder, ...(isFile ? [dirname(job.model)] : [])]);
  await page.waitForSelector("body[data-state=idle]");
  const measure = (poses: string, repeats: number) =>
    page.evaluate(
      async ({ names, request, shown }) => {
        const files = await Promise.all(names.map(async (name) => new File([await (await fetch(name)).blob()], name)));
        const { logits, ...rest } = await window.fallscope.measure({ ...request, files });
        return { ...rest, logits: [...logits.subarray(0, shown)] };
      },
      {
        names: [poses, ...(isFile ? [basename(job.model)] : [])],
        request: {
          model: isFile ? undefined : job.model,
          backend: job.place === "webgpu" ? ("gpu" as const) : ("cpu" as const),
          threads: job.threads,
          repeats,
          hints: { fps: String(job.fps), size: "1920x1080" },
        },
        shown: job.graphs[0].logits.length,
      },
    );
  const measured = await measure("poses.npy", job.repeats + 1);

  // The job's logits are of a recording of one window. An activity map depends on the whole recording, through the height.
  const poses = readNpy(join(folder, "poses.npy"));
  const span = poses.length / 51 - measured.windows + 1;
  writeFileSync(join(folder, "first.npy"), npy([span, 17, 3], poses.slice(0, 51 * span)));
  expectAgreement((await measure("first.npy", 1)).logits, job.graphs[0], "the page");
  return {
    backend: `Page: ${measured.details}`,
    windows: measured.windows,
    // The first run compiles the kernels.
    seconds: measured.milliseconds.slice(1).map((milliseconds) => milliseconds / 1000),
  };
}

async function timePeer(page: Page, graph: Graph) {
  await open(page, "blank.html", [folder, join(import.meta.dirname, "node_modules/onnxruntime-web/dist")], ISOLATED);
  const version = await page.evaluate(
    async ({ job, graph }) => {
      const ort: Ort = await import(`/ort.${job.place}.min.mjs`);
      ort.env.wasm.numThreads = job.threads;
      const session = await ort.InferenceSession.create(`${graph.name}.onnx`, { executionProviders: [job.place] });
      if (!crossOriginIsolated || ort.env.wasm.numThreads !== job.threads) throw new Error("the peer lacks threads");
      const first = new Float32Array(await (await fetch(`${graph.name}.f32`)).arrayBuffer());
      window.prepare = (batch) => {
        const values = new Float32Array(batch * first.length);
        for (let own = 0; own < batch; own++) values.set(first, own * first.length);
        const inputs = { [session.inputNames[0]]: new ort.Tensor("float32", values, [batch, ...graph.shape]) };
        return async () => (await session.run(inputs))[session.outputNames[0]]?.data ?? new Float32Array();
      };
      return ort.env.versions.web;
    },
    { job, graph },
  );

  let best = { version, batch: 0, rate: 0 };
  for (const batch of job.batches) {
    if (best.batch && batch / best.rate > job.longest_call) break;
    const { rate, logits } = await page.evaluate(
      async ({ batch, seconds, shown }) => {
        const run = window.prepare(batch);
        const logits = [...(await run()).slice(-shown)];
        // The browser's clock is coarse, so short calls are timed in bursts. Of very long ones, one must do.
        const rates: number[] = [];
        const end = performance.now() + 5000;
        while (rates.length < 3 && performance.now() < end) {
          const start = performance.now();
          let calls = 0;
          for (; performance.now() - start < (1000 * seconds) / 3; calls++) await run();
          rates.push((1000 * calls * batch) / (performance.now() - start));
        }
        return { rate: rates.sort((a, b) => a - b)[rates.length >> 1] ?? 0, logits };
      },
      { batch, seconds: job.seconds, shown: graph.logits.length },
    );
    expectAgreement(logits, graph, "the peer");
    if (rate > best.rate) best = { version, batch, rate };
  }
  return best;
}

test("the page beside onnxruntime-web", async ({ browser }) => {
  const inOwnPage = async <T>(work: (page: Page) => Promise<T>) => {
    const page = await browser.newPage({ reducedMotion: "reduce", serviceWorkers: "block" });
    const result = await work(page);
    await page.close();
    return result;
  };
  const peers = [];
  for (const graph of job.graphs) peers.push(await inOwnPage((page) => timePeer(page, graph)));
  writeFileSync(join(folder, "result.json"), JSON.stringify({ ...(await inOwnPage(timeOurs)), peers }));
});

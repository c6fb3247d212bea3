import { existsSync, readFileSync, writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import type {} from "./api.ts";
import { cli, fixture, readNpy } from "./data.ts";
import { expect, test } from "./fallscope.ts";
import { checkpoint, poses } from "./golden.ts";

type Backend = "gpu" | "cpu";

const CNN1D = ["cnn1d", "cnn1d_tiny", "cnn1d_stride3", "cnn1d_neck_only", "cnn1d_segment", "cnn1d_enhanced"];
const OTHERS = ["stgcnpp_2d", "msg3d_2d", "rgb_meanpool", "rgb_transformer", "fusion_moddrop", "fusion_qmf"];

/** The logits of every whole window, from the page's worker. */
async function logits(page: Page, files: Record<string, Buffer>, backend: Backend, stride = 1): Promise<number[]> {
  const encoded = Object.entries(files).map(([name, bytes]) => [name, bytes.toString("base64")]);
  const result = await page.evaluate(
    async ({ encoded, backend, stride }) => {
      const files = encoded.map(([name, text]) => {
        const chars = atob(text);
        return new File([new Uint8Array(chars.length).map((_, at) => chars.charCodeAt(at))], name);
      });
      const hints = { fps: "25", size: "1920x1080", layout: "coco17" };
      const measured = await window.fallscope.measure({ files, backend, stride, hints });
      return { ...measured, logits: [...measured.logits] };
    },
    { encoded, backend, stride },
  );
  expect(result.backend).toBe(backend === "gpu" ? "WebGPU" : "CPU");
  return result.logits;
}

async function expectReference(page: Page, folder: string, backend: Backend, windows: number): Promise<void> {
  const path = (name: string) => fixture(`golden/${folder}/${name}`);
  const meta = JSON.parse(readFileSync(path("meta.json"), "utf8"));
  // The folders without scores have the same figure as CNN1D's, or read no poses.
  const figure = existsSync(path("keypoint_score.npy")) ? folder : "cnn1d";
  const files = {
    "poses.npy": poses(figure, meta.window_span + windows - 1),
    "net.safetensors": checkpoint(folder),
    ...(existsSync(path("features.npy")) && { "poses.mp4.npy": readFileSync(path("features.npy")) }),
  };
  const [ours, expected] = [await logits(page, files, backend, meta.frame_step), readNpy(path("logits.npy"))];
  expect(ours.length, folder).toBe((expected.length / meta.window_starts.length) * windows);
  // The reference gives the segment variant as (window, class, frame), and the page as (window, frame, class).
  const place = (index: number) =>
    folder === "cnn1d_segment" ? index - (index % 720) + (index % 15) * 48 + Math.floor((index % 720) / 15) : index;
  expect(Math.max(...ours.map((logit, index) => Math.abs(logit - expected[place(index)]))), folder).toBeLessThan(1e-4);
}

for (const backend of ["gpu", "cpu"] as const) {
  test(`every CNN1D gives the reference's logits on the ${backend}`, async ({ app, page }) => {
    await app.visit("?backend=cpu");
    for (const folder of CNN1D) await expectReference(page, folder, backend, 17);
  });

  test(`graph, RGB and fusion networks give the reference's logits on the ${backend}`, async ({ app, page }) => {
    await app.visit("?backend=cpu");
    for (const folder of OTHERS) await expectReference(page, folder, backend, 1);
  });

  test(`PoseC3D gives the reference's logits on the ${backend}`, async ({ app, page }) => {
    test.skip(backend === "gpu" && !process.env.FALLSCOPE_SLOW, "slow on a software GPU");
    test.slow();
    await app.visit("?backend=cpu");
    await expectReference(page, "posec3d", backend, 1);
  });

  test(`a lifter and DG-STGCN agree with the command line on the ${backend}`, async ({ app, page }, info) => {
    const files = {
      "poses.npy": poses("cnn1d", 48),
      "net-3d.safetensors": checkpoint("dgstgcn_3d"),
      "lifter.pth": readFileSync(fixture("golden/checkpoints/motionagformer_mini.pth.tr")),
    };
    const paths = Object.entries(files).map(([name, bytes]) => {
      writeFileSync(info.outputPath(name), bytes);
      return info.outputPath(name);
    });
    const row = cli("predict", ...paths, "--protocol", "safer", "--layout", "coco17", "--backend", "cpu");
    await app.visit("?backend=cpu");
    const weights = (await logits(page, files, backend)).map(Math.exp);
    const confidence = Math.max(...weights) / weights.reduce((sum, weight) => sum + weight);
    expect(confidence).toBeCloseTo(Number(row.trim().split(",").at(-1)), 3);
  });
}

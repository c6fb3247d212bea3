import { readFileSync } from "node:fs";
import type {} from "./api.ts";
import { fixture, npy, readNpy } from "./data.ts";
import { expect, test } from "./fallscope.ts";

const FOLDERS = ["cnn1d", "cnn1d_tiny", "cnn1d_stride3", "cnn1d_neck_only", "cnn1d_segment", "cnn1d_enhanced"];

/** The reference's formula weights: SplitMix64, seeded with the FNV-1a hash of the tensor's key. */
function formula(key: string, count: number, offset: number, scale: number): Float32Array {
  const wrap = (value: bigint) => BigInt.asUintN(64, value);
  const seed = Buffer.from(key).reduce(
    (hash, byte) => wrap((hash ^ BigInt(byte)) * 0x100000001b3n),
    0xcbf29ce484222325n,
  );
  return Float32Array.from({ length: count }, (_, index) => {
    let z = wrap(seed + BigInt(index + 1) * 0x9e3779b97f4a7c15n);
    z = wrap((z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n);
    z = wrap((z ^ (z >> 27n)) * 0x94d049bb133111ebn);
    return offset + scale * (Number((z ^ (z >> 31n)) >> 40n) / 2 ** 23 - 1);
  });
}

/** A folder's weights as a safetensors state dict. */
function checkpoint(folder: string): Buffer {
  const rows = readFileSync(fixture(`golden/${folder}/keys.tsv`), "utf8")
    .trim()
    .split("\n")
    .slice(1);
  const header: Record<string, object> = {};
  const tensors: Buffer[] = [];
  let start = 0;
  for (const [key, sides, type, offset, scale] of rows.map((row) => row.split("\t"))) {
    if (type === "int64") continue;
    const shape = sides.split(",").filter(Boolean).map(Number);
    const values = formula(
      key,
      shape.reduce((count, side) => count * side, 1),
      Number(offset),
      Number(scale),
    );
    header[key] = { dtype: "F32", shape, data_offsets: [start, start + values.byteLength] };
    tensors.push(Buffer.from(values.buffer));
    start += values.byteLength;
  }
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, ...tensors]);
}

/** A folder's poses as one array of (frame, joint, x y confidence). */
function poses(folder: string): Buffer {
  const [points, scores] = ["keypoint", "keypoint_score"].map((name) =>
    readNpy(fixture(`golden/${folder}/${name}.npy`)),
  );
  const values = [...scores].flatMap((score, joint) => [points[2 * joint], points[2 * joint + 1], score]);
  return npy([scores.length / 17, 17, 3], Float32Array.from(values));
}

for (const backend of ["gpu", "cpu"] as const) {
  test(`every CNN1D gives the reference's logits on the ${backend}`, async ({ app, page }) => {
    await app.visit("?backend=cpu");
    for (const folder of FOLDERS) {
      const meta = JSON.parse(readFileSync(fixture(`golden/${folder}/meta.json`), "utf8"));
      const encoded = {
        "poses.npy": poses(folder).toString("base64"),
        "net.safetensors": checkpoint(folder).toString("base64"),
      };
      const result = await page.evaluate(
        async ({ encoded, backend, stride }) => {
          const decode = (text: string) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
          const files = Object.entries(encoded).map(([name, text]) => new File([decode(text)], name));
          const hints = { fps: "25", size: "1920x1080", layout: "coco17" };
          const measured = await window.fallscope.measure({ files, backend, stride, hints });
          return { ...measured, logits: [...measured.logits] };
        },
        { encoded, backend, stride: meta.frame_step },
      );
      const expected = readNpy(fixture(`golden/${folder}/logits.npy`));
      expect([result.backend, result.windows, result.logits.length], folder).toEqual([
        backend === "gpu" ? "WebGPU" : "CPU",
        meta.window_starts.length,
        expected.length,
      ]);
      // The reference gives the segment variant as (window, class, frame), and the page as (window, frame, class).
      const place = (index: number) =>
        folder === "cnn1d_segment" ? index - (index % 720) + (index % 15) * 48 + Math.floor((index % 720) / 15) : index;
      const worst = Math.max(...result.logits.map((logit, index) => Math.abs(logit - expected[place(index)])));
      expect(worst, folder).toBeLessThan(1e-4);
    }
  });
}

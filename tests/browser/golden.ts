/** The reference's weights and poses, as the files that a user would open. */

import { readFileSync } from "node:fs";
import { fixture, npy, readNpy } from "./data.ts";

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

/** The formula takes seconds for the large networks. */
const made = new Map<string, Buffer>();

/** A folder's weights as a safetensors state dict. */
export function checkpoint(folder: string): Buffer {
  const known = made.get(folder);
  if (known) return known;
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
  const bytes = Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, ...tensors]);
  made.set(folder, bytes);
  return bytes;
}

/** A folder's first `frames` poses, as one array of (frame, joint, x y confidence). */
export function poses(folder: string, frames: number): Buffer {
  const [points, scores] = ["keypoint", "keypoint_score"].map((name) =>
    readNpy(fixture(`golden/${folder}/${name}.npy`)),
  );
  const joints = [...scores.subarray(0, frames * 17)];
  const values = joints.flatMap((score, joint) => [points[2 * joint], points[2 * joint + 1], score]);
  return npy([frames, 17, 3], Float32Array.from(values));
}

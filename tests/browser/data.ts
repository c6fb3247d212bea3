/** The files that tests open, and the command line that they compare with. */

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SAMPLES = join(ROOT, "www/samples/gmdcsa24");
/** One recording, with the tables of all 23. */
export const CLIP = ["poses/subject1-fall-15.npy", "recordings.csv", "labels.csv"].map((name) => join(SAMPLES, name));

/** The video that `CLIP`'s poses were found in. It is not in the repository, and tests that need it are skipped without it. */
export function clipVideo(extension: "mp4" | "webm"): string | undefined {
  const data = process.env.FALLSCOPE_DATA ?? join(ROOT, "../shared");
  return [join(data, `corpus/gmdcsa24-mediapipe/video/subject1-fall-15.${extension}`)].find(existsSync);
}

export const fixture = (path: string): string => join(ROOT, "tests/fixtures", path);

export interface MemoryFile {
  name: string;
  mimeType: string;
  buffer: Buffer;
}

export function file(name: string, contents: string | Buffer): MemoryFile {
  return { name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) };
}

/** A file of one label a line, from runs of (label, frames). */
export function lines(name: string, ...runs: [string, number][]): MemoryFile {
  return file(name, runs.map(([label, frames]) => `${label}\n`.repeat(frames)).join(""));
}

/** The values of a version 1 `.npy` file of little-endian f32. */
export function readNpy(path: string): Float32Array {
  const bytes = readFileSync(path);
  return new Float32Array(new Uint8Array(bytes.subarray(10 + bytes.readUInt16LE(8))).buffer);
}

export function npy(shape: number[], values: Float32Array): Buffer {
  const header = `${`{'descr': '<f4', 'fortran_order': False, 'shape': (${shape.join(", ")}), }`.padEnd(117)}\n`;
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, "latin1"), Buffer.from(values.buffer)]);
}

/** The poses of `CLIP`, repeated to this length. */
export function longClip(frames: number): Buffer {
  const clip = readNpy(CLIP[0]);
  const values = Float32Array.from({ length: frames * 51 }, (_, index) => clip[index % clip.length]);
  return npy([frames, 17, 3], values);
}

/** What `fallscope` prints. */
export function cli(...args: string[]): string {
  const program = process.env.FALLSCOPE_CLI ?? join(ROOT, "target/debug/fallscope");
  return execFileSync(program, args, { encoding: "utf8", stdio: ["ignore", "pipe", "pipe"], maxBuffer: 1 << 28 });
}

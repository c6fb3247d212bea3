/** What the page offers to scripts as `window.fallscope`; see docs/page.md. */

export interface MeasureRequest {
  /** A pose file, and perhaps a checkpoint to run in place of a bundled model. */
  files: File[];
  /** A bundled model; by default the first. */
  model?: string;
  backend?: "auto" | "gpu" | "cpu";
  repeats?: number;
  /** On the CPU: by default 1, and at most one a core. */
  threads?: number;
  /** A checkpoint's temporal stride. */
  stride?: number;
  /** The command line's flags for pose files, such as `{ fps: "25", size: "1920x1080" }`. */
  hints?: Record<string, string>;
}

export interface Measured {
  backend: "WebGPU" | "CPU";
  /** With the adapter, or the instructions and threads. */
  details: string;
  windows: number;
  /** For each repeat, with preprocessing and without loading or compiling the graph. */
  milliseconds: number[];
  /** Shaped (window, output). */
  logits: Float32Array;
}

declare global {
  interface Window {
    fallscope: { measure(request: MeasureRequest): Promise<Measured> };
  }
}

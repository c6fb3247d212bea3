// The worker that finds a person's joints in pictures: MediaPipe Pose, fed by Mediabunny where they come from a file.
// It gives one answer to each request; `src/browser/estimator.rs` has the other end. Browsers load this file as it
// is, so its types are JSDoc, which `npm run typecheck` checks.

/**
 * @typedef {"Load" | { Open: Blob } | "Next" | { Look: { picture: ImageBitmap, time: number } }} Question
 * @typedef {{ picture: ImageBitmap, time: number, landmarks: Float32Array }} Seen
 * @typedef {{ fps: number, frames: number, size: { width: number, height: number } }} Film
 * @typedef {"Ready" | { Opened: Film } | { Seen: Seen } | "Ended" | { Failed: string }} Answer
 */

/** The networks read 256 pixels of the person, so larger pictures only cost time. */
const LONGEST_SIDE = 960;
/** The least milliseconds between a camera's pictures. Timers here, unlike the page's, run on in a hidden tab. */
const INTERVAL = 1000 / 30;

/** @type {typeof globalThis & { Pose: typeof import("@mediapipe/pose").Pose, Mediabunny: typeof import("mediabunny") }} */
const libraries = /** @type {never} */ (self);
/** The page names the worker after the folder that this file is in. @param {string} file */
const locateFile = (file) => new URL(file, self.name).href;

/** @type {import("@mediapipe/pose").Pose} */
let pose;
/** @type {AsyncGenerator<{ picture: ImageBitmap, time: number }>} */
let pictures;

/** Gives MediaPipe the little that it needs of a page. Its own path for workers runs the model's file as a script. */
function standInForPage() {
  const script = () =>
    Object.assign(new EventTarget(), {
      /** @param {string} name @param {string} value */
      setAttribute: (name, value) => name === "src" && importScripts(value),
    });
  const document = Object.assign(new EventTarget(), {
    /** @param {string} tag */
    createElement: (tag) => (tag === "canvas" ? new OffscreenCanvas(1, 1) : script()),
    body: { appendChild: (/** @type {EventTarget} */ script) => script.dispatchEvent(new Event("load")) },
  });
  Object.assign(self, { window: self, document });
}

/** @returns {Promise<Answer>} */
async function load() {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) throw new Error("MediaPipe needs WebGL 2, which is off in this browser");
  const renderer = gl.getParameter(
    gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER,
  );
  importScripts(locateFile("pose.js"));
  standInForPage();
  pose = new libraries.Pose({ locateFile });
  // Smoothing would soften the very drop that marks a fall.
  const options = { modelComplexity: /** @type {const} */ (1), smoothLandmarks: false };
  pose.setOptions({ ...options, ...{ useCpuInference: /swiftshader|llvmpipe|basic render|software/i.test(renderer) } });
  await pose.initialize();
  return "Ready";
}

/** @param {Blob} file @returns {Promise<Answer>} */
async function open(file) {
  if (!libraries.Mediabunny) importScripts(locateFile("mediabunny.js"));
  const { ALL_FORMATS, BlobSource, CanvasSink, Input } = libraries.Mediabunny;
  const input = new Input({ source: new BlobSource(file), formats: ALL_FORMATS });
  const track = await input.getPrimaryVideoTrack();
  if (!track) throw new Error("it holds no pictures");
  if (!(await track.canDecode())) throw new Error("this browser cannot decode its pictures");
  const size = { width: await track.getDisplayWidth(), height: await track.getDisplayHeight() };
  const { averageFrameRate: fps, probedPacketCount } = await track.computeFrameRateMetrics({
    targetPacketCount: Infinity,
  });
  const start = Math.max(await track.getFirstTimestamp(), 0);
  const frames = Math.round(((await track.computeDuration()) - start) * fps);
  if (!(Math.min(frames, probedPacketCount) > 1)) throw new Error("it is cut short, or holds only one picture");
  const shrink = Math.min(1, LONGEST_SIDE / Math.max(size.width, size.height));
  const sink = new CanvasSink(track, { width: Math.round(size.width * shrink), poolSize: 1 });
  // Even steps, so that a video whose rate varies, as a phone's does, keeps its timing.
  function* times() {
    for (let frame = 0; frame < frames; frame++) yield start + (frame + 0.5) / fps;
  }
  // It would look for the last video's person.
  if (pictures) pose.reset();
  pictures = (async function* () {
    let frame = 0;
    for await (const shown of sink.canvasesAtTimestamps(times())) {
      if (!shown) break;
      yield { picture: await createImageBitmap(shown.canvas), time: frame++ / fps };
    }
    if (frame < frames) throw new Error(`it is cut short or damaged after ${frame} of its ${frames} frames`);
    // A WebM has no index of its frames, so only the length that it states shows that some are gone.
    const [stated, held] = [(await input.getDurationFromMetadata()) ?? 0, await input.computeDuration()];
    if (stated > held + 1) throw new Error(`it is cut short after ${held.toFixed(1)} of ${stated.toFixed(1)} seconds`);
  })();
  return { Opened: { fps, frames, size } };
}

/** @param {{ picture: ImageBitmap, time: number }} shot @returns {Promise<Answer>} */
async function look({ picture, time }) {
  let landmarks = new Float32Array();
  pose.onResults(({ poseLandmarks = [], image }) => {
    landmarks = Float32Array.from(poseLandmarks.flatMap(({ x, y, visibility = 1 }) => [x, y, visibility]));
    /** @type {ImageBitmap} */ (image).close();
  });
  await pose.send({ image: /** @type {never} */ (picture) });
  return { Seen: { picture, time, landmarks } };
}

/** @param {Question} question @returns {Promise<Answer>} */
async function answer(question) {
  if (question === "Load") return load();
  if (question === "Next") {
    const { value } = await pictures.next();
    return value ? look(value) : "Ended";
  }
  if ("Open" in question) return open(question.Open);
  const [seen] = await Promise.all([look(question.Look), new Promise((done) => setTimeout(done, INTERVAL))]);
  return seen;
}

/** @param {unknown} error */
const fail = (error) => postMessage({ Failed: error instanceof Error ? error.message : String(error) });

// MediaPipe loads its files outside any promise that it hands out.
addEventListener("unhandledrejection", (event) => fail(event.reason));
addEventListener("message", ({ data }) =>
  answer(data).then((reply) => {
    postMessage(reply, { transfer: typeof reply === "object" && "Seen" in reply ? [reply.Seen.picture] : [] });
  }, fail),
);

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { CLIP, cli, fixture, SAMPLES } from "./data.ts";
import { DIST, expect, Fallscope, test } from "./fallscope.ts";

const NAMES = { gpu: "WebGPU", cpu: "CPU" };
const percent = (fraction: number): string => (fraction * 100).toFixed(1);
const evalClip = (...flags: string[]): string =>
  cli("eval", CLIP[0], CLIP[1], "--truth", CLIP[2], "--backend", "cpu", "--json", ...flags);

test("the page opens on a sample that is already scored", async ({ app }) => {
  await app.visit("");
  await expect(app.recordings).toHaveText([/subject1-fall-15/]);
  await expect(app.macroF1).toHaveText(/^\d+\.\d$/);
  await expect(app.table("classes")).toContainText("fall");
  await expect(app.error).toHaveCount(0);
});

test("the first load is under 1.5 MB gzipped", async ({ app, page }) => {
  const paths = new Set<string>();
  page.on(
    "request",
    (request) => request.url().startsWith("http") && paths.add(request.url().slice(app.address.length)),
  );
  await app.visit("");
  const sizes = [...paths].map((path) => gzipSync(readFileSync(join(DIST, path || "index.html"))).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(1_500_000);
});

for (const backend of ["gpu", "cpu"] as const) {
  test(`a recording and its labels give the command line's report on the ${NAMES[backend]}`, async ({ app }) => {
    await app.visit(`?sample=squats&backend=${backend}&model=cnn1d`);
    await app.open(CLIP);
    const expected = evalClip("--model", "cnn1d");
    await expect(app.backend).toContainText(NAMES[backend]);
    await expect(app.recordings).toHaveText([/subject1-fall-15/]);
    await expect(app.macroF1).toHaveText(percent(JSON.parse(expected).macro_f1));
    expect(String(await app.export("Report", "JSON"))).toBe(expected);
  });

  test(`the single file works from disk with no network on the ${NAMES[backend]}`, async ({ app, context }) => {
    await context.setOffline(true);
    const single = new Fallscope(app.page, pathToFileURL(join(DIST, "fallscope.html")).href);
    await single.visit(`?sample=squats&backend=${backend}`);
    await single.open(CLIP);
    await expect(single.backend).toContainText(NAMES[backend]);
    await expect(single.macroF1).toHaveText(percent(JSON.parse(evalClip()).macro_f1));
  });
}

test("a dataset folder gives the same bytes as the command line in every format", async ({ app }, info) => {
  await app.visit("?backend=cpu");
  await app.openFolder(SAMPLES);
  const formats = { HTML: "html", CSV: "csv", Markdown: "markdown", LaTeX: "latex" };
  const flags = Object.values(formats).flatMap((flag) => [`--${flag}`, info.outputPath(flag)]);
  const json = cli("eval", SAMPLES, "--backend", "cpu", "--json", ...flags);
  expect(String(await app.export("Report", "JSON"))).toBe(json);
  for (const [name, flag] of Object.entries(formats)) {
    expect(String(await app.export("Report", name)), name).toBe(readFileSync(info.outputPath(flag), "utf8"));
  }
});

test("files that are dropped on the page are opened", async ({ app, page }) => {
  await app.visit();
  const files = CLIP.map((path) => ({ name: basename(path), bytes: [...readFileSync(path)] }));
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const { name, bytes } of files) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, files);
  await page.dispatchEvent("body", "drop", { dataTransfer });
  await app.idle();
  await expect(app.macroF1).toHaveText(percent(JSON.parse(evalClip()).macro_f1));
});

test("a folder that is dragged from the desktop is opened with all that lies in it", async ({ app, context, page }) => {
  await app.visit("?backend=cpu");
  const browser = await context.newCDPSession(page);
  const data = { items: [], files: [SAMPLES], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await browser.send("Input.dispatchDragEvent", { type, x: 600, y: 300, data });
  }
  await expect(page.getByRole("heading", { name: "23 recordings" })).toBeVisible();
  await app.idle();
  expect(String(await app.export("Report", "JSON"))).toBe(cli("eval", SAMPLES, "--backend", "cpu", "--json"));
});

test("the policy of both pages refuses other origins", async ({ page, site }) => {
  // The test's own server, under a name that makes it another origin.
  const foreign = site.address.replace("127.0.0.1", "localhost");
  for (const address of [site.address, pathToFileURL(join(DIST, "fallscope.html")).href]) {
    await page.goto(address);
    const violated = await page.evaluate(
      (foreign) =>
        new Promise((resolve) => {
          addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
          fetch(foreign, { mode: "no-cors" }).then(() => resolve("nothing"), Boolean);
        }),
      foreign,
    );
    expect(violated, address).toBe("connect-src");
  }
});

test.describe("with a service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("the hosted page works offline after one visit, other samples too", async ({ app, page, site }) => {
    await app.visit();
    // Files are stored in order, and this one last.
    const stored = () => page.evaluate(async () => Boolean(await caches.match("samples/submission.csv")));
    await expect.poll(stored).toBe(true);
    site.close();
    await app.visit("?sample=all&model=cnn1d");
    await expect(page.getByRole("heading", { name: "23 recordings" })).toBeVisible();
    await expect(app.macroF1).toHaveText(/^\d+\.\d$/);
    // Its reader is in the part of the module that the first view left out.
    await app.open([fixture("golden/protocol/dataset.pkl")]);
    await expect(app.macroF1).toHaveText(/^\d+\.\d$/);
    await expect(app.error).toHaveCount(0);
  });

  test("a new release shows at the next load, and then offline, and the old one's files go", async ({
    app,
    page,
    site,
  }) => {
    const stored = (path: string) => page.evaluate(async (path) => Boolean(await caches.match(path)), path);
    const index = readFileSync(join(DIST, "index.html"), "utf8");
    site.changed.set("/old.css", "").set("/", index.replace("</head>", '<link rel="related" href="old.css"></head>'));
    await app.visit();
    await expect.poll(() => stored("samples/submission.csv")).toBe(true);
    expect(await stored("old.css")).toBe(true);
    site.changed.set("/", index.replace("<title>Fallscope", "<title>Newer"));
    await app.visit();
    await expect(page).toHaveTitle("Newer");
    await expect.poll(() => stored("old.css")).toBe(false);
    site.close();
    await app.visit();
    await expect(page).toHaveTitle("Newer");
  });
});

test("CNN1D on WebGPU gives the command line's report for a bare recording and its labels", async ({ app }) => {
  const [poses, truth] = ["poses/subject2-fall-12.npy", "labels.csv"].map((name) => join(SAMPLES, name));
  await app.visit("?backend=gpu&model=cnn1d");
  await app.open([poses, truth]);
  await expect(app.backend).toContainText("WebGPU");
  const expected = cli("eval", poses, "--truth", truth, "--model", "cnn1d", "--backend", "cpu", "--json");
  expect(String(await app.export("Report", "JSON"))).toBe(expected);
});

import { writeFileSync } from "node:fs";
import { cli, file, fixture, lines } from "./data.ts";
import { expect, test } from "./fallscope.ts";

// 10 frames of the fall are late. Walk: 2 * 60 / 130, fall: 2 * 30 / 70, so macro F1 is 89.0.
const TRUTH = lines("truth.txt", ["walk", 60], ["fall", 40]);
const LATE = lines("pred.txt", ["walk", 70], ["fall", 30]);

test.beforeEach(({ app }) => app.visit());

test("a submission is scored with no poses or model, to the command line's bytes", async ({ app }, info) => {
  await app.open([LATE, TRUTH]);
  await expect(app.macroF1).toHaveText("89.0");
  const [truth, late] = [TRUTH, LATE].map(({ name, buffer }) => {
    writeFileSync(info.outputPath(name), buffer);
    return info.outputPath(name);
  });
  expect(String(await app.export("Report", "JSON"))).toBe(cli("score", "--pred", late, "--truth", truth, "--json"));
});

test("the other file can be made the truth", async ({ app, page }) => {
  await app.open([LATE, TRUTH]);
  await app.tab("Files and settings");
  await app.choose("Role of pred.txt", "truth");
  await expect(page.getByRole("combobox", { name: "Role of truth.txt" })).toHaveValue("predictions");
  await app.timeline.press("End");
  await expect(app.timeline).toHaveAttribute("aria-valuetext", "frame 99, Truth: fall, truth.txt: fall");
});

test("a claimed figure is traced to the protocol that gives it", async ({ app, page }) => {
  await app.open([LATE, TRUTH]);
  await app.tab("Protocols");
  await app.choose("Protocol", "safer");
  const forgiving = await app.macroF1.innerText();
  expect(forgiving).not.toBe("89.0");
  await app.choose("Protocol", "strict");
  await expect(app.table("protocols")).toContainText(forgiving);
  await app.fill("Claimed figure", forgiving);
  await expect(page.getByTestId("notes")).toContainText("safer");
});

test("an offset and a class map are scored as they are edited", async ({ app }) => {
  await app.open([lines("pred.txt", ["walk", 70], ["tumble", 30]), TRUTH]);
  await app.tab("Alignment");
  await app.choose("tumble counts as", "fall");
  await expect(app.macroF1).toHaveText("89.0");
  // The last 10 frames are now missed: walk is 1, and fall 2 * 30 / 70.
  await app.fill("Offset in frames", "-10");
  await expect(app.macroF1).toHaveText("92.9");
});

test("truth that marks only falls asks what the rest is", async ({ app }) => {
  await app.open([
    lines("pred.txt", ["fall", 10], ["walk", 50], ["fall", 40]),
    file("truth.csv", "first_frame,last_frame,label\n60,99,fall\n"),
  ]);
  await expect(app.error).toContainText("marks only");
  await app.press("--gaps other");
  await expect(app.error).toHaveCount(0);
  // Other: 2 * 50 / 110, fall: 2 * 40 / 90.
  await expect(app.macroF1).toHaveText("89.9");
});

test("a confusion cell and an error lead to their frames", async ({ app, page }) => {
  await app.open([lines("pred.txt", ["walk", 20], ["fall", 3], ["walk", 47], ["fall", 30]), TRUTH]);
  await app.tab("Confusion");
  await app.table("confusion").getByRole("button", { name: "10", exact: true }).click();
  await app.expectFrame(60);
  await expect(page.getByTestId("trail")).toHaveText("1 of 1");
  await app.tab("Errors");
  await app.table("errors").getByRole("button", { name: "22", exact: true }).click();
  await app.expectFrame(20);
});

test("several submissions give a leaderboard, and two can be compared as annotators", async ({ app, page }) => {
  await app.open([LATE, TRUTH]);
  await app.open([{ ...TRUTH, name: "pred-perfect.txt" }]);
  await app.tab("Compare");
  await expect(app.table("leaderboard").locator("tbody tr")).toHaveText([
    /pred-perfect.txt.*100\.0/,
    /pred.txt.*89\.0/,
  ]);
  await page.getByLabel("Compare as annotators").check();
  await expect(app.table("agreement")).toContainText("kappa");
});

test("the example submission is scored for each recording and subject", async ({ app, page }) => {
  await app.visit("?sample=submission");
  await expect(page.getByRole("combobox", { name: "Model" })).toHaveValue("");
  await app.tab("Recordings");
  await expect(app.table("recordings").locator("tbody tr")).toHaveCount(23);
  await app.table("recordings").getByRole("button", { name: "subject3-adl-07" }).click();
  await expect(page.getByRole("option", { name: /subject3-adl-07/ })).toHaveAttribute("aria-selected", "true");
});

test("COCO keypoint files are scored as pose estimates", async ({ app }) => {
  await app.open([fixture("keypoints/truth.json"), fixture("keypoints/results.json")]);
  await expect(app.table("pose-quality")).toContainText("40.8");
});

test("truth with several tiers asks which one counts", async ({ app }) => {
  const rows = [
    "first_frame,last_frame,label,tier",
    "0,49,walk,ann",
    "50,99,fall,ann",
    "0,59,walk,bo",
    "60,99,fall,bo",
  ];
  await app.open([lines("pred.txt", ["walk", 60], ["fall", 40]), file("truth.csv", rows.join("\n"))]);
  await expect(app.error).toContainText("choose one");
  await app.press("--truth-tier bo");
  await expect(app.macroF1).toHaveText("100.0");
});

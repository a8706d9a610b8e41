// The main flow in Debian's Firefox. Playwright needs a build of its own, so Puppeteer drives it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launch } from "puppeteer-core";
import { onPath, sandbox } from "./support.js";

/** @import { Page } from "puppeteer-core" */

/** @type {(page: Page, text: string) => Promise<unknown>} */
const sees = (page, text) =>
  page.waitForFunction(`document.body.innerText.includes(${JSON.stringify(text)})`, { polling: 100 });

/**
 * Clicks the first button or link whose text starts so, once a person could have read it.
 * @type {(page: Page, text: string) => Promise<void>}
 */
const click = (page, text) =>
  sees(page, text)
    .then(() => sleep(400))
    .then(() => page.locator(`xpath///*[self::button or self::a][starts-with(., "${text}")]`).click());

test("from the start page to the worklist, with a guest, in Firefox", async (t) => {
  const { link, invitation } = await sandbox(t).serve("--share", "--listen", "127.0.0.1");
  const browser = await launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? onPath("firefox-esr") ?? onPath("firefox"),
    defaultViewport: { width: 1280, height: 800 },
    // Whatever Firefox wants from its maker goes to a dead port. Loopback is never proxied.
    extraPrefsFirefox: {
      "network.proxy.type": 1,
      "network.proxy.http": "127.0.0.1",
      "network.proxy.http_port": 9,
      "network.proxy.ssl": "127.0.0.1",
      "network.proxy.ssl_port": 9,
      "network.proxy.failover_direct": false,
    },
  });
  t.after(() => browser.close());
  /** @type {string[]} */
  const faults = [];
  /** @param {string} address */
  const open = async (address) => {
    const page = await (await browser.createBrowserContext()).newPage({ type: "window" });
    page.on("pageerror", (error) => void faults.push(String(error)));
    return page.goto(address).then(() => page);
  };

  const host = await open(link);
  await Promise.all([host.waitForNavigation(), click(host, "Try the sample")]);
  await click(host, "Got it");
  const guest = await open(invitation);
  await guest.locator("input").fill("Eve");
  await click(guest, "Join");
  await click(guest, "Yes");
  await sees(host, "1 of 1 have voted");
  await click(host, "Reveal votes");
  await host.keyboard.press("y");
  await sees(host, "That found");
  await host.reload();
  await click(host, "Truly lacks it");
  await sees(guest, "truly lacks");
  await host.keyboard.press("u");
  await sees(host, "undid answer 2");

  await click(host, "Worklist");
  await host.waitForSelector(".gap");
  await click(host, "Lattice");
  await host.locator(".concept rect").click();
  await sees(host, "The first 50");
  await click(host, "Examples");
  await click(host, "Want");
  await sees(host, "Explore these");
  await click(host, "Start");
  await sees(host, "1 answer, 1 rule");
  assert.deepEqual(faults, []);
});

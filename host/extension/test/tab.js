// A page as a person uses it. The extension's cards are in closed shadow roots, so they are found as a screen reader would.

import assert from "node:assert/strict";

import { becomes, eventually } from "./browser.js";

export async function attach(page) {
  const devtools = await page.context().newCDPSession(page);
  async function card() {
    const { nodes } = await devtools.send("Accessibility.getFullAXTree");
    const under = (node) =>
      node ? [node, ...node.childIds.flatMap((id) => under(nodes.find((each) => each.nodeId === id)))] : [];
    const withRole = (wanted) => nodes.find(({ role }) => role?.value === wanted);
    return under(withRole("alertdialog") ?? withRole("status") ?? withRole("dialog"));
  }
  const named = async (role) => (await card()).filter((node) => node.role?.value === role);
  const find = (label) =>
    eventually(async () => {
      const found = (await named("button")).find(({ name }) => name.value === label);
      assert.ok(found, `there is no button "${label}" in: ${await text()}`);
      return { backendNodeId: found.backendDOMNodeId };
    });
  const text = async () => (await named("StaticText")).map(({ name }) => name.value).join("");
  const editor = page.locator("#editor");

  return {
    page,
    editor,
    devtools,
    text,
    shows: (pattern) => becomes(text, pattern),
    buttons: async () => (await named("button")).map(({ name }) => name.value),
    sent: () => page.evaluate(() => window.sent),
    hasSent: (...expected) =>
      becomes(async () => [await page.evaluate(() => window.sent), await text()], [expected, ""]),
    draft: () => editor.evaluate((own) => own.value ?? own.innerText),

    async type(words) {
      await editor.focus();
      await page.keyboard.insertText(words);
    },

    async enter(words) {
      await this.type(words);
      await page.keyboard.press("Enter");
    },

    /** Through the real clipboard. */
    async paste(words) {
      const copy = (copied) => {
        const fill = (event) => (event.clipboardData.setData("text/plain", copied), event.preventDefault());
        document.addEventListener("copy", fill, { once: true });
      };
      await page.evaluate(copy, words);
      await editor.focus();
      await page.keyboard.press("ControlOrMeta+c");
      await page.keyboard.press("ControlOrMeta+v");
    },

    async press(label) {
      const { model } = await devtools.send("DOM.getBoxModel", await find(label));
      await page.mouse.click(model.content[0] + 3, model.content[1] + 3);
    },

    /** What a script could do, if it could reach the button at all. */
    async pressByScript(label) {
      const { object } = await devtools.send("DOM.resolveNode", await find(label));
      await devtools.send("Runtime.callFunctionOn", {
        objectId: object.objectId,
        functionDeclaration: "function () { this.click() }",
      });
    },
  };
}

/** Opens a chat for the length of the test. */
export async function chat(t, browser, kind, host) {
  const page = await browser.open(browser.url(`chat?${kind}`, host));
  t.after(() => page.close());
  return attach(page);
}

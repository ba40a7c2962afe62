// Chat composers as sites build them. The address's query names one, and `sent` lists what it has sent.

import { baseKeymap, splitBlock, toggleMark } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { Schema } from "prosemirror-model";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import { createElement as h, useState } from "react";
import { createRoot } from "react-dom/client";

const composer = document.querySelector("#composer");
const sent = (window.sent = []);

function add(tag, { keydown, ...properties }, parent = composer) {
  const added = parent.appendChild(Object.assign(document.createElement(tag), properties));
  if (keydown) added.addEventListener("keydown", keydown);
  return added;
}

function isSend(event) {
  const sends = event.key === "Enter" && !event.shiftKey && !event.isComposing;
  if (sends) event.preventDefault();
  return sends;
}

/** It sends React's state, which follows only the edits that React has noticed. It takes an input method's Enter for a send. */
function Controlled() {
  const [text, setText] = useState("");
  const send = () => text && sent.push(text) && setText("");
  const onChange = (event) => setText(event.target.value);
  return [
    h("textarea", { key: 1, id: "editor", value: text, onChange, onKeyDown: (event) => isSend(event) && send() }),
    h("button", { key: 2, id: "attach", "aria-label": "Attach a file", onClick: () => sent.push("(attach)") }, "+"),
    h("button", { key: 3, id: "send", onClick: send }, "Send"),
  ];
}

const KINDS = {
  react: () => createRoot(composer).render(h(Controlled)),

  /** It sends the editor's own document, with stars around what is bold. */
  prosemirror() {
    const nodes = {
      doc: { content: "paragraph+" },
      paragraph: { content: "text*", toDOM: () => ["p", 0], parseDOM: [{ tag: "p" }] },
      text: {},
    };
    const schema = new Schema({ nodes, marks: { bold: { toDOM: () => ["b", 0], parseDOM: [{ tag: "b" }] } } });
    const line = ({ children }) => children.map(({ text, marks }) => (marks.length > 0 ? `*${text}*` : text)).join("");
    function send() {
      sent.push(view.state.doc.children.map(line).join("\n"));
      view.updateState(empty());
      return true;
    }
    const keys = keymap({
      ...baseKeymap,
      Enter: send,
      "Shift-Enter": splitBlock,
      "Mod-b": toggleMark(schema.marks.bold),
    });
    const empty = () => EditorState.create({ schema, plugins: [keys] });
    const view = new EditorView(composer, { state: empty(), attributes: { id: "editor" } });
    add("button", { id: "send", textContent: "Send", onclick: send });
  },

  /** Its button has no name and no role, and sends before the click. Its Enter sends on the way up. */
  editable() {
    const editor = add("div", { id: "editor", contentEditable: "true", keydown: isSend });
    const send = () => editor.textContent && sent.push(editor.innerText) && editor.replaceChildren();
    editor.addEventListener("keyup", (event) => isSend(event) && send());
    add("div", { id: "send", textContent: "↑", onmousedown: send }).style.cursor = "pointer";
  },

  /** Enter makes a new line here, and F2 submits. */
  form() {
    const form = add("form", { keydown: ({ key }) => key === "F2" && form.requestSubmit() });
    const editor = add("textarea", { id: "editor" }, form);
    add("button", { id: "send", textContent: "Ask" }, form);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      sent.push(editor.value);
      form.reset();
    });
  },

  shadow() {
    const root = composer.attachShadow({ mode: "open" });
    const editor = add("textarea", { id: "editor", keydown: (event) => isSend(event) && send() }, root);
    const send = () => sent.push(editor.value) && (editor.value = "");
    add("button", { id: "send", textContent: "Send", onclick: send }, root);
  },

  /** It ignores the events of scripts. */
  wary() {
    const keydown = (event) => isSend(event) && event.isTrusted && sent.push(editor.value);
    const editor = add("textarea", { id: "editor", keydown });
  },
};

KINDS[location.search.slice(1)]();

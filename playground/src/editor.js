// The code editor.
import { indentWithTab } from "@codemirror/commands";
import { StreamLanguage } from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { oneDark } from "@codemirror/theme-one-dark";
import { keymap } from "@codemirror/view";
import { basicSetup, EditorView } from "codemirror";

// The theme would paint every name red.
/** @type {typeof lua} */
const QUIET_LUA = {
  ...lua,
  token(stream, state) {
    const kind = lua.token(stream, state);
    return kind !== "variable" ? kind : stream.match(/^\s*[({"]/, false) ? "variableName.function" : null;
  },
};

export class Editor {
  /**
   * @param {HTMLElement} parent
   * @param {(text: string) => void} onEdit
   */
  constructor(parent, onEdit) {
    this.extensions = [
      basicSetup,
      keymap.of([indentWithTab]),
      StreamLanguage.define(QUIET_LUA),
      oneDark,
      lintGutter(),
      EditorView.lineWrapping,
      EditorView.updateListener.of((update) => update.docChanged && onEdit(this.text)),
    ];
    this.view = new EditorView({ parent });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  /** Starts on another program, with no history. @param {string} doc */
  open(doc) {
    this.view.setState(EditorState.create({ doc, extensions: this.extensions }));
  }

  /** An edit like any other, so it can be undone. @param {string} insert */
  replace(insert) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }

  /** @param {number} number */
  #line(number) {
    const { doc } = this.view.state;
    return doc.line(Math.min(Math.max(number, 1), doc.lines));
  }

  /**
   * Marks a line as faulty, or none for 0.
   * @param {number} number
   * @param {string} message
   */
  mark(number, message) {
    const { from, to } = this.#line(number);
    this.view.dispatch(setDiagnostics(this.view.state, number ? [{ from, to, message, severity: "error" }] : []));
  }

  /** @param {number} number */
  goTo(number) {
    this.view.dispatch({ selection: { anchor: this.#line(number).from }, scrollIntoView: true });
    this.view.focus();
  }
}

// The CodeMirror views.
import { defaultHighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { shader } from "@codemirror/legacy-modes/mode/clike";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { unifiedMergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { basicSetup, EditorView } from "codemirror";

/** @typedef {{ severity: "error" | "warning", message: string, line: number, column: number }} Diagnostic */

/** @param {string} label */
const common = (label) => [
  StreamLanguage.define(shader),
  syntaxHighlighting(defaultHighlightStyle),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": label }),
];

/**
 * Tab is not taken, so that the keyboard can leave.
 * @param {Element} parent
 * @param {() => void} onEdit
 */
export function sourceEditor(parent, onEdit) {
  const listener = EditorView.updateListener.of(({ docChanged }) => docChanged && onEdit());
  return new EditorView({
    parent,
    extensions: [basicSetup, lintGutter(), common("Source"), listener],
  });
}

/**
 * @param {Element} parent
 * @param {string} label
 * @returns {(text: string, original?: string) => void} shows a text, or how it differs from another
 */
export function viewer(parent, label) {
  const view = new EditorView({ parent });
  const show = (doc = "", /** @type {string | undefined} */ original = undefined) => {
    const collapseUnchanged = { margin: 2 };
    const changes =
      original === undefined
        ? []
        : unifiedMergeView({ original, mergeControls: false, collapseUnchanged });
    const extensions = [common(label), EditorState.readOnly.of(true), changes];
    view.setState(EditorState.create({ doc, extensions }));
  };
  show();
  return show;
}

/**
 * @param {EditorView} view
 * @param {Diagnostic} diagnostic
 */
export function rangeOf({ state }, { line, column }) {
  const { from, to, text } = state.doc.line(Math.min(line, state.doc.lines));
  // Python counts characters, and CodeMirror UTF-16 units.
  const start = from + [...text].slice(0, column - 1).join("").length;
  return { from: start, to: Math.min(to, state.wordAt(start)?.to ?? start + 1) };
}

/**
 * @param {EditorView} view
 * @param {Diagnostic[]} diagnostics
 */
export function mark(view, diagnostics) {
  const marks = diagnostics.map((each) => ({ ...each, ...rangeOf(view, each) }));
  view.dispatch(setDiagnostics(view.state, marks));
}

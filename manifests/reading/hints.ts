// What else ends up in a file of manifests, by the signs that it leaves. The text itself is never quoted: it may hold a Secret.
import { TEMPLATE_HINT } from './yaml-values.ts';

const HINTS: readonly (readonly [sign: RegExp, advice: string])[] = [
  [/\{\{|\{%|<%/, TEMPLATE_HINT],
  [/^\s*\/\/ /m, 'JSON has no comments, and those of YAML start with #'],
  [/^```/m, 'remove the Markdown fences (```)'],
  [/(^ *|:|-)\u00A0/m, 'the text has no-break spaces (U+00A0) where plain ones belong'],
  [/\p{Cc}\[[\d;]+m/u, "the text has a terminal's colour codes; save it without colour"],
  [/^<{7} /m, 'resolve the merge conflict (<<<<<<<)'],
  [
    /^(WARNING|Warning|Error|error|[EW]\d{4} [\d:.]+)[: ]/m,
    "a program's messages stand in the text; save its standard output alone, without 2>&1",
  ],
  [/^(\$ |cat <<|kubectl |helm )/m, 'remove the shell command around the manifest'],
  [/^(LAST DEPLOYED|NOTES):/m, 'this is the report of `helm install`; use `helm template` or `helm get manifest`'],
  [/^version https:\/\/git-lfs\./, 'this is a Git LFS pointer; run `git lfs pull`'],
  [/^\s*<(!doctype )?html/i, 'this is a web page; download the raw file'],
  [/^NAME(SPACE)? {2,}[A-Z]/, "this is kubectl's table; add -o yaml"],
  [/^[\u2013\u2014]+-*$/m, 'documents are parted by three hyphens (---), not by a dash'],
];

/** For the end of an error's message. */
export function hintsFor(text: string): string {
  return HINTS.map(([sign, advice]) => (sign.test(text) ? `; ${advice}` : '')).join('');
}

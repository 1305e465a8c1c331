// Where a label can stand in text that has right-to-left letters, and leave that text in its order.
const ARABIC = /[\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}]/u;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const WORD_CHAR = /[\p{L}\p{N}\p{M}]/u;
// Unicode's bidirectional algorithm keeps digits together with the separators between them and the units beside them.
const UNIT = /[\p{Sc}#%°±‰٪]/u;
const NUMBER = new RegExp(String.raw`${UNIT.source}*\p{N}(?:[-+−,./:\u00a0\u202f،٫٬]?\p{N}|${UNIT.source})*`, "gu");
const LONGEST_NUMBER = 100;

// A label inside a number such as 12/05/2020 would split it in two, and the halves would change places.
function afterNumber(chars, offset) {
  const before = chars.slice(Math.max(0, offset - LONGEST_NUMBER), offset).join("");
  const around = before + chars.slice(offset, offset + LONGEST_NUMBER).join("");
  for (const found of around.matchAll(NUMBER)) {
    const end = found.index + found[0].length;
    if (found.index < before.length && before.length < end) return offset + Array.from(around.slice(before.length, end)).length;
  }
  return offset;
}

// A label comes before the span's closing punctuation, whose place depends on what follows it.
function labelOffset(chars, start, end) {
  const last = chars.slice(start, end).findLastIndex((char) => WORD_CHAR.test(char));
  return afterNumber(chars, last < 0 ? end : start + last + 1);
}

// A label has no direction of its own, so at the edge of a run of Latin within Arabic it would go to the run's
// far end. An invisible mark after it, of the direction of the letter before it, holds it to its word.
// After punctuation there is no mark, since the punctuation would take that direction too.
function directionAt(chars, offset) {
  const letter = chars.slice(0, offset).findLast((char) => /[\p{L}\n]/u.test(char)) ?? "\n";
  if (letter === "\n") return "";
  const last = chars[offset - 1];
  // After Arabic letters, a unit counts as punctuation and not as a part of its number.
  if (ARABIC.test(letter)) return WORD_CHAR.test(last) ? "\u061c" : "";
  if (!WORD_CHAR.test(last) && !UNIT.test(last)) return "";
  return RIGHT_TO_LEFT.test(letter) ? "\u200f" : "\u200e";
}

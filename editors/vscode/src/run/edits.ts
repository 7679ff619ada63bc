// Finds a range of a text again after the text has been edited.

import type { Range } from '../protocol';

export interface Edit {
  rangeOffset: number;
  rangeLength: number;
  text: string;
}

export class EditLog {
  private readonly edits: Edit[] = [];
  private readonly lineStarts = [0];

  constructor(private readonly old: string) {
    for (const { index } of old.matchAll(/\n/g)) this.lineStarts.push(index + 1);
  }

  /** Each edit's offset counts in the text as the edit before it left it. */
  add(edits: readonly Edit[]): void {
    this.edits.push(...edits);
  }

  /** The offsets in `now` of a range of the old text, unless its lines have been deleted. */
  follow({ start, end }: Range, now: string): [number, number] | undefined {
    const [from, to] = [this.lineStart(start.line) + start.character, this.lineStart(end.line) + end.character];
    const lastLine = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
    const first = this.lineStart(start.line);
    const lines = this.old.slice(first, this.lineStart(lastLine + 1)).trimEnd();
    const movedTo = (offset: number): [number, number] => [from + offset - first, to + offset - first];

    const edited = this.afterEdits(first, first + lines.length);
    if (edited && now.startsWith(lines, edited[0])) return movedTo(edited[0]);
    // Moving a line, or cutting and pasting it, deletes it and inserts it again.
    if (occursOnce(lines, this.old) && occursOnce(lines, now)) return movedTo(now.indexOf(lines));
    return edited && (this.afterEdits(from, to) ?? edited);
  }

  private lineStart(line: number): number {
    return this.lineStarts[line] ?? this.old.length;
  }

  private afterEdits(start: number, end: number): [number, number] | undefined {
    for (const { rangeOffset: from, rangeLength, text } of this.edits) {
      const [to, growth] = [from + rangeLength, text.length - rangeLength];
      if (to <= start) [start, end] = [start + growth, end + growth];
      else if (from >= end) continue;
      else if (from <= start && to >= end && (!text || rangeLength > end - start)) return undefined;
      else [start, end] = [Math.min(start, from), Math.max(end, to) + growth];
    }
    return [start, end];
  }
}

function occursOnce(part: string, text: string): boolean {
  const at = text.indexOf(part);
  return part !== '' && at !== -1 && at === text.lastIndexOf(part);
}

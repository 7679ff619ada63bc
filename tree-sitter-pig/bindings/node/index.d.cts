import type { Language } from 'tree-sitter';

declare const Pig: Language & {
  HIGHLIGHTS_QUERY: string;
  FOLDS_QUERY: string;
  INDENTS_QUERY: string;
  LOCALS_QUERY: string;
};

export = Pig;

// The results page. It draws whatever state the extension sends.

import type { Result, Step } from '../protocol';
import { toCsv } from '../results/cells';
import type { Action, Given, State } from '../results/messages';
import { emptyStep, rowCount, whyEmpty } from '../results/words';
import { button, element } from './dom';
import { Table } from './table';

declare function acquireVsCodeApi(): { postMessage(action: Action): void };

const host = acquireVsCodeApi();
const progress = element('span', '');
// It is kept between reports of progress, so that a click on Cancel is not lost to a redrawing.
const running = element(
  'p',
  'running',
  progress,
  button('link', () => host.postMessage({ kind: 'cancel' }), 'Cancel'),
);

function draw(state: State): void {
  if (state.kind === 'running') {
    progress.textContent = state.message ? `Running: ${state.message}` : 'Running…';
    if (!running.isConnected) document.body.replaceChildren(running);
  } else if (state.kind === 'idle') {
    document.body.replaceChildren(
      element('p', 'note', 'Click a Preview lens, or select statements and press Shift+Enter.'),
    );
  } else if (state.kind === 'failed') {
    document.body.replaceChildren(element('p', 'error', state.message), ...answers(state.given));
  } else {
    const { results, warnings, examples } = state.answer;
    const nothing = results.length
      ? []
      : [element('p', 'note', 'These statements define, store and show no relation.')];
    const notices = warnings.map((warning) => element('p', 'warning', warning));
    const useData = button('link', () => host.postMessage({ kind: 'useData' }), 'Use local data…');
    if (examples?.absent.length) notices.push(element('p', 'note', 'These are example rows.', useData));
    const before = examples?.steps.length ? [element('p', 'note', 'The steps that lead there:')] : [];
    const tables = [...results.map(section), ...before, ...(examples?.steps ?? []).map(section)];
    document.body.replaceChildren(...answers(state.given), ...notices, ...nothing, ...tables);
  }
}

function answers({ params, inputs }: Given): HTMLElement[] {
  const given = [
    ...Object.entries(params).map(([name, value]) => `$${name} = ${value}`),
    ...Object.entries(inputs).map(([written, local]) => `${written} → ${local}`),
  ];
  const forget = button('link', () => host.postMessage({ kind: 'forget' }), 'Change');
  return given.length ? [element('p', 'note given', `With ${given.join(', ')}`, forget)] : [];
}

function section(result: Result): HTMLElement {
  const table = new Table(result.columns, result.cells ?? result.rows, result.madeUp);
  const copy = () => host.postMessage({ kind: 'copy', text: toCsv(result.columns, table.rows) });
  const stored = result.stored === null ? '' : `, for ${result.stored} (not written)`;
  const count = element('span', 'note', rowCount(result) + stored);
  const header = element('header', '', element('h2', '', result.alias), count, button('link', copy, 'Copy as CSV'));
  const steps = element('ol', 'steps', ...result.steps.map((one) => step(one, one === emptyStep(result))));
  const empty = result.rows.length ? [] : [element('p', 'empty', whyEmpty(result))];
  return element('section', '', header, steps, table.element, ...empty);
}

function step({ alias, operator, line, rows }: Step, isCulprit: boolean): HTMLElement {
  const reveal = () => line !== null && host.postMessage({ kind: 'reveal', line });
  const count = element('span', 'count', rows?.toLocaleString('en-US') ?? '…');
  const chip = button(isCulprit ? 'culprit' : '', reveal, element('span', '', alias ?? operator), count);
  chip.title = `${operator}${line === null ? '' : ` on line ${line + 1}`}${rows === null ? '; its rows were not all counted' : ''}`;
  return element('li', '', chip);
}

window.addEventListener('message', (event: MessageEvent<State>) => draw(event.data));
host.postMessage({ kind: 'ready' });

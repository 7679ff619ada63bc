// The results page. It draws whatever state the extension sends.

import type { Result, RunAnswer, Step } from '../protocol';
import { toCsv } from '../results/cells';
import type { Action, Given, Outdated, State } from '../results/messages';
import { emptyStep, rowCount, whyEmpty } from '../results/words';
import { button, element } from './dom';
import { Table } from './table';

declare function acquireVsCodeApi(): { postMessage(action: Action): void };

const host = acquireVsCodeApi();
const progress = element('span', '');
// It is kept between reports of progress, so that a click on Cancel is not lost to a redrawing.
const running = element('p', 'running', progress, link('Cancel', { kind: 'cancel' }));
const banner = element('p', 'warning banner');
const content = element('main', '');

function link(label: string, action: Action): HTMLElement {
  return button('link', () => host.postMessage(action), label);
}

function markOutdated({ changed }: Outdated): void {
  banner.hidden = !changed;
  banner.replaceChildren(`Out of date: ${changed} changed since this run.`, link('Run again', { kind: 'runAgain' }));
  content.classList.toggle('outdated', Boolean(changed));
}

function draw(state: State): void {
  if (state.kind === 'running') {
    progress.textContent = state.message ? `Running: ${state.message}` : 'Running…';
    if (state.results) {
      const note = element('p', 'note', 'These are the first rows. The run may still fail on a later one.');
      content.replaceChildren(running, note, ...state.results.map(section));
    } else if (!state.message || !running.isConnected) {
      content.replaceChildren(running);
    }
  } else if (state.kind === 'idle') {
    content.replaceChildren(element('p', 'note', 'Click a Preview lens, or select statements and press Shift+Enter.'));
  } else if (state.kind === 'failed') {
    content.replaceChildren(element('p', 'error', state.message), ...answers(state.given), ...output(state.printed));
  } else {
    content.replaceChildren(...answers(state.given), ...finished(state.answer));
  }
}

function finished({ results, warnings, examples, printed }: RunAnswer): HTMLElement[] {
  const parts: HTMLElement[] = warnings.map((warning) => element('p', 'warning', warning));
  if (examples?.absent.length) {
    const caution = 'These are example rows. Counts and totals cover only the examples.';
    parts.push(element('p', 'note', caution, link('Use local data…', { kind: 'useData' })));
  }
  if (!results.length) parts.push(element('p', 'note', 'These statements define, store and show no relation.'));
  parts.push(...output(printed), ...results.map(section));
  if (examples?.steps.length)
    parts.push(element('p', 'note', 'The steps that lead there:'), ...examples.steps.map(section));
  return parts;
}

function output(printed?: string): HTMLElement[] {
  if (!printed) return [];
  const summary = element('summary', 'note', "Printed by the script's own code");
  const details = element('details', 'printed', summary, element('pre', '', printed));
  details.open = true;
  return [details];
}

function answers({ params, inputs }: Given): HTMLElement[] {
  const entry = (text: string, answer: keyof Given, name: string) =>
    element('span', 'answer', text, link('Change', { kind: 'change', answer, name }));
  const entries = [
    ...Object.entries(params).map(([name, value]) => entry(`$${name} = ${value}`, 'params', name)),
    ...Object.entries(inputs).map(([written, local]) => entry(`${written} → ${local}`, 'inputs', written)),
  ];
  return entries.length ? [element('p', 'note given', 'With ', ...entries)] : [];
}

function section(result: Result): HTMLElement {
  const table = new Table(result.columns, result.cells ?? result.rows, result.ranks, result.madeUp);
  const copy = () =>
    host.postMessage({ kind: 'copy', text: toCsv(result.columns, table.rows), what: rowCount(result) });
  const stored = result.stored === null ? '' : `, for ${result.stored} (not written)`;
  const count = element('span', 'note', rowCount(result) + stored);
  const header = element('header', '', element('h2', '', result.alias), count, button('link', copy, 'Copy as CSV'));
  if (result.truncated) header.append(element('span', 'note if-sorted', 'Only the rows shown are sorted.'));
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

banner.hidden = true;
document.body.append(banner, content);
window.addEventListener('message', ({ data }: MessageEvent<State | Outdated>) =>
  data.kind === 'outdated' ? markOutdated(data) : draw(data),
);
host.postMessage({ kind: 'ready' });

// Pans and zooms the drawing.

import type { Box, Size } from '../../graph/layout';
import { element } from '../dom';

const [SMALLEST, LARGEST] = [0.05, 2.5];
/** A drawing opens no smaller than this, so that it can be read. */
const READABLE = 0.65;
const MARGIN = 24;

export class Viewport {
  readonly element: HTMLElement;
  /** That of the drawing. */
  size: Size = { width: 0, height: 0 };
  /** Places the drawing anew after a change, until the user has moved it. */
  private automatic?: () => void;
  private view = { x: 0, y: 0, scale: 1 };

  constructor(private readonly content: HTMLElement) {
    this.element = element('main', 'viewport', content);
    window.addEventListener('resize', () => this.adjust());
    this.element.addEventListener('wheel', (event) => this.wheel(event), { passive: false });
    this.element.addEventListener('pointerdown', (event) => {
      if (!(event.target as Element).closest('button')) this.element.setPointerCapture(event.pointerId);
    });
    this.element.addEventListener('pointermove', (event) => {
      if (this.element.hasPointerCapture(event.pointerId)) this.pan(event.movementX, event.movementY);
    });
  }

  /** Shows the top of the drawing, and all of its width if that can be read. */
  start(): void {
    this.centre(Math.max(READABLE, Math.min(1, this.element.clientWidth / this.size.width)));
    this.automatic = () => this.start();
  }

  fit(): void {
    const { clientWidth, clientHeight } = this.element;
    this.centre(Math.min(1, clientWidth / this.size.width, clientHeight / this.size.height));
    this.automatic = () => this.fit();
  }

  pan(across: number, down: number): void {
    if (!across && !down) return;
    this.move(this.view.x + across, this.view.y + down, this.view.scale);
  }

  /** The point keeps its place on the screen. */
  zoom(factor: number, at = { x: this.element.clientWidth / 2, y: this.element.clientHeight / 2 }): void {
    const { x, y, scale } = this.view;
    const ratio = Math.max(SMALLEST, Math.min(LARGEST, scale * factor)) / scale;
    this.move(at.x - (at.x - x) * ratio, at.y - (at.y - y) * ratio, scale * ratio);
  }

  /** After a new layout, the selected box stays where the user has put it on the screen. */
  adjust(before?: Box, after?: Box): void {
    if (this.automatic) this.automatic();
    else if (before && after) this.pan((before.x - after.x) * this.view.scale, (before.y - after.y) * this.view.scale);
  }

  bringIntoView(box: Box): void {
    const { x, y, scale } = this.view;
    const shift = (start: number, length: number, room: number) =>
      Math.max(0, MARGIN - start) || Math.min(0, room - MARGIN - start - length);
    this.pan(
      shift(x + box.x * scale, box.width * scale, this.element.clientWidth),
      shift(y + box.y * scale, box.height * scale, this.element.clientHeight),
    );
  }

  private centre(scale: number): void {
    this.move((this.element.clientWidth - this.size.width * scale) / 2, 0, scale);
  }

  /** A pinch comes as the wheel with Control. */
  private wheel(event: WheelEvent): void {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey)
      this.zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 120), {
        x: event.clientX,
        y: event.clientY - this.element.offsetTop,
      });
    else if (event.shiftKey) this.pan(-event.deltaX - event.deltaY, 0);
    else this.pan(-event.deltaX, -event.deltaY);
  }

  private move(x: number, y: number, scale: number): void {
    this.view = { x, y, scale };
    this.automatic = undefined;
    this.content.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${scale})`;
  }
}

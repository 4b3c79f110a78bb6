// Drawing against display time. Everything with a time axis goes through here.
import type { Range, TimeAxis } from '../axis';
import { activityColour } from '../model/activity';
import type { Profile } from '../model/profile';
import type { Timeline } from '../model/scope';
import { colour } from '../theme';
import type { Size } from './canvas';

/** `range` is the display time from the left edge to the right. */
export interface Frame extends Size {
    context: CanvasRenderingContext2D;
    axis: TimeAxis;
    range: Range;
}

const xOf = ({ range, width }: Frame, time: number): number =>
    ((time - range.from) / (range.to - range.from)) * width;

export const timeAt = ({ from, to }: Range, fraction: number): number =>
    from + fraction * (to - from);

/** The span of the profile's time in each column of device pixels; empty within a gap. */
export function pixelSpans({ axis, range, context }: Frame): Range[] {
    const count = context.canvas.width;
    let from = axis.toProfile(range.from);
    return Array.from({ length: count }, (_, x) => {
        const span = { from, to: axis.toProfile(timeAt(range, (x + 1) / count)) };
        from = span.to;
        return span;
    });
}

/** The activities on top of one another, as fractions of the height. */
export function drawStacked(frame: Frame, profile: Profile, timeline: Timeline): void {
    const { context, width, height } = frame;
    const { slotSeconds, slotCount } = profile.data;
    const kinds = profile.activities.length;
    const spans = pixelSpans(frame);
    const step = width / spans.length;
    const base = new Float64Array(spans.length);
    profile.activities.forEach((name, activity) => {
        context.fillStyle = colour(activityColour(name));
        context.beginPath();
        spans.forEach(({ from, to }, x) => {
            let seconds = 0;
            const end = Math.min(Math.ceil(to / slotSeconds), slotCount);
            for (let slot = Math.floor(from / slotSeconds); slot < end; slot++) {
                const overlap =
                    Math.min((slot + 1) * slotSeconds, to) - Math.max(slot * slotSeconds, from);
                seconds += timeline[slot * kinds + activity] * overlap;
            }
            const rise = (height * seconds) / (to - from);
            if (!(rise > 1e-3)) return;
            base[x] += rise;
            context.rect(x * step, height - base[x], step, rise);
        });
        context.fill();
    });
}

const HATCH_PIXELS = 7;

/** Hatched, since plain grey is the colour of sleep. */
function drawGap({ context, width, height }: Frame, from: number, to: number): void {
    const [left, right] = [Math.max(from, 0), Math.min(to, width)];
    if (right <= left) return;
    context.save();
    context.beginPath();
    context.rect(left, 0, right - left, height);
    context.clip();
    context.fillStyle = context.strokeStyle = colour('gap');
    context.globalAlpha = 0.5;
    context.fill();
    context.beginPath();
    for (let x = left - height; x < right; x += HATCH_PIXELS) {
        context.moveTo(x, height);
        context.lineTo(x + height, 0);
    }
    context.globalAlpha = context.lineWidth = 1;
    context.stroke();
    context.restore();
}

/** Shades the gaps, and draws a red line at each alignment point. */
export function drawAlignment(frame: Frame): void {
    const { context, axis, height } = frame;
    for (const { from, to } of axis.gaps()) drawGap(frame, xOf(frame, from), xOf(frame, to));
    context.fillStyle = colour('mark');
    for (const mark of axis.marks)
        context.fillRect(Math.round(xOf(frame, mark) - 0.5), 0, 1, height);
}

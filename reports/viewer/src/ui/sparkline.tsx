import type { JSX } from 'preact';
import type { Timeline } from '../model/scope';
import { useView } from '../view';
import { FixedCanvas } from './canvas';
import { drawAlignment, drawStacked } from './time_drawing';

export const SPARKLINE_WIDTH = 120;
const SIZE = { width: SPARKLINE_WIDTH, height: 16 };

/** When something of the current profile ran, within the selection. Pass the same array each time. */
export function Sparkline({ timeline }: { timeline: Timeline }): JSX.Element {
    const { profile, axis, range } = useView();
    return (
        <FixedCanvas
            class="sparkline"
            aria-hidden
            size={SIZE}
            inputs={[timeline, axis, range]}
            draw={(context, size) => {
                const frame = { context, axis, range, ...size };
                drawStacked(frame, profile, timeline);
                drawAlignment(frame);
            }}
        />
    );
}

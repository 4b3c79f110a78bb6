// Alignments, kept among the user's settings. A run is known by when it began and what it recorded,
// so its file may be moved or renamed, and the two may change roles.
import type { Run } from '../payload';
import { getSetting, setSetting } from '../settings';
import { bySide, type Pair, type Point, type Points, sanitize } from './alignment';

const swapped = ({ baseline, current }: Point): Point => ({ baseline: current, current: baseline });

/** Each pair has a setting of its own, so that two viewers do not undo each other's work. */
function identify(runs: Pair<Run>): { key: string; isSwapped: boolean } {
    const { baseline, current } = bySide((side) => {
        const { startTime, seconds, samples } = runs[side];
        return `${startTime} ${seconds} ${samples}`;
    });
    return {
        key: `alignment.${[baseline, current].sort().join(' ')}`,
        isSwapped: baseline > current,
    };
}

export function recall(runs: Pair<Run>): Points {
    const { key, isSwapped } = identify(runs);
    const lengths = bySide((side) => runs[side].seconds);
    try {
        const stored: unknown = JSON.parse(getSetting(key, '[]'));
        return isSwapped
            ? sanitize(stored, swapped(lengths)).map(swapped)
            : sanitize(stored, lengths);
    } catch {
        return [];
    }
}

export function remember(runs: Pair<Run>, points: Points): void {
    const { key, isSwapped } = identify(runs);
    setSetting(key, JSON.stringify(isSwapped ? points.map(swapped) : points));
}

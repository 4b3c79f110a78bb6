// Alignments, kept among the user's settings. A run is known by when it began and what it recorded,
// so its file may be moved or renamed, and the two may change roles.
import type { Run } from '../payload';
import { getSetting, setSetting } from '../settings';
import { bySide, type Pair, type Point, type Points, sanitize } from './alignment';

const SETTING = 'alignments';
const MOST_CHARACTERS = 40_000; // the pairs that were aligned longest ago are forgotten first

type Entry = [pair: string, points: unknown];

const swapped = ({ baseline, current }: Point): Point => ({ baseline: current, current: baseline });

function identify(runs: Pair<Run>): { pair: string; isSwapped: boolean } {
    const { baseline, current } = bySide((side) => {
        const { startTime, seconds, samples } = runs[side];
        return `${startTime} ${seconds} ${samples}`;
    });
    return { pair: [baseline, current].sort().join(' '), isSwapped: baseline > current };
}

function entries(): Entry[] {
    try {
        return JSON.parse(getSetting(SETTING, '[]')).filter(Array.isArray);
    } catch {
        return [];
    }
}

export function recall(runs: Pair<Run>): Points {
    const { pair, isSwapped } = identify(runs);
    const stored = entries().find(([key]) => key === pair)?.[1];
    const lengths = bySide((side) => runs[side].seconds);
    return isSwapped ? sanitize(stored, swapped(lengths)).map(swapped) : sanitize(stored, lengths);
}

export function remember(runs: Pair<Run>, points: Points): void {
    const { pair, isSwapped } = identify(runs);
    const kept = entries().filter(([key]) => key !== pair);
    if (points.length) kept.push([pair, isSwapped ? points.map(swapped) : points]);
    while (JSON.stringify(kept).length > MOST_CHARACTERS) kept.shift();
    setSetting(SETTING, JSON.stringify(kept));
}

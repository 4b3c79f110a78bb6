// The tabs that a baseline adds.
import type { Tab } from '../tabs';
import { Changes } from './changes';
import { isCompared } from './comparison';
import { DifferentialFlame } from './flame';
import { Scaling, Setup } from './setup';

export const COMPARISON_TABS: Tab[] = [
    { key: 'changes', title: 'Changes', content: Changes, shown: isCompared, isTall: true },
    {
        key: 'flame-diff',
        title: 'Flame Difference',
        content: DifferentialFlame,
        shown: isCompared,
        isTall: true,
    },
    {
        key: 'scaling',
        title: 'Scaling',
        content: Scaling,
        shown: (payload) => isCompared(payload) && payload.comparison.scaling !== null,
        isTall: true,
    },
    { key: 'setup', title: 'Set-up', content: Setup, shown: isCompared, isTall: true },
];

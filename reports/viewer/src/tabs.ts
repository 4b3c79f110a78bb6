// The tabs, in the order shown.
import type { ComponentType } from 'preact';
import type { Payload } from './payload';
import type { View } from './view';
import { Functions, Libraries } from './views/flat';

export interface Tab {
    /** Its name in the URL. */
    key: string;
    title: string;
    /** In place of `title` while all threads are shown. */
    allThreadsTitle?: string;
    /** Takes no properties: it has useView(). */
    content: ComponentType;
    /** Without it, always. */
    shown?(payload: Payload): boolean;
    /** It needs more room than the source does. */
    isTall?: boolean;
}

export const TABS: Tab[] = [
    { key: 'functions', title: 'Functions', content: Functions },
    { key: 'libraries', title: 'Libraries', content: Libraries },
];

const FIRST_TAB = 'stacks';

export const shownTabs = (payload: Payload): Tab[] => TABS.filter((tab) => tab.shown?.(payload) ?? true);

export function currentTab({ payload, state }: View): Tab {
    const tabs = shownTabs(payload);
    const named = (name: string | null): Tab | undefined => tabs.find(({ key }) => key === name);
    return named(state.get('tab')) ?? named(FIRST_TAB) ?? tabs[0];
}

export function stepTab(view: View, step: number): void {
    const tabs = shownTabs(view.payload);
    view.update({ tab: tabs.at((tabs.indexOf(currentTab(view)) + step) % tabs.length)!.key });
}

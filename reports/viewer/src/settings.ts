// What the user chose, kept from one launch to the next.
import { useEffect, useState } from 'preact/hooks';

export type Setting = string | number | boolean;
export type Settings = Record<string, Setting>;

export interface SettingsStore {
    load(): Settings;
    save(settings: Settings): void;
}

const STORAGE_KEY = 'map-profile';

/** A browser may refuse storage to a local file. Settings then last until the page closes. */
const browserStore: SettingsStore = {
    load() {
        try {
            return { ...JSON.parse(localStorage.getItem(STORAGE_KEY) ?? '{}') };
        } catch {
            return {};
        }
    },
    save(settings) {
        try {
            localStorage.setItem(STORAGE_KEY, JSON.stringify(settings));
        } catch {
            return;
        }
    },
};

let store = browserStore;
let settings: Settings | undefined;
const listeners = new Set<() => void>();

const current = (): Settings => (settings ??= store.load());

function replace(next: Settings): void {
    settings = next;
    for (const listener of [...listeners]) listener();
}

export function setSettingsStore(next: SettingsStore): void {
    store = next;
    replace(next.load());
}

export function onSettingsChange(listener: () => void): () => void {
    listeners.add(listener);
    return () => listeners.delete(listener);
}

type Widened<T> = T extends string ? string : T extends number ? number : boolean;

export function getSetting<T extends Setting>(key: string, fallback: T): Widened<T> {
    const value = current()[key];
    return (typeof value === typeof fallback ? value : fallback) as Widened<T>;
}

export function setSetting(key: string, value: Setting): void {
    replace({ ...current(), [key]: value });
    store.save(current());
}

/** Forgets every setting whose key starts with "layout.". */
export function resetLayout(): void {
    const kept = Object.entries(current()).filter(([key]) => !key.startsWith('layout.'));
    replace(Object.fromEntries(kept));
    store.save(current());
}

export function useSetting<T extends Setting>(
    key: string,
    fallback: T,
): [Widened<T>, (value: Widened<T>) => void] {
    const [, setSeen] = useState<Setting>(getSetting(key, fallback));
    useEffect(() => {
        const look = (): void => setSeen(getSetting(key, fallback));
        look();
        return onSettingsChange(look);
    }, [key, fallback]);
    return [getSetting(key, fallback), (value) => setSetting(key, value)];
}

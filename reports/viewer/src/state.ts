// The state of the view, which lives in the URL's fragment.
import { useCallback, useEffect, useRef, useState } from 'preact/hooks';

/** null or "" removes a key. Keys that are not named stay as they are. */
export type Changes = Record<string, string | number | null>;

/** A `passing` change, as during a drag, reaches the URL with the next one that is not. */
export type Update = (changes: Changes, passing?: boolean) => void;

function changed(changes: Changes): URLSearchParams {
    const state = new URLSearchParams(location.hash.slice(1));
    for (const [key, value] of Object.entries(changes))
        if (value === null || value === '') state.delete(key);
        else state.set(key, String(value));
    return state;
}

export function useUrlState(): [URLSearchParams, Update] {
    const [state, setState] = useState(() => changed({}));
    const unwritten = useRef<Changes>({});
    useEffect(() => {
        const read = (): void => setState(changed((unwritten.current = {})));
        addEventListener('hashchange', read);
        return () => removeEventListener('hashchange', read);
    }, []);

    const update = useCallback<Update>((changes, passing = false) => {
        const next = changed(Object.assign(unwritten.current, changes));
        setState(next);
        if (passing) return;
        try {
            history.replaceState(history.state, '', `#${next}`);
            unwritten.current = {};
        } catch {
            // Safari limits how often; the changes go with the next.
        }
    }, []);
    return [state, update];
}

/** The key's value if it is a whole number below `count`, else -1. */
export function readIndex(state: URLSearchParams, key: string, count: number): number {
    const value = state.get(key) ?? '';
    return /^\d+$/.test(value) && Number(value) < count ? Number(value) : -1;
}

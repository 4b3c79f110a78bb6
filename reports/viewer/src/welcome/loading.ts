import { useEffect, useState } from 'preact/hooks';
import { reasonOf } from './api';

export interface Loaded<T> {
    value?: T;
    failure?: string;
    retry: () => void;
}

/** Loads again whenever `key` changes. An answer to an earlier key is never shown. */
export function useLoaded<T>(key: string, load: () => Promise<T>): Loaded<T> {
    const [attempt, setAttempt] = useState(0);
    const [result, setResult] = useState<{ of?: string; value?: T; failure?: string }>({});
    const of = `${attempt} ${key}`;
    useEffect(() => {
        let isWanted = true;
        load().then(
            (value) => isWanted && setResult({ of, value }),
            (failure: unknown) => isWanted && setResult({ of, failure: reasonOf(failure) }),
        );
        return () => {
            isWanted = false;
        };
    }, [of]);
    return { ...(result.of === of ? result : {}), retry: () => setAttempt(attempt + 1) };
}

export interface Action {
    isBusy: boolean;
    failure?: string;
    perform: (work: () => Promise<unknown>) => void;
}

/** For a button that asks something of the server. */
export function useAction(): Action {
    const [state, setState] = useState<Omit<Action, 'perform'>>({ isBusy: false });
    const perform = (work: () => Promise<unknown>): void => {
        setState({ isBusy: true });
        work().then(
            () => setState({ isBusy: false }),
            (failure: unknown) => setState({ isBusy: false, failure: reasonOf(failure) }),
        );
    };
    return { ...state, perform };
}

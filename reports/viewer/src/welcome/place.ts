// What is open, kept in the URL's fragment beside the viewer's own keys.
import { useEffect, useState } from 'preact/hooks';
import type { Place } from './api';

const KEYS = ['file', 'baseline', 'browse'] as const;

function readPlace(): Place {
    const fragment = new URLSearchParams(location.hash.slice(1));
    return Object.fromEntries(KEYS.map((key) => [key, fragment.get(key) || undefined]));
}

/** The fragment that leads to a place. Slashes and colons stay as they are, to be read. */
export function linkTo(place: Place, rest = ''): string {
    const fragment = new URLSearchParams(rest);
    for (const key of KEYS) if (place[key]) fragment.set(key, place[key]);
    return `#${fragment.toString().replace(/%2F|%3A|%40/g, decodeURIComponent)}`;
}

export function goTo(place: Place): void {
    location.hash = linkTo(place);
}

/** A URL that names no place stands for `start`. */
export function usePlace(start: Place): Place {
    const settle = (): Place => {
        const { file, browse } = readPlace();
        if (!file && !browse) history.replaceState(null, '', linkTo(start, location.hash.slice(1)));
        return readPlace();
    };
    const [place, setPlace] = useState(settle);
    useEffect(() => {
        const follow = (): void => setPlace(settle());
        follow();
        addEventListener('hashchange', follow);
        return () => removeEventListener('hashchange', follow);
    }, []);
    return place;
}

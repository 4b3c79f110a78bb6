// The theme and the palette. Colours are the variables of style/theme.css.
import { useEffect, useState } from 'preact/hooks';
import { getSetting, onSettingsChange } from './settings';

const colours = new Map<string, string>();
const listeners = new Set<(appearance: string) => void>();
let appearance = '';

/** Follows the settings "theme" (system, light, dark) and "palette" (standard, colour-blind). */
export function startTheme(): void {
    const system = matchMedia('(prefers-color-scheme: dark)');
    const apply = (): void => {
        const chosen = getSetting('theme', 'system');
        const theme =
            chosen === 'dark' || (chosen !== 'light' && system.matches) ? 'dark' : 'light';
        const palette = getSetting('palette', 'standard');
        if (appearance === theme + palette) return;
        appearance = theme + palette;
        Object.assign(document.documentElement.dataset, { theme, palette });
        colours.clear();
        for (const listener of listeners) listener(appearance);
    };
    apply();
    system.addEventListener('change', apply);
    onSettingsChange(apply);
}

/** Changes whenever the colours do. */
export function useAppearance(): string {
    const [, setSeen] = useState(appearance);
    useEffect(() => {
        setSeen(appearance);
        listeners.add(setSeen);
        return () => listeners.delete(setSeen);
    }, []);
    return appearance;
}

/** The value of the variable --NAME, for a canvas. */
export function colour(name: string): string {
    let value = colours.get(name);
    if (!value) {
        const style = getComputedStyle(document.documentElement);
        value = (style.getPropertyValue(`--${name}`) || style.getPropertyValue('--muted')).trim();
        colours.set(name, value);
    }
    return value;
}

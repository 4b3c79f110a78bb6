// A browser keeps storage for each port, and the port changes. So the server keeps the settings.
import type { Settings, SettingsStore } from '../settings';
import { post } from './api';

/** Sends only the keys that changed, since another viewer may be changing others. */
export function serverStore(loaded: Settings): SettingsStore {
    let latest = loaded;
    let isSending = false;
    const unsent = new Set<string>();

    // If they cannot be saved, settings last until the page closes.
    const send = (key: string): Promise<unknown> => {
        unsent.delete(key);
        return post('settings', { key, value: latest[key] }, true).catch(() => null);
    };
    const sendInTurn = async (): Promise<void> => {
        isSending = true;
        for (const key of unsent) await send(key);
        isSending = false;
    };
    addEventListener('pagehide', () => unsent.forEach((key) => void send(key)));
    return {
        load: () => latest,
        save(settings) {
            for (const key of Object.keys({ ...latest, ...settings }))
                if (latest[key] !== settings[key]) unsent.add(key);
            latest = settings;
            if (!isSending) void sendInTurn();
        },
    };
}

// Keeps the status page current, and says so when it cannot.
const EVERY_MS = 3000;

async function refresh() {
    const response = await fetch('./', { signal: AbortSignal.timeout(3 * EVERY_MS) });
    const page = new DOMParser().parseFromString(await response.text(), 'text/html');
    const fresh = page.querySelector('main');
    const shown = document.querySelector('main');
    if (!response.ok || !fresh) return false;
    if (!fresh.isEqualNode(shown)) shown.replaceWith(fresh);
    return true;
}

async function keepCurrent() {
    if (!document.hidden) {
        document.getElementById('stale').hidden = await refresh().catch(() => false);
    }
    setTimeout(keepCurrent, EVERY_MS);
}

setTimeout(keepCurrent, EVERY_MS);

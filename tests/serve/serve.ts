// Each test has a directory with the sample profile as run.map, a home of its own, and no display.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test as base, expect, mapProgram, ROOT } from '../viewer/fixtures';
import { button } from '../viewer/page';

export { button };

export const HERE = join(ROOT, 'tests/serve');
export const PREFIX = process.env.MAP_PREFIX;

export function scratch() {
    return realpathSync(mkdtempSync(join(tmpdir(), 'map-test.')));
}

export function copySample(path) {
    mkdirSync(dirname(path), { recursive: true });
    copyFileSync(join(HERE, '../samples/v1.map'), path);
    return path;
}

/** The first match of `pattern` in what a process writes to `stream`. */
export function awaitText(child, stream, pattern): Promise<RegExpExecArray> {
    return new Promise((resolve, reject) => {
        let text = '';
        stream.on('data', (data) => {
            const match = pattern.exec((text += data));
            if (match) resolve(match);
        });
        child.on('close', () => reject(new Error(`it ended, and said: ${text}`)));
    });
}

export async function stop(child) {
    if (child.exitCode === null && child.signalCode === null && child.kill())
        await once(child, 'exit');
}

class Workplace {
    directory = scratch();
    env = { PATH: process.env.PATH, HOME: this.path('home') };
    servers = [];
    /** How many requests the test expects the server to refuse; the browser logs each. */
    refusals = 0;

    path(name) {
        return join(this.directory, name);
    }

    profile(name) {
        return copySample(this.path(name));
    }

    script(name, text) {
        mkdirSync(dirname(this.path(name)), { recursive: true });
        writeFileSync(this.path(name), `#!/bin/bash\n${text}\n`, { mode: 0o755 });
    }

    /** Returns the URL that it prints. */
    async serve(...words) {
        const child = spawn(mapProgram(), words, {
            cwd: this.directory,
            env: this.env,
            stdio: ['ignore', 'ignore', 'pipe'],
        });
        this.servers.push(child);
        return (await awaitText(child, child.stderr, /the viewer is at (\S+)\n/))[1];
    }

    async close() {
        await Promise.all(this.servers.map(stop));
    }
}

export const test = base.extend<{ map: Workplace }>({
    map: async ({ page, faults }, use) => {
        const map = new Workplace();
        mkdirSync(map.env.HOME);
        map.profile('run.map');
        await use(map);
        await page.close();
        await map.close();
        rmSync(map.directory, { recursive: true });
        const refused = faults.filter((fault) => fault.startsWith('Failed to load resource'));
        for (const fault of refused.slice(0, map.refusals)) faults.splice(faults.indexOf(fault), 1);
    },
});

export function field(scope, name) {
    return scope.getByRole('textbox', { name, exact: true });
}

export async function openDialog(page, name) {
    await button(page, new RegExp(`^${name}`)).click();
    return page.getByRole('dialog', { name });
}

/** The viewer is showing this file, against this baseline or none. */
export async function expectOpen(page, file, baseline = null) {
    await expect(page.getByRole('tablist').first()).toBeVisible();
    const fragment = new URLSearchParams(new URL(page.url()).hash.slice(1));
    expect(fragment.get('file')).toEqual(file);
    expect(fragment.get('baseline')).toEqual(baseline);
    await expect(page.locator('.identity')).toContainText(fragment.get('file').split('/').pop());
    await expect(page.getByRole('region', { name: 'Alignment Points' })).toHaveCount(
        baseline ? 1 : 0,
    );
}

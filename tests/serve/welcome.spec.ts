// The Welcome page, the Compare dialog, and the ways to reach the page.
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect } from '@playwright/test';
import { button, expectOpen, field, openDialog, test } from './serve';

const names = (page) => page.locator('.welcome-browser .welcome-name');

test('the file browser lists, filters, walks and opens', async ({ page, map }) => {
    utimesSync(map.profile('runs/a.map'), 1000, 1000);
    map.profile('runs/b.map');
    writeFileSync(map.path('notes.txt'), '');
    await page.goto(await map.serve());
    await expect(names(page)).toHaveText(['run.map', 'home', 'runs']);

    await page.keyboard.type('RUNS');
    await expect(names(page)).toHaveText(['runs']);
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await expect(names(page)).toHaveText(['b.map', 'a.map']);
    await button(page, 'Parent directory').click();
    await expect(field(page, 'Path')).toHaveValue(map.directory);
    await button(page, 'Home directory').click();
    await expect(field(page, 'Path')).toHaveValue(map.env.HOME);
    await expect(page.getByText('No profiles or directories here.')).toBeVisible();
    map.profile('home/late.map');
    await button(page, 'Refresh').click();
    await expect(names(page)).toHaveText(['late.map']);

    await field(page, 'Path').fill('../runs');
    await page.keyboard.press('Enter');
    await button(page, /^a\.map/).click();
    await expectOpen(page, map.path('runs/a.map'));
    await page.goBack();
    await expect(field(page, 'Path')).toHaveValue(map.path('runs'));
    await field(page, 'Path').fill(map.path('run.map'));
    await page.keyboard.press('Enter');
    await expectOpen(page, map.path('run.map'));
});

test('recent profiles and settings outlast the server and its port', async ({ page, map }) => {
    await page.goto(await map.serve('run.map'));
    await expectOpen(page, map.path('run.map'));
    await button(page, 'View').click();
    await button(page, 'Dark').click();
    await page.getByRole('slider', { name: 'Graph height' }).fill('77');
    const saved = () =>
        JSON.parse(readFileSync(map.path('home/.config/map-profile/settings.json'), 'utf8'));
    await expect(() =>
        expect(saved()).toEqual({ theme: 'dark', 'layout.graphHeight': 77 }),
    ).toPass();
    await map.close();

    await page.goto(await map.serve());
    await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');
    const recent = page.getByRole('region', { name: 'Recent profiles' });
    await recent.getByRole('link', { name: 'run.map' }).click();
    await button(page, 'View').click();
    await expect(page.getByRole('slider', { name: 'Graph height' })).toHaveValue('77');
    await button(page, 'Default Layout').click();
    await expect.poll(saved).toEqual({ theme: 'dark' });

    await button(page, 'Home').click();
    await button(recent, 'Forget run.map').click();
    await expect(recent.getByRole('link')).toHaveCount(0);
    expect(existsSync(map.path('run.map'))).toBe(true);
});

test('a URL restores the file and the view', async ({ page, map }) => {
    const file = map.profile('a b&c=#%+.map');
    await page.goto(await map.serve('run.map'));
    await button(page, 'Home').click();
    await button(page, /^a b/).click();
    await page.getByRole('tab', { name: 'Libraries' }).click();
    await page.reload();
    await expectOpen(page, file);
    await expect(page.getByRole('tab', { name: 'Libraries' })).toHaveAttribute(
        'aria-selected',
        'true',
    );
});

test('names stay text, and one that is not UTF-8 opens', async ({ page, map }) => {
    const markup = '<img src=x onerror=alert(1)>.map';
    map.profile(markup);
    writeFileSync(
        Buffer.from(map.path('latin\xe9.map'), 'latin1'),
        readFileSync(map.path('run.map')),
    );
    await page.goto(await map.serve());
    await button(page, /^<img/).click();
    await expectOpen(page, map.path(markup));
    await button(page, 'Home').click();
    await expect(page.getByRole('link', { name: markup })).toBeVisible();
    await expect(page.locator('img')).toHaveCount(0);
    await button(page, /^latin/).click();
    await expect(page.locator('.identity')).toContainText('latin\\xe9.map');
});

test('a bad file, a lost directory and a closed server are each explained', async ({
    page,
    map,
}) => {
    map.refusals = 3;
    writeFileSync(map.path('bad.map'), 'text');
    mkdirSync(map.path('gone'));
    await page.goto(await map.serve());
    await button(page, /^bad/).click();
    await expect(page.getByRole('alert')).toContainText('bad.map is not a map-profile file');
    map.profile('bad.map');
    await button(page, 'Try again').click();
    await button(page, 'Home').click();
    await expect(button(page, /^gone/)).toBeVisible();
    rmSync(map.path('gone'), { recursive: true });
    await button(page, /^gone/).click();
    await expect(page.getByRole('alert')).toContainText('No such file or directory');
    await map.close();
    await button(page, 'Parent directory').click();
    await expect(page.getByRole('alert')).toContainText('map does not answer');
});

test('the Compare dialog refuses one file twice, and takes two of one name', async ({
    page,
    map,
}) => {
    map.refusals = 1;
    const other = map.profile('old/run.map');
    await page.goto(await map.serve());
    const dialog = await openDialog(page, 'Compare profiles');
    await field(dialog, 'Baseline profile').fill('run.map');
    await field(dialog, 'Current profile').fill('./run.map');
    await button(dialog, 'Compare').click();
    await expect(dialog.getByRole('alert')).toContainText('is the baseline itself');

    await button(dialog, 'Browse for current profile').click();
    const chooser = page.getByRole('dialog', { name: 'Choose the current profile' });
    await button(chooser, /^old/).click();
    await expect(field(chooser, 'Path')).toHaveValue(map.path('old'));
    await button(chooser, /^run\.map/).click();
    await button(dialog, 'Swap').click();
    await expect(field(dialog, 'Baseline profile')).toHaveValue(other);
    await button(dialog, 'Compare').click();
    await expectOpen(page, map.path('run.map'), other);

    await button(page, 'Home').click();
    await openDialog(page, 'Compare profiles');
    await page.keyboard.press('Escape');
    await expect(dialog).toHaveCount(0);
});

test('--baseline with a file opens the comparison, which can be left', async ({ page, map }) => {
    const old = map.profile('old.map');
    await page.goto(await map.serve('--baseline=old.map', 'run.map'));
    await expectOpen(page, map.path('run.map'), old);
    await button(page, 'Home').click();
    await page.getByRole('link', { name: 'Do not compare' }).click();
    await button(page, /^run\.map/).click();
    await expectOpen(page, map.path('run.map'));
});

test('the file that the browser is started on leads to the viewer', async ({ page, map }) => {
    map.script('browser', 'echo -n "$1" >opening && mv opening opened');
    Object.assign(map.env, { BROWSER: map.path('browser') });
    await map.serve('run.map');
    await expect.poll(() => existsSync(map.path('opened'))).toBe(true);
    await page.goto(`file://${readFileSync(map.path('opened'))}`, { waitUntil: 'commit' });
    await expectOpen(page, map.path('run.map'));
});

// Open OnDemand's /rnode/ takes its prefix off, and its /node/ does not.
for (const prefix of ['/rnode/n1/80', '/node/n1/80'])
    test(`the page works behind a proxy at ${prefix}`, async ({ page, map }) => {
        const direct = new URL(await map.serve());
        const strays = [];
        const proxy = createServer((from, to) => {
            if (!from.url.startsWith(prefix)) strays.push(from.url);
            const path = prefix.startsWith('/rnode') ? from.url.slice(prefix.length) : from.url;
            const headers = { ...from.headers, host: direct.host };
            const onward = request(direct, { path, method: from.method, headers }, (answer) =>
                answer.pipe(to.writeHead(answer.statusCode, answer.headers)),
            );
            from.pipe(onward.on('error', () => to.destroy()));
        });
        await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
        const { port } = proxy.address() as AddressInfo;

        await page.goto(`http://127.0.0.1:${port}${prefix}${direct.pathname.slice(0, -1)}`);
        const dialog = await openDialog(page, 'Run a program');
        await field(dialog, 'Program').fill('sleep');
        await field(dialog, 'Arguments').fill('0.2');
        await page.keyboard.press('Enter');
        await expectOpen(page, expect.stringContaining('/sleep_1p_1n_'));
        expect(strays).toEqual([]);
        proxy.close();
    });

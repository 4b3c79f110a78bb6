// The Run dialog.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { button, expectOpen, field, HERE, openDialog, test } from './serve';

const AWAIT_GO = 'until [[ -e go ]]; do sleep 0.1; done';

test('a run shows its output as it comes, and then its profile', async ({ page, map }) => {
    map.script(
        'bin/app',
        `printf '10%%\\r100%%\\n\\e[31m<b>%s</b>\\e[0m é\\n' "$1"; echo oh >&2; ${AWAIT_GO}`,
    );
    mkdirSync(map.path('work'));
    await page.goto(await map.serve());
    const dialog = await openDialog(page, 'Run a program');
    await button(dialog, 'Browse for program').click();
    let chooser = page.getByRole('dialog', { name: 'Choose the program' });
    await button(chooser, /^bin/).click();
    await button(chooser, /^app/).click();
    await button(dialog, 'Browse for directory').click();
    chooser = page.getByRole('dialog', { name: 'Choose the directory' });
    await button(chooser, /^work/).click();
    await expect(field(chooser, 'Path')).toHaveValue(map.path('work'));
    await button(chooser, 'Choose this directory').click();
    await field(dialog, 'Arguments').fill('"two words"');
    await button(dialog, 'Run').click();
    await expect(dialog.getByRole('log')).toHaveText('100%\n<b>two words</b> é\noh');

    await button(dialog, 'Close').click();
    await button(page, /Show the run of app/).click();
    await expect(dialog.getByRole('status')).toHaveText('Running…');
    await page.reload();
    await expect(dialog.getByRole('log')).toContainText('two words');
    writeFileSync(map.path('work/go'), '');
    await expectOpen(page, expect.stringContaining(`${map.path('work')}/`));

    await button(page, 'Home').click();
    await openDialog(page, 'Run a program');
    await expect(field(dialog, 'Program')).toHaveValue(map.path('bin/app'));
});

test('Stop ends every rank, and opens the profile', async ({ page, map }) => {
    execFileSync('mpicc', ['-g', `${HERE}/ranks.c`, '-o', map.path('ranks')]);
    Object.assign(map.env, { OMPI_ALLOW_RUN_AS_ROOT: '1', OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1' });
    await page.goto(await map.serve());
    const dialog = await openDialog(page, 'Run a program');
    await field(dialog, 'Program').fill('./ranks');
    await field(dialog, 'Ranks').fill('2');
    await field(dialog, 'Launcher flags').fill('--oversubscribe');
    await button(dialog, 'Run').click();
    await expect(dialog.getByRole('log')).toContainText(/process \d+\s+process \d+/);
    const processes = [...(await dialog.getByRole('log').textContent()).matchAll(/process (\d+)/g)];
    await button(dialog, 'Stop').click();
    await expectOpen(page, expect.stringContaining('/ranks_2p_1n_'));
    await expect(button(page, 'Incomplete')).toBeVisible();
    expect(processes.filter(([, id]) => existsSync(`/proc/${id}`))).toEqual([]);
});

test('after a failure the output stays, bounded, and the form can be mended', async ({
    page,
    map,
}) => {
    map.refusals = 1;
    map.script('app', 'seq 300000; sleep 0.1; exit 4');
    await page.goto(await map.serve());
    const dialog = await openDialog(page, 'Run a program');
    await field(dialog, 'Program').fill('./absent');
    await field(dialog, 'Ranks').fill('many');
    await button(dialog, 'Run').click();
    await expect(dialog.getByRole('alert')).toContainText('whole number');
    await field(dialog, 'Ranks').fill('');
    await button(dialog, 'Run').click();
    await expect(dialog.getByRole('status')).toHaveText(
        'Ended with status 1, and left no profile.',
    );
    await expect(dialog.getByRole('log')).toContainText('cannot run ./absent');

    await button(dialog, 'Back').click();
    await field(dialog, 'Program').fill('./app');
    await button(dialog, 'Run').click();
    await expect(dialog.getByRole('status')).toHaveText('Ended with status 4.');
    await expect(dialog.getByText('The first 1.71 MiB of the output are not shown.')).toBeVisible();
    expect(await dialog.getByRole('log').textContent()).toContain('299999\n300000\n');
    await button(dialog, 'Open profile').click();
    await expectOpen(page, expect.stringContaining('_1p_1n_'));
});

test('--baseline alone leads to the Run dialog, and the run is compared', async ({ page, map }) => {
    await page.goto(await map.serve('--baseline=run.map'));
    const dialog = page.getByRole('dialog', { name: 'Run a program' });
    await expect(dialog).toContainText('To be compared with run.map');
    await field(dialog, 'Program').fill('sleep');
    await field(dialog, 'Arguments').fill('0.2');
    await button(dialog, 'Run').click();
    await expectOpen(page, expect.stringContaining('/sleep_1p_1n_'), map.path('run.map'));
    await button(page, 'Home').click();
    await expect(page.getByRole('link', { name: 'Do not compare' })).toBeVisible();
    await expect(dialog).toHaveCount(0);
});

test('map PROGRAM opens its profile, against a baseline if there is one', async ({ page, map }) => {
    await page.goto(await map.serve('-o', 'first.map', 'sleep', '0.2'));
    await expectOpen(page, map.path('first.map'));
    await page.goto(await map.serve('--baseline=first.map', '-o', 'second.map', 'sleep', '0.3'));
    await expectOpen(page, map.path('second.map'), map.path('first.map'));
});

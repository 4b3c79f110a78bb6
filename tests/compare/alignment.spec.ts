// The Alignment Points view: each action, and what is remembered.
import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inBothWays, serve } from '../viewer/fixtures';
import { button } from '../viewer/page';
import { alignmentOn, LONGER, points, pull, runRow, spot, test } from './pair';

const expectPoints = (page, expected) => expect.poll(() => points(page)).toEqual(expected);

inBothWays(() => {
    test('both runs are on one time scale, and files of one name are told apart', async ({
        page,
        compare,
        pair,
    }) => {
        await compare();
        await expect(page.getByText(/took 4.00 s against the baseline's 5.50 s/)).toBeVisible();
        const expected = {
            baseline: { label: 'old/run.map', gaps: [], size: '6 ranks' },
            current: { label: 'new/run.map', gaps: [[4, 5.5]], size: '12 ranks' },
        };
        for (const [side, { label, gaps, size }] of Object.entries(expected)) {
            const canvas = runRow(page, side).locator('canvas');
            await expect(runRow(page, side)).toContainText(label);
            await expect.poll(() => alignmentOn(canvas, LONGER)).toEqual({ gaps, marks: [] });
            await canvas.hover();
            await expect(page.getByRole('tooltip')).toContainText(pair[side]);
            await expect(page.getByRole('tooltip')).toContainText(size);
        }
    });
});

test('a click adds a point to both runs, a drag moves one end, and a line joins them', async ({
    page,
    compare,
}) => {
    await compare();
    await pull(page, 'baseline', 3, 3);
    await expectPoints(page, [[3, 3]]);
    await pull(page, 'baseline', 3, 5);
    await expectPoints(page, [[5, 3]]);
    await pull(page, 'current', 3, 3.5);
    await expectPoints(page, [[5, 3.5]]);
    await runRow(page, 'baseline').getByRole('slider').hover();
    await expect(page.getByRole('tooltip')).toContainText(
        /Baseline: 5.0\d* sCurrent: 3.(5|49)\d* s/,
    );

    const line = page.locator('.alignment line.link');
    await expect(line).toHaveCSS('stroke', 'rgb(224, 36, 36)');
    expect(parseFloat(await line.getAttribute('x1'))).toBeCloseTo(500 / LONGER, 0);
    expect(parseFloat(await line.getAttribute('x2'))).toBeCloseTo(350 / LONGER, 0);
});

test('click and drag adds and moves as one action, and neither selects nor zooms', async ({
    page,
    compare,
}) => {
    await compare();
    await pull(page, 'current', 2, 1);
    await expectPoints(page, [[2, 1]]);
    await page.mouse.dblclick(...(await spot(page, 'current', 1)));
    await expect(page.getByRole('status', { name: 'Selection' })).toContainText('Whole run');
    await button(page, 'Undo').click();
    await expectPoints(page, []);
    await expect(button(page, 'Undo')).toBeDisabled();
});

test('zooming the metrics leaves the view whole', async ({ page, compare }) => {
    await compare({ zoom: '1-2' });
    const canvas = runRow(page, 'current').locator('canvas');
    await expect.poll(() => alignmentOn(canvas, LONGER)).toEqual({ gaps: [[4, 5.5]], marks: [] });
});

test('points never cross, or leave their run', async ({ page, compare }) => {
    await compare();
    await pull(page, 'baseline', 1, 1);
    await pull(page, 'baseline', 2, 2);
    await pull(page, 'baseline', 1, 4);
    await pull(page, 'current', 2, 5);
    await expectPoints(page, [
        [2, 1],
        [2, 4],
    ]);
    const [first, second] = await runRow(page, 'baseline').getByRole('slider').all();
    expect(Number(await first.getAttribute('aria-valuenow'))).toBeLessThan(
        Number(await second.getAttribute('aria-valuenow')),
    );
});

test('adding, moving, deleting and deleting all are each undone and redone', async ({
    page,
    compare,
}) => {
    await compare();
    for (const name of ['Undo', 'Redo', 'Delete all'])
        await expect(button(page, name)).toBeDisabled();
    const rightClick = async (side, seconds) =>
        page.mouse.click(...(await spot(page, side, seconds)), { button: 'right' });
    const steps = [
        [() => rightClick('current', 3), []],
        [() => pull(page, 'baseline', 3, 3), [[3, 3]]],
        [
            () => pull(page, 'current', 1, 1),
            [
                [1, 1],
                [3, 3],
            ],
        ],
        [
            () => pull(page, 'baseline', 3, 4),
            [
                [1, 1],
                [4, 3],
            ],
        ],
        [() => rightClick('current', 1), [[4, 3]]],
        [() => button(page, 'Delete all').click(), []],
    ];
    for (const [act, state] of steps) {
        await act();
        await expectPoints(page, state);
    }
    for (const [, state] of steps.slice(0, -1).reverse()) {
        await button(page, 'Undo').click();
        await expectPoints(page, state);
    }
    await expect(button(page, 'Undo')).toBeDisabled();
    for (const [, state] of steps.slice(1)) {
        await button(page, 'Redo').click();
        await expectPoints(page, state);
    }
    await expect(button(page, 'Redo')).toBeDisabled();

    await button(page, 'Undo').click();
    await page.mouse.click(
        (await spot(page, 'baseline', 3.5))[0],
        (await spot(page, 'baseline', 0))[1] + 20,
        { button: 'right' },
    );
    await expectPoints(page, []);
    await expect(button(page, 'Redo')).toBeDisabled();
});

test('keys move, delete, undo and redo, and give up a drag', async ({ page, compare }) => {
    await compare();
    await pull(page, 'baseline', 2, 2);
    await runRow(page, 'current').getByRole('slider').focus();
    for (let press = 0; press < 4; press++) await page.keyboard.press('ArrowRight');
    await expectPoints(page, [[2, 2.1]]);
    await page.keyboard.press('Delete');
    await expectPoints(page, []);
    await page.keyboard.press('Control+z');
    await expectPoints(page, [[2, 2.1]]);
    await page.keyboard.press('Control+Shift+z');
    await expectPoints(page, []);

    await page.mouse.move(...(await spot(page, 'baseline', 1)));
    await page.mouse.down();
    await expectPoints(page, [[1, 1]]);
    await page.keyboard.press('Escape');
    await page.mouse.up();
    await expectPoints(page, []);
});

test('Align automatically finds the phases, and can be undone', async ({ page, compare }) => {
    await compare();
    await pull(page, 'baseline', 1, 1);
    await button(page, 'Align automatically').click();
    await expect
        .poll(async () => (await points(page)).slice(0, 2))
        .toEqual([
            [2, 2],
            [5, 3.5],
        ]);
    await button(page, 'Undo').click();
    await expectPoints(page, [[1, 1]]);
});

test('the offline file remembers the points', async ({ page, compare }) => {
    await compare();
    await pull(page, 'baseline', 3, 5);
    await expectPoints(page, [[5, 3]]);
    await page.reload();
    await expectPoints(page, [[5, 3]]);
});

test('the next launch has the points and the graph height, and no file changed', async ({
    page,
    pair,
    scratch,
}) => {
    const home = mkdtempSync(join(scratch, 'home.'));
    const contents = () => [pair.baseline, pair.current].map((file) => readFileSync(file));
    const before = contents();
    const launch = async (args, act) => {
        const server = await serve(args, home);
        try {
            await page.goto(server.url);
            await expect(runRow(page, 'current')).toBeVisible();
            await act();
            await page.goto('about:blank');
        } finally {
            await server.stop();
        }
    };
    const saved = (act) => Promise.all([page.waitForResponse(/settings/), act()]);
    const graph = page.locator('.paired .graph').first();

    await launch(pair.args, async () => {
        await expect(graph).toHaveCSS('height', '34px');
        await saved(() => pull(page, 'baseline', 3, 5));
        await button(page, 'View').click();
        await saved(() => page.getByLabel('Graph height').fill('100'));
    });
    await launch([`--baseline=${pair.current}`, pair.baseline], async () => {
        await expectPoints(page, [[3, 5]]);
        await expect(graph).toHaveCSS('height', '62px');
        await button(page, 'View').click();
        await button(page, 'Default Layout').click();
        await expect(graph).toHaveCSS('height', '34px');
        await expectPoints(page, [[3, 5]]);
    });
    expect(contents().every((bytes, i) => bytes.equals(before[i]))).toBe(true);
});

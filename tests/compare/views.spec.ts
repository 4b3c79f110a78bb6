// What a baseline adds to the metrics, the sparklines and the tabs.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { alter, colourAt, drag, expect, rowsOf } from '../viewer/fixtures';
import { button, metric, source } from '../viewer/page';
import { alignmentOn, LONGER, pull, test } from './pair';

const graph = (page, name, side) => metric(page, name).getByRole('group', { name: side });
const figures = (page, name) => metric(page, name).locator('.paired-mean, .paired-difference');
const tab = (page, name) => page.getByRole('tab', { name, exact: true });

/** Joins 5 s of the baseline to 3.5 s of the current run. */
const alignWriting = (page) => pull(page, 'baseline', 3.5, 5);

test('the baseline is above the current run, in its own colour, with gaps and red lines', async ({
    page,
    compare,
}) => {
    await compare();
    const [above, below] = ['Baseline', 'Current'].map((side) =>
        graph(page, 'Resident memory', side).locator('canvas'),
    );
    await expect.poll(() => alignmentOn(below, LONGER)).toEqual({ gaps: [[4, 5.5]], marks: [] });
    expect((await above.boundingBox()).y).toBeLessThan((await below.boundingBox()).y);
    expect(await colourAt(above, 0.5, 0.5)).not.toBe(await colourAt(below, 0.5, 0.5));
    const colours = await figures(page, 'Resident memory').evaluateAll((all) =>
        all.map((each) => getComputedStyle(each).color),
    );
    expect(new Set(colours).size).toBe(3);

    await alignWriting(page);
    await expect.poll(() => alignmentOn(below, LONGER)).toEqual({ gaps: [[3.5, 5]], marks: [5] });
    await expect.poll(() => alignmentOn(above, LONGER)).toEqual({ gaps: [], marks: [5] });
});

test('both means and their difference follow the selection, and explain themselves', async ({
    page,
    compare,
}) => {
    await compare({ metrics: 'activity rss mpi_sent' });
    const memory = figures(page, 'Resident memory');
    await expect(memory).toHaveText(['227 MiB', '200 MiB', '−27.3 MiB']);
    const tips = [
        /Baseline: old\/run.map.*227 MiB over all ranks, in the 5.50 s/,
        /Current: new\/run.map.*200 MiB over all ranks, in the 4.00 s/,
        /Current less baseline: −27.3 MiB \(−12%\).*of 6 in the baseline, and of 12 now/,
    ];
    for (const [i, tip] of tips.entries()) {
        await memory.nth(i).hover();
        await expect(page.getByRole('tooltip')).toContainText(tip);
    }
    await figures(page, 'MPI bytes sent').nth(2).hover();
    await expect(page.getByRole('tooltip')).toContainText(
        'That makes 275 KiB and 200 KiB for each rank',
    );

    await alignWriting(page);
    const canvas = graph(page, 'Resident memory', 'Current');
    await drag(canvas, 2.5 / LONGER, 5.4 / LONGER);
    await expect(memory).toHaveText(['300 MiB', '300 MiB', '0 B']);
    await button(page, 'Clear selection').click();
    await drag(canvas, 3.8 / LONGER, 4.8 / LONGER);
    await expect(memory).toHaveText(['300 MiB', '–']);
    await memory.nth(1).hover();
    await expect(page.getByRole('tooltip')).toContainText('lies in a gap');
});

test('a metric that one run lacks has the reason in its place', async ({ page, compare }) => {
    await compare({ metrics: 'page_faults' });
    await expect(graph(page, 'Page faults', 'Baseline')).toHaveText(
        'Not measured, because this node has no such counter.',
    );
    await expect(graph(page, 'Page faults', 'Current').locator('canvas')).toBeVisible();
    await expect(figures(page, 'Page faults')).toHaveText(['–', /faults\/s/]);
});

test('a rank that the baseline lacks is not passed off as its own', async ({ page, compare }) => {
    await compare({ rank: 11 });
    await expect(figures(page, 'Resident memory').first()).toContainText('(all ranks)');
});

test('every sparkline has the gaps', async ({ page, compare }) => {
    await compare();
    await alignWriting(page);
    const expectGaps = (pane) =>
        expect
            .poll(() => alignmentOn(pane.locator('.sparkline').first(), LONGER))
            .toEqual({ gaps: [[3.5, 5]], marks: [5] });
    await expectGaps(source(page));
    for (const name of [/Stacks$/, /^OpenMP Regions$/i, /^Functions$/, /^Libraries$/]) {
        await page.getByRole('tab', { name }).first().click();
        await expectGaps(page.getByRole('tabpanel'));
    }
});

test('changes are ranked by seconds, judged, filtered and lead to the source', async ({
    page,
    compare,
}) => {
    await compare();
    await expect(tab(page, 'Changes')).toHaveAttribute('aria-selected', 'true');
    const functions = () => rowsOf(page, 'Changes in functions');
    await expect
        .poll(async () => (await functions())[0])
        .toMatchObject({
            Function: 'Solver<double>::solve(int)',
            Change: '−1.500 s',
            By: '−67%',
            Baseline: '2.250 s',
            Current: '0.750 s',
            Verdict: 'significant',
        });
    const named = async (name) => (await functions()).find((row) => row.Function.startsWith(name));
    expect(await named('assemble')).toMatchObject({ Change: '+0.120 s', Verdict: 'within noise' });
    expect(await named('MPI_Sendrecv')).toMatchObject({
        Change: '0.000 s',
        Verdict: 'within sampling error',
    });

    await page
        .getByRole('row', { name: /assemble/ })
        .filter({ hasText: 'within noise' })
        .click();
    await expect(source(page)).toContainText('main.c:12');
    await page.getByLabel('Only significant').check();
    await expect.poll(functions).toHaveLength(1);
    await page.getByLabel('Only significant').uncheck();
    await page.getByLabel('Search').fill('onerror');
    await expect
        .poll(functions)
        .toMatchObject([{ Function: expect.stringContaining('<img src=x') }]);
    await page.getByLabel('Search').fill('');

    await button(page, 'Lines').click();
    await expect
        .poll(async () => (await rowsOf(page, 'Changes in lines'))[0])
        .toMatchObject({ Line: 'solver.cpp:9', Change: '−1.500 s' });
    await page.getByRole('gridcell', { name: 'solver.cpp:9' }).click();
    await expect(source(page)).toContainText('solver.cpp:9');

    await button(page, 'MPI calls').click();
    await expect
        .poll(() => rowsOf(page, 'Changes in mpi'))
        .toMatchObject([
            { 'MPI call': 'MPI_Allreduce', Change: '−0.120 s', Calls: '20', Bytes: '320 B' },
            { 'MPI call': 'MPI_Sendrecv' },
        ]);
    await button(page, 'Activities').click();
    await expect
        .poll(async () => (await rowsOf(page, 'Changes in activities'))[0])
        .toMatchObject({ Activity: 'Compute', Change: '−1.380 s' });
});

test('the flame graph colours what changed, and zooms', async ({ page, compare }) => {
    await compare();
    await tab(page, 'Flame Difference').click();
    const canvas = page
        .getByRole('application', { name: 'Differential flame graph' })
        .locator('canvas');
    const { width, height } = await canvas.boundingBox();
    const callee = (across) => ({ position: { x: across * width, y: 21 } });
    const expectAt = async (across, text) => {
        await canvas.hover(callee(across - 0.002));
        await canvas.hover(callee(across));
        await expect(page.getByRole('tooltip')).toContainText(text);
    };
    const redLessBlue = async (across) => {
        const hex = await colourAt(canvas, across, 20 / height);
        return parseInt(hex.slice(1, 3), 16) - parseInt(hex.slice(5), 16);
    };

    // Of 9.5 s in both runs, solve has 3 s, and then assemble 2.32 s.
    await expectAt(0.25, /solve.*−1.500 s with callees \(−67%, significant\)/);
    expect(await redLessBlue(0.25)).toBeLessThan(-100);
    await expectAt(0.5, /assemble.*\+0.120 s/);
    expect(await redLessBlue(0.5)).toBeGreaterThan(100);
    await canvas.click(callee(0.25));
    await expect(source(page)).toContainText('solver.cpp:9');

    await canvas.dblclick(callee(0.5));
    await expectAt(0.1, 'assemble');
    await button(page, 'Show all').click();
    await expectAt(0.1, 'solve');
    await button(page, 'Current').click();
    await expectAt(0.1, 'assemble');
});

test('the set-up and the scaling say what differed', async ({ page, compare }) => {
    await compare();
    await tab(page, 'Set-up').click();
    const different = page.getByRole('rowgroup', { name: 'Different' });
    await expect(different.getByRole('row', { name: /^Ranks/ }).getByRole('cell')).toHaveText([
        '6',
        '12',
    ]);
    await expect(
        different.getByRole('row', { name: /^Program built with/ }).locator('mark'),
    ).toHaveText(['-O0', '-O2']);
    await expect(page.getByRole('rowgroup', { name: 'The same' })).toContainText('Architecture');

    await tab(page, 'Scaling').click();
    await expect(page.getByRole('tabpanel')).toContainText(
        'From 6 to 12 ranks, the speed-up is 1.38 of an ideal 2',
    );
    const rows = await rowsOf(page, 'Scaling');
    expect(rows[0]).toMatchObject({
        'Function that stopped scaling': 'assemble',
        Lost: '0.670 s',
        'Speed-up': '0.90',
    });
    expect(JSON.stringify(rows)).not.toContain('solve');
});

test('an incomplete profile is called so, and runs of one size have no scaling', async ({
    page,
    open,
    pair,
    scratch,
}) => {
    const broken = join(scratch, 'broken.map');
    copyFileSync(pair.current, broken);
    alter(broken, "UPDATE run SET value = 0 WHERE key = 'complete'");
    await open([`--baseline=${broken}`, pair.current], { tab: 'setup' });
    await button(page, 'A profile is incomplete').click();
    await expect(page.getByRole('tabpanel')).toContainText('The baseline is incomplete');
    await expect(tab(page, 'Scaling')).toHaveCount(0);

    await open(pair.current);
    await expect(tab(page, 'Changes')).toHaveCount(0);
    await expect(page.getByRole('region', { name: 'Alignment Points' })).toHaveCount(0);
});

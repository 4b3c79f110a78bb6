// An aarch64 profile against an x86-64 one, in the viewer.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { expect, ROOT, rowsOf, run, test } from '../viewer/fixtures';

test('an aarch64 profile compares with an x86-64 one', async ({ page, open, scratch }) => {
    test.setTimeout(900_000); // it may have to cross-build first
    const directory = mkdtempSync(join(scratch, 'arm.'));
    run(join(ROOT, 'tests/arm/profile-both'), [], directory);
    await open([`--baseline=${directory}/x86.map`, `${directory}/arm.map`]);

    const named = async (name) =>
        (await rowsOf(page, 'Changes in functions')).find((row) => row.Function.startsWith(name));
    await expect.poll(() => named('shuffle_bits')).toMatchObject({ By: 'new' });
    for (const name of ['polynomial', 'recurrence']) {
        const row = await named(name);
        expect(parseFloat(row.Baseline)).toBeGreaterThan(0.2);
        expect(parseFloat(row.Current)).toBeGreaterThan(0.2);
    }

    await page.getByRole('tab', { name: 'Set-up', exact: true }).click();
    const different = page.getByRole('rowgroup', { name: 'Different' });
    await expect(
        different.getByRole('row', { name: /^Architecture/ }).getByRole('cell'),
    ).toHaveText(['x86_64', 'aarch64']);
    await expect(different).toContainText('A64FX, 512-bit SVE');
});

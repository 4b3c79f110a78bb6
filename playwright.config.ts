import { execFileSync } from 'node:child_process';
import { defineConfig } from '@playwright/test';

const chromium =
    process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim();

export default defineConfig({
    testDir: 'tests',
    testMatch: '*/*.spec.ts',
    outputDir: 'test-results',
    workers: 1,
    timeout: 120_000,
    expect: { timeout: 20_000 },
    reporter: 'list',
    use: {
        actionTimeout: 40_000,
        viewport: { width: 1440, height: 900 },
        launchOptions: {
            executablePath: chromium,
            args: ['--disable-gpu', '--disable-quic', '--disable-background-networking'],
        },
    },
});

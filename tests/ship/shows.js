// node shows.js TEXT URL...: fails unless each page comes to show that text in a browser.
import { execFileSync } from 'node:child_process';
import { chromium } from '@playwright/test';

const [text, ...urls] = process.argv.slice(2);
const browser = await chromium.launch({
    executablePath:
        process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim(),
    args: ['--disable-gpu', '--disable-background-networking'],
});
try {
    for (const url of urls) {
        const page = await browser.newPage();
        page.setDefaultTimeout(120_000);
        await page.goto(url);
        await page.getByText(text).filter({ visible: true }).first().waitFor();
    }
} finally {
    await browser.close();
}

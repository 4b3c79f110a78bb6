import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default [
    { ignores: ['**/build/', '**/node_modules/', 'test-results/', 'demo-output/'] },
    js.configs.recommended,
    ...typescript.configs.recommended,
    { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
];

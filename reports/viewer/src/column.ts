// Long lists, as reports/viewer/payload.c packs them. Each call unpacks anew.
import { unzlibSync } from 'fflate';

export type Floats = `f32:${string}`;
export type Indexes = `i32:${string}`;
export type Bytes = `u8:${string}`;

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
const digitValues = new Uint8Array(128);
for (let i = 0; i < DIGITS.length; i++) digitValues[DIGITS.charCodeAt(i)] = i;

function unpack(column: string): ArrayBuffer {
    const [prefix, bytes] = /^\w+:(\d+):/.exec(column)!;
    const start = prefix.length;
    const packed = new Uint8Array(((column.length - start) * 3) >> 2);
    for (let i = start, bits = 0, held = 0, size = 0; i < column.length; i++) {
        bits = (bits << 6) | digitValues[column.charCodeAt(i)];
        held += 6;
        if (held >= 8) packed[size++] = bits >> (held -= 8);
    }
    const out = new Uint8Array(Number(bytes));
    if (out.length > 0) unzlibSync(packed, { out });
    return out.buffer;
}

export const floats = (column: Floats): Float32Array => new Float32Array(unpack(column));
export const indexes = (column: Indexes): Int32Array => new Int32Array(unpack(column));

// Controls and direction overrides could make a line look like what it is not.
const INVISIBLE = /[^\P{Cc}\t\n]|[\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;
const ESCAPE = '\x1b';
const TERMINAL_COLOUR = new RegExp(`${ESCAPE}\\[[0-9;]*[mK]`, 'g');

/** A source file or a program's output. Bytes that are not printable UTF-8 show as U+FFFD. */
export function text(column: Bytes): string {
    return new TextDecoder()
        .decode(unpack(column))
        .replace(/\r+\n?/g, (run) => (run.endsWith('\n') ? '\n' : run))
        .replace(TERMINAL_COLOUR, '')
        .replace(/[\r\f]/g, ' ')
        .replace(INVISIBLE, '\ufffd');
}

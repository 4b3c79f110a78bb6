// The latest of a running program's output, as text.

const KEPT_CHARACTERS = 200_000;

// eslint-disable-next-line no-control-regex
const TERMINAL_CODES = /\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]/g;

export class Transcript {
    /** The next byte to ask for. */
    end = 0;
    droppedBytes = 0;
    private raw = '';
    private decoder = new TextDecoder();

    add(offset: number, bytes: Uint8Array): void {
        if (offset !== this.end) {
            this.raw = '';
            this.droppedBytes = offset;
        }
        this.end = offset + bytes.length;
        this.raw += this.decoder.decode(bytes, { stream: true });
        const excess = Math.max(0, this.raw.length - KEPT_CHARACTERS);
        this.droppedBytes += new TextEncoder().encode(this.raw.slice(0, excess)).length;
        this.raw = this.raw.slice(excess);
    }

    /** Without colours, and with only the last state of a line that was written over. */
    get text(): string {
        return this.raw
            .replace(TERMINAL_CODES, '')
            .split('\n')
            .map((line) => line.split('\r').filter(Boolean).pop() ?? '')
            .join('\n');
    }
}

// Source text as coloured pieces. No markup is made or parsed on the way.
import cpp from 'highlight.js/lib/languages/cpp';
import c from 'highlight.js/lib/languages/c';
import fortran from 'highlight.js/lib/languages/fortran';
import { createLowlight } from 'lowlight';

export interface Piece {
    text: string;
    /** "keyword", "comment" and so on; "" for plain text. */
    kind: string;
}

/** In letters. The grammars can take a time that grows as the square of a block's length. */
const COLOURED_LINE_MAX = 500;
const BLOCK_USUAL = 4000;
const BLOCK_MAX = 8000;
const SHOWN_LINE_MAX = 20_000;

const LANGUAGES: [RegExp, string][] = [
    [/\.c$/, 'c'],
    [/\.(f|for|ftn|fpp|f77|f90|f95|f03|f08|f18|cuf)$/i, 'fortran'],
    [/\.(c|cc|cp|cpp|cxx|c\+\+|h|hh|hpp|hxx|inl|ipp|tcc|tpp|cu|cuh|hip|cl)$/i, 'cpp'],
];
const CUDA_WORDS =
    /\b(__(?:global|device|host|shared|constant|managed|restrict)__|(?:thread|block)Idx|(?:block|grid)Dim)\b/;

const lowlight = createLowlight({ c, cpp, fortran });
type Markup = ReturnType<typeof lowlight.highlight>['children'];

function colourBlock(language: string, lines: string[]): Piece[][] {
    const result: Piece[][] = [[]];
    const add = (text: string, kind: string): void => {
        const parts = kind === 'comment' || kind === 'string' ? [text] : text.split(CUDA_WORDS);
        result
            .at(-1)!
            .push(...parts.map((part, i) => ({ text: part, kind: i % 2 ? 'keyword' : kind })));
    };
    const visit = (nodes: Markup, kind: string): void => {
        for (const node of nodes) {
            if (node.type === 'element') {
                const [name] = node.properties.className as string[];
                visit(node.children, name.replace('hljs-', ''));
            } else if (node.type === 'text') {
                node.value.split('\n').forEach((text, i) => {
                    if (i > 0) result.push([]);
                    add(text, kind);
                });
            }
        }
    };
    visit(lowlight.highlight(language, lines.join('\n')).children, '');
    return result;
}

const isPlain = (line: string): boolean => line.length > COLOURED_LINE_MAX;

/** Comments, strings and characters of C. The group is "" for a comment that stays open. */
const QUOTED = /\/\*.*?(\*\/|$)|\/\/.*|"(?:\\.|[^"\\])*"?|'\\?.'/gs;

/** The first line of each block, and whether it lies within a comment. */
function findBlocks(lines: string[], hasComments: boolean): [start: number, inComment: boolean][] {
    const blocks: [number, boolean][] = [[0, false]];
    let size = 0;
    let inComment = false;
    lines.forEach((line, i) => {
        if (hasComments && line.includes(inComment ? '*/' : '/*')) {
            const text = (inComment ? '/* ' : '') + line.slice(0, SHOWN_LINE_MAX);
            inComment = [...text.matchAll(QUOTED)].at(-1)?.[1] === '';
        }
        size += line.length + 1;
        if (size < (line.endsWith('\\') ? BLOCK_MAX : BLOCK_USUAL) && !isPlain(line)) return;
        blocks.push([i + 1, inComment]);
        size = 0;
    });
    return blocks;
}

/** Colours a block of lines when one of them is first asked for. */
export function highlighter(path: string, lines: string[]): (index: number) => Piece[] {
    const language = LANGUAGES.find(([names]) => names.test(path))?.[1];
    const isFixedForm = /\.(f|for|ftn|fpp|f77)$/i.test(path);
    const isRemark = (line: string): boolean => isFixedForm && /^[cC*]/.test(line);

    const blocks = language ? findBlocks(lines, language !== 'fortran') : [];
    const coloured: Piece[][] = [];
    return (index) => {
        const text = lines[index];
        if (isRemark(text)) return [{ text, kind: 'comment' }];
        if (!language || isPlain(text))
            return [{ text: text.slice(0, SHOWN_LINE_MAX), kind: '' }];
        if (!coloured[index]) {
            const next = blocks.findIndex(([start]) => start > index);
            const [start, inComment] = blocks.at(next < 0 ? -1 : next - 1)!;
            const block = lines
                .slice(start, blocks[next]?.[0])
                .map((line) => (isPlain(line) || isRemark(line) ? '' : line));
            colourBlock(language, [inComment ? '/*' : '', ...block])
                .slice(1)
                .forEach((pieces, i) => (coloured[start + i] = pieces));
        }
        return coloured[index] ?? [];
    };
}

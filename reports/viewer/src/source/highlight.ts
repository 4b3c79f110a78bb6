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

/** Beyond these, colouring would hold up the page. */
const LINE_LENGTH_MAX = 2000;
const BLOCK_LINES = 400;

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

/** Colours a block of lines when one of them is first asked for. */
export function highlighter(path: string, lines: string[]): (index: number) => Piece[] {
    const language = LANGUAGES.find(([names]) => names.test(path))?.[1];
    const isFixedForm = /\.(f|for|ftn|fpp|f77)$/i.test(path);
    const isPlain = (line: string): boolean => line.length > LINE_LENGTH_MAX;
    const isRemark = (line: string): boolean => isFixedForm && /^[cC*]/.test(line);

    // A block never starts within a comment, or after a line that is continued.
    const starts = [0];
    for (let i = 0, inComment = false; i < lines.length; i++) {
        if (i - starts.at(-1)! >= BLOCK_LINES && !inComment && !lines[i - 1].endsWith('\\'))
            starts.push(i);
        const [opens, closes] = [lines[i].lastIndexOf('/*'), lines[i].lastIndexOf('*/')];
        if (language !== 'fortran' && opens !== closes) inComment = opens > closes;
    }

    const coloured: Piece[][] = [];
    return (index) => {
        const text = lines[index];
        if (isRemark(text)) return [{ text, kind: 'comment' }];
        if (!language || isPlain(text))
            return [{ text: text.slice(0, 10 * LINE_LENGTH_MAX), kind: '' }];
        if (!coloured[index]) {
            const next = starts.findIndex((start) => start > index);
            const start = starts.at(next < 0 ? -1 : next - 1)!;
            const block = lines
                .slice(start, starts[next])
                .map((line) => (isPlain(line) || isRemark(line) ? '' : line));
            colourBlock(language, block).forEach((pieces, i) => (coloured[start + i] = pieces));
        }
        return coloured[index] ?? [];
    };
}

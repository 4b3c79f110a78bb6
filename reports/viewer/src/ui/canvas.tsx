import type { JSX, RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAppearance } from '../theme';

export interface Size {
    width: number;
    height: number;
}

/** An element's size in CSS pixels, known before the first paint. */
export function useSize(element: RefObject<HTMLElement>): Size {
    const [size, setSize] = useState<Size>({ width: 0, height: 0 });
    useLayoutEffect(() => {
        const target = element.current!;
        const measure = (): void => {
            const { clientWidth: width, clientHeight: height } = target;
            setSize((old) =>
                old.width === width && old.height === height ? old : { width, height },
            );
        };
        measure();
        const observer = new ResizeObserver(measure);
        observer.observe(target);
        return () => observer.disconnect();
    }, []);
    return size;
}

/** Draws in CSS pixels, on a cleared canvas. */
export type Draw = (context: CanvasRenderingContext2D, size: Size) => void;

type Props = Omit<JSX.HTMLAttributes<HTMLCanvasElement>, 'ref'> & {
    draw: Draw;
    /** It is drawn again when one of these, its size or the colours change. */
    inputs: unknown[];
};

export function FixedCanvas({ size, draw, inputs, ...rest }: Props & { size: Size }): JSX.Element {
    const canvas = useRef<HTMLCanvasElement>(null);
    const { width, height } = size;
    const scale = devicePixelRatio;
    useLayoutEffect(() => {
        const element = canvas.current!;
        const pixels = { width: Math.round(width * scale), height: Math.round(height * scale) };
        if (element.width !== pixels.width || element.height !== pixels.height)
            Object.assign(element, pixels);
        if (!pixels.width || !pixels.height) return;
        const context = element.getContext('2d')!;
        context.clearRect(0, 0, pixels.width, pixels.height);
        context.save();
        context.scale(pixels.width / width, pixels.height / height);
        draw(context, size);
        context.restore();
    }, [width, height, scale, useAppearance(), ...inputs]);
    return <canvas ref={canvas} style={{ width, height }} {...rest} />;
}

/** As large as the element around it. */
export function Canvas(props: Props): JSX.Element {
    const frame = useRef<HTMLDivElement>(null);
    return (
        <div class="canvas-frame" ref={frame}>
            <FixedCanvas size={useSize(frame)} {...props} />
        </div>
    );
}

/** Where the pointer is within the element that handles the event, in pixels and as a fraction. */
export function pointerIn(event: MouseEvent): {
    x: number;
    y: number;
    across: number;
    down: number;
} {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    const x = event.clientX - box.left;
    const y = event.clientY - box.top;
    return { x, y, across: x / box.width, down: y / box.height };
}

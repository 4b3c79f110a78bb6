// The page's one tooltip, for what a canvas or a picture shows under the pointer.
import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

interface Tip {
    x: number;
    y: number;
    content: ComponentChildren;
}

const DISTANCE = 14;
let show: ((tip: Tip | undefined) => void) | undefined;

function showTooltip(event: MouseEvent, content: ComponentChildren): void {
    show?.(content ? { x: event.clientX, y: event.clientY, content } : undefined);
}

export const hideTooltip = (): void => show?.(undefined);

/** Attributes that give an element a tooltip. */
export function tooltip(content: (event: MouseEvent) => ComponentChildren): {
    onMouseMove(event: MouseEvent): void;
    onMouseLeave(): void;
} {
    return {
        onMouseMove: (event) => showTooltip(event, content(event)),
        onMouseLeave: hideTooltip,
    };
}

export function TooltipLayer(): JSX.Element | null {
    const [tip, setTip] = useState<Tip>();
    const box = useRef<HTMLDivElement>(null);
    show = setTip;
    useLayoutEffect(() => {
        if (!tip) return;
        const { offsetWidth, offsetHeight, style } = box.current!;
        const place = (at: number, length: number, room: number): string =>
            `${at + DISTANCE + length < room ? at + DISTANCE : Math.max(at - DISTANCE - length, 0)}px`;
        style.left = place(tip.x, offsetWidth, innerWidth);
        style.top = place(tip.y, offsetHeight, innerHeight);
    }, [tip]);
    return tip ? (
        <div class="tooltip" role="tooltip" ref={box}>
            {tip.content}
        </div>
    ) : null;
}

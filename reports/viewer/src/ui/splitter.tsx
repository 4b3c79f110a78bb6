import type { JSX } from 'preact';
import { clamp } from '../axis';

interface Props {
    label: string;
    /** Of the parent's width or height, the fraction before the splitter. */
    value: number;
    isVertical: boolean;
    onChange(value: number, passing: boolean): void;
}

const KEY_STEPS: Record<string, number> = {
    ArrowUp: -1,
    ArrowLeft: -1,
    ArrowDown: 1,
    ArrowRight: 1,
};

export function Splitter({ label, value, isVertical, onChange }: Props): JSX.Element {
    const change = (next: number, passing: boolean): void =>
        onChange(clamp(next, 0.1, 0.9), passing);
    const follow = (event: JSX.TargetedPointerEvent<HTMLElement>, passing: boolean): void => {
        if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
        const { left, top, width, height } =
            event.currentTarget.parentElement!.getBoundingClientRect();
        change(
            isVertical ? (event.clientX - left) / width : (event.clientY - top) / height,
            passing,
        );
    };
    return (
        <div
            class="splitter"
            role="separator"
            tabIndex={0}
            aria-label={label}
            aria-orientation={isVertical ? 'vertical' : 'horizontal'}
            aria-valuenow={Math.round(100 * value)}
            onPointerDown={(event) => {
                event.preventDefault();
                event.currentTarget.setPointerCapture(event.pointerId);
            }}
            onPointerMove={(event) => follow(event, true)}
            onPointerUp={(event) => follow(event, false)}
            onKeyDown={({ key }) =>
                key in KEY_STEPS && change(value + 0.05 * KEY_STEPS[key], false)
            }
        />
    );
}

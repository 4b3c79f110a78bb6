// Display time, which every drawing and selection uses, and how it maps to a profile's own time.

export interface Range {
    from: number;
    to: number;
}

/** `length` seconds of a profile, from its `profileStart`, drawn from display time `start`. */
export interface Segment {
    start: number;
    profileStart: number;
    length: number;
}

export const clamp = (value: number, least: number, most: number): number =>
    Math.min(Math.max(value, least), most);

export class TimeAxis {
    /**
     * The segments are in order, and together cover the profile once. Display time up to
     * `duration` that none covers is a gap. `marks` are the display times of alignment points.
     */
    constructor(
        readonly segments: Segment[],
        readonly duration: number,
        readonly marks: number[] = [],
    ) {}

    static identity(seconds: number): TimeAxis {
        return new TimeAxis([{ start: 0, profileStart: 0, length: seconds }], seconds);
    }

    get whole(): Range {
        return { from: 0, to: this.duration };
    }

    /** The profile's time stands still during a gap. */
    toProfile(time: number): number {
        let result = 0;
        for (const { start, profileStart, length } of this.segments)
            if (time >= start) result = profileStart + Math.min(time - start, length);
        return result;
    }

    /** The part of the profile that a range of display time shows; empty within a gap. */
    span({ from, to }: Range): Range {
        return { from: this.toProfile(from), to: this.toProfile(to) };
    }

    gaps(): Range[] {
        const ends = [0, ...this.segments.map(({ start, length }) => start + length)];
        const starts = [...this.segments.map(({ start }) => start), this.duration];
        return ends
            .map((from, i) => ({ from, to: starts[i] }))
            .filter(({ from, to }) => to - from > this.duration * 1e-9);
    }
}

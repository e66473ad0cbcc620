#nullable enable
using System;

namespace Rigtool.Internal
{
    readonly struct Segment
    {
        public readonly Vec Start, Span;

        public Segment(Vec start, Vec end) => (Start, Span) = (start, end - start);

        /// <summary>From 0 at its start to 1 at its end, where it comes nearest to a point.</summary>
        public double ShareAlong(Vec point) =>
            Math.Clamp(Vec.Dot(point - Start, Span) / Math.Max(Span.Squared, 1e-30), 0, 1);

        public Vec NearestTo(Vec point) => Start + Span * ShareAlong(point);

        public double DistanceTo(Vec point) => (NearestTo(point) - point).Length;

        public void NearestPoints(in Segment other, out Vec own, out Vec theirs)
        {
            // Start where the endless lines come nearest, then clamp to each segment in turn.
            Vec normal = Vec.Cross(Span, other.Span);
            double squared = normal.Squared;
            double share = squared > 1e-18 ? Vec.Dot(Vec.Cross(other.Start - Start, other.Span), normal) / squared : 0;
            theirs = other.NearestTo(Start + Span * Math.Clamp(share, 0, 1));
            own = NearestTo(theirs);
        }
    }
}

#nullable enable
using System;
using System.Numerics;

namespace Rigtool
{
    /// <summary>A hurtbox or hitbox in world metres; a sphere if A is B.</summary>
    public struct Capsule
    {
        public Vector3 A, B;
        public float Radius;

        public readonly bool Touches(Capsule other)
        {
            new Segment(A, B).NearestPoints(new Segment(other.A, other.B), out Vec own, out Vec theirs);
            return (own - theirs).Length <= (double)Radius + other.Radius;
        }

        /// <summary>The point of its axis that is nearest to another.</summary>
        public readonly Vector3 NearestTo(Vector3 point) => new Segment(A, B).NearestTo(point).Rounded();
    }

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

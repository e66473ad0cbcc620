using System;
using System.Numerics;

namespace Rigtool
{
    /// <summary>A hurtbox or hitbox in world metres; a sphere if A is B.</summary>
    public struct Capsule
    {
        public Vector3 A, B;
        public float Radius;

        public bool Touches(Capsule other)
        {
            // Start where the endless lines come nearest, then clamp to each segment in turn.
            Vector3 span = other.B - other.A, normal = Vector3.Cross(B - A, span);
            float squared = normal.LengthSquared();
            float share = squared > 1e-18f ? Vector3.Dot(Vector3.Cross(other.A - A, span), normal) / squared : 0;
            Vector3 theirs = other.NearestTo(Vector3.Lerp(A, B, Clamp01(share)));
            return Vector3.Distance(NearestTo(theirs), theirs) <= Radius + other.Radius;
        }

        /// <summary>The point of its axis that is nearest to another.</summary>
        public Vector3 NearestTo(Vector3 point)
        {
            float share = Vector3.Dot(point - A, B - A) / Math.Max((B - A).LengthSquared(), 1e-30f);
            return Vector3.Lerp(A, B, Clamp01(share));
        }

        internal static float Clamp01(float value) => Math.Min(Math.Max(value, 0), 1);
    }
}

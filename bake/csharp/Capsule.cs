#nullable enable
using System.Numerics;

namespace Rigtool
{
    using Internal;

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
}

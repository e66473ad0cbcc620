#nullable enable
using System.Collections.Generic;
using System.Numerics;

namespace Rigtool
{
    using Internal;

    /// <summary>A hitbox's first touch of a fighter.</summary>
    public readonly struct Hit
    {
        public readonly ArenaId Attacker, Target;
        /// <summary>The move's entry in the JSON, with its own Data and Tags.</summary>
        public readonly State State;
        public readonly Shape Hitbox, Hurtbox;
        /// <summary>In the world, inside both shapes.</summary>
        public readonly Vector3 Point;
        /// <summary>In which the hitbox was going there; if it was still, from attacker to target.</summary>
        public readonly Vector3 Direction;

        internal Hit(
            ArenaId attacker, ArenaId target, State state, Shape hitbox, Shape hurtbox, Vec point, Vec direction)
        {
            (Attacker, Target, State, Hitbox, Hurtbox) = (attacker, target, state, hitbox, hurtbox);
            (Point, Direction) = (point.Rounded(), direction.Rounded());
        }

        public string Move => State.Name;
        public DataValue Data => Hitbox.Data;
        public IReadOnlyList<string> Tags => Hitbox.Tags;
    }

    /// <summary>The first hurtbox on a ray.</summary>
    public readonly struct RayHit
    {
        public readonly ArenaId Target;
        public readonly Shape Hurtbox;
        /// <summary>How far the ray, or the sphere's centre, went.</summary>
        public readonly double Metres;
        public readonly Vector3 Point, Normal;

        internal RayHit(ArenaId target, Shape hurtbox, double metres, Vec point, Vec normal) =>
            (Target, Hurtbox, Metres, Point, Normal) = (target, hurtbox, metres, point.Rounded(), normal.Rounded());
    }
}

#nullable enable
using System;
using System.IO;
using System.Numerics;

namespace Rigtool
{
    using Internal;

    /// <summary>What was taken out of a track, in game metres and radians, for each key of its clip.</summary>
    public sealed class RootMotion
    {
        public readonly float MeanSpeed;
        public readonly float[][] Offsets;
        public readonly float[] Yaws;
        // Floats would do for one tick, but a long run adds up their rounding.
        readonly Vec[] offsets;
        readonly double[] yaws;

        internal RootMotion(DataValue json)
        {
            MeanSpeed = (float)json["mean_speed"];
            (offsets, yaws) = (json.List("offsets", each => each.ToVec()), json.List("yaws", each => (double)each));
            if (yaws.Length == 0 || yaws.Length != offsets.Length)
                throw new InvalidDataException("a track's root motion lacks keys");
            Offsets = Array.ConvertAll(offsets, each => new[] { (float)each.X, (float)each.Y, (float)each.Z });
            Yaws = Array.ConvertAll(yaws, each => (float)each);
        }

        /// <summary>From within the first lap, through any seams. All three are subticks.</summary>
        internal RootDelta AroundLoop(long period, long start, long end)
        {
            RootDelta delta = Between(start, Math.Min(end, period));
            for (end -= period; end > 0; end -= period)
                delta = delta.Then(Between(0, Math.Min(end, period)));
            return delta;
        }

        internal RootDelta Between(long start, long end)
        {
            var (from, fromRad) = OnPath(start);
            var (to, toRad) = OnPath(end);
            return new RootDelta(new Angle(-fromRad).AboutY(to - from), toRad - fromRad);
        }

        (Vec, double) OnPath(long time)
        {
            int last = yaws.Length - 1;
            time = Math.Clamp(time, 0, (long)last * Units.Subticks);
            int key = (int)(time / Units.Subticks), next = Math.Min(key + 1, last);
            double share = time % Units.Subticks / (double)Units.Subticks;
            return (Vec.Lerp(offsets[key], offsets[next], share), yaws[key] + (yaws[next] - yaws[key]) * share);
        }
    }

    /// <summary>Move by Travel, in the character's own space as it stood, and then turn.</summary>
    public readonly struct RootDelta
    {
        readonly Vec travel;
        readonly double turnRad;

        internal RootDelta(Vec travel, double turnRad) => (this.travel, this.turnRad) = (travel, turnRad);

        /// <summary>Game metres.</summary>
        public Vector3 Travel => travel.Rounded();
        public float TurnRad => (float)turnRad;

        public void Deconstruct(out Vector3 travel, out float turnRad) => (travel, turnRad) = (Travel, TurnRad);

        /// <summary>The feet and yaw of a body after it.</summary>
        public (Vector3 Feet, float YawRad) Applied(Vector3 feet, double yawRad)
        {
            RootDelta place = new RootDelta(feet, yawRad).Then(this);
            return (place.Travel, place.TurnRad);
        }

        internal RootDelta Then(RootDelta later) =>
            new RootDelta(travel + new Angle(turnRad).AboutY(later.travel), turnRad + later.turnRad);

        internal RootDelta Plus(RootDelta other, double weight) =>
            new RootDelta(travel + other.travel * weight, turnRad + other.turnRad * weight);
    }
}

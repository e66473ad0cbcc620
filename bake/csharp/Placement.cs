#nullable enable
using System;
using System.Numerics;

namespace Rigtool.Internal
{
    /// <summary>A character as one arena knows it, with that arena's own room for posing it.</summary>
    sealed class Cast
    {
        public readonly BakedCharacter Hero;
        public readonly Poser Poser;
        /// <summary>The start of its hash, which names it in a snapshot.</summary>
        public readonly long Key;

        public Cast(BakedCharacter hero) =>
            (Hero, Poser, Key) = (hero, new Poser(hero.Rig), Convert.ToInt64(hero.Hash.Substring(0, 16), 16));
    }

    /// <summary>
    /// One fighter on one tick. Poses are worked out only when asked for. It is used again for later ticks.
    /// </summary>
    sealed class Placement
    {
        /// <summary>A larger turn in one tick is a change of facing, and sweeps nothing.</summary>
        const double MostTurnRad = 0.75 * Math.PI;

        public ArenaId Id;
        public ArenaId? Team;
        public Vec Feet;
        public double YawRad;
        public bool IsTeleported;
        public Playhead Playhead;
        Cast? cast;
        Vector3[] points = Array.Empty<Vector3>();
        Bounds body;
        bool isPosed, hasBody;

        public Cast Cast => cast ?? throw new InvalidOperationException("This placement holds no fighter.");
        public BakedCharacter Hero => Cast.Hero;

        /// <summary>No shape got further than this from where the feet are now, since the tick before.</summary>
        public double SpanM { get; private set; }

        /// <summary>While its tick is judged: the tick before, if it came from there in the ordinary way.</summary>
        public Placement? Earlier { get; private set; }

        /// <summary>Around all its hurtboxes, now and on the tick before, from where its feet are now.</summary>
        public ref readonly Bounds Body
        {
            get
            {
                if (!hasBody) (body, hasBody) = (AroundHurtboxes(), true);
                return ref body;
            }
        }

        /// <summary>
        /// From its feet, along the world's axes. So they are as exact far from the origin as near it.
        /// </summary>
        public Vector3[] Points
        {
            get
            {
                if (!isPosed) Cast.Poser.Pose(ref Playhead, YawRad, points);
                isPosed = true;
                return points;
            }
        }

        public void Set(Cast cast, in Playhead playhead, Vec feet, double yawRad, ArenaId? team)
        {
            this.cast = cast;
            Playhead = playhead;
            (Feet, YawRad, Team, isPosed) = (feet, yawRad, team, false);
            Reserve(cast.Hero.Rig.Points.Length);
        }

        public void Reserve(int pointCount)
        {
            if (points.Length < pointCount) Array.Resize(ref points, pointCount);
        }

        public bool IsOnTeam(ArenaId? team) => team != null && team == Team;

        /// <summary>Before its tick is judged.</summary>
        public void ComeFrom(Placement? before, double teleportM)
        {
            Earlier = before != null && Follows(before, teleportM) ? before : null;
            SpanM = Hero.ExtentM + (Earlier == null ? 0 : (Feet - Earlier.Feet).Length);
            hasBody = false;
        }

        /// <summary>Whether it came from there by one ordinary tick, with no teleport, seek or restore.</summary>
        bool Follows(Placement earlier, double teleportM)
        {
            bool isNear = (Feet - earlier.Feet).Length <= teleportM && Math.Abs(TurnRad(earlier)) <= MostTurnRad;
            if (IsTeleported || cast != earlier.cast || !isNear) return false;
            int step = Playhead.Dials.Step;
            for (int layer = 0; layer < Playhead.Rules.LayerCount; layer++)
            {
                ref LayerStack now = ref Playhead.Stacks[layer], then = ref earlier.Playhead.Stacks[layer];
                if (now.State == 0) continue;
                bool goesOn = then.State != 0 && now.Serial == then.Serial;
                bool isNext = now.State == then.State && now.Time == then.Time + step;
                bool wasFadedIn = now.OutgoingCount > 0 && now.Time <= step;
                if (!(goesOn ? isNext : wasFadedIn)) return false;
            }
            return true;
        }

        /// <summary>Its points at a share of the way from the tick before, from where its feet are now.</summary>
        public void PointsAt(double share, Span<Vector3> into)
        {
            if (Earlier == null || share >= 1)
            {
                Points.AsSpan(0, into.Length).CopyTo(into);
                return;
            }
            int Between(int from, int to) => (int)Math.Floor(from + (to - from) * share + 0.5);
            Dials now = Playhead.Dials, then = Earlier.Playhead.Dials;
            var blend = new Steps(Between(then.Blend.X, now.Blend.X), Between(then.Blend.Y, now.Blend.Y));
            Cast.Poser.Recipe.Set(ref Playhead, (int)Math.Floor(now.Step * (1 - share) + 0.5), blend);
            double aimPitchRad = Between(then.Aim, now.Aim) / Units.AimStepsPerRad;
            Cast.Poser.PoseRecipe(aimPitchRad, Earlier.YawRad + TurnRad(Earlier) * share, into);
            Vector3 behind = ((Earlier.Feet - Feet) * (1 - share)).Rounded();
            foreach (ref Vector3 point in into) point += behind;
        }

        Bounds AroundHurtboxes()
        {
            Placement earlier = Earlier ?? this;
            Vector3[] starts = earlier.Points, ends = Points;
            Vector3 behind = (earlier.Feet - Feet).Rounded();
            Bounds around = default;
            foreach (Shape each in Hero.Hurtboxes)
                around = around.With(new Bounds(each.Placed(starts, behind))).With(new Bounds(each.Placed(ends)));
            return around;
        }

        double TurnRad(Placement earlier) => Angle.Wrapped(YawRad - earlier.YawRad);
    }
}

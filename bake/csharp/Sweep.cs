#nullable enable
using System;
using System.Numerics;

namespace Rigtool.Internal
{
    /// <summary>
    /// Follows a swing along its arc, to where it first touches a target. Places are from the attacker's feet.
    /// </summary>
    sealed class Sweep
    {
        /// <summary>
        /// In each tick of the clip. The samples lie on the polynomial through the poses and the one before.
        /// </summary>
        const int Samples = 16, Poses = 4;
        const double StillM = 1e-4, SameDepthM = 1e-5;

        /// <summary>For each sample, each pose's weight.</summary>
        readonly float[] curve = LagrangeWeights();
        Swing swing;
        int pieces, lastSample;
        bool isTraced;
        Bounds whole;
        Vector3[] poses = Array.Empty<Vector3>();
        /// <summary>The hitboxes at the first sample, then at the next.</summary>
        Capsule[] arc = Array.Empty<Capsule>();
        /// <summary>The target's hurtboxes that come near the arc.</summary>
        (Shape Shape, Capsule Start, Capsule End, Bounds Bounds)[] near =
            Array.Empty<(Shape, Capsule, Capsule, Bounds)>();

        struct Touch
        {
            public Shape Hurtbox;
            public int Hitbox;
            public double DepthM;
            public Vec OnHitbox, OnHurtbox;
        }

        /// <summary>Makes room for a character's swings, at up to the highest speed that a playhead takes.</summary>
        public void Reserve(BakedCharacter hero)
        {
            Grow(ref poses, (Poses + 1) * hero.Rig.Points.Length);
            Grow(ref near, hero.Hurtboxes.Length);
            foreach (State state in hero.States)
                Grow(ref arc, (Units.MostSpeed * Samples + 1) * state.Hits.Length);
        }

        public void Begin(in Swing next, Placement attacker)
        {
            (swing, isTraced) = (next, false);
            double subticks = attacker.Playhead.Dials.Step * (swing.Last - swing.First);
            pieces = Math.Max(1, (int)Math.Ceiling(subticks / Units.Subticks - 1e-6));
            lastSample = swing.Last > swing.First ? pieces * Samples : 0;
        }

        /// <summary>Rules out most of a crowd. It poses only those whose feet are near enough.</summary>
        public bool MayTouch(Placement attacker, Placement target)
        {
            if (!isTraced) Trace(attacker);
            Vector3 feet = (target.Feet - attacker.Feet).Rounded();
            return whole.IsWithin(target.SpanM, feet) && whole.Meets(target.Body.Moved(feet));
        }

        /// <summary>After MayTouch: the first touch. Of several, the highest priority, then the deepest.</summary>
        public Hit? Contact(Placement attacker, Placement target)
        {
            int nearCount = FindNear(attacker, target);
            for (int sample = 0; nearCount > 0 && sample <= lastSample; sample++)
                if (Foremost(sample, nearCount) is Touch touch) return Describe(touch, sample, attacker, target);
            return null;
        }

        void Trace(Placement attacker)
        {
            int pointCount = attacker.Hero.Rig.Points.Length;
            Span<Vector3> PoseAt(int index) => poses.AsSpan(index * pointCount, pointCount);
            Shape[] hitboxes = swing.Hitboxes;
            Grow(ref arc, (lastSample + 1) * hitboxes.Length);
            attacker.PointsAt(Share(0, lastSample), PoseAt(0));
            int count = 0;
            foreach (Shape hitbox in hitboxes)
                arc[count++] = hitbox.Placed(poses);
            for (int piece = 0; piece < lastSample / Samples; piece++)
            {
                for (int pose = 1; pose <= Poses; pose++)
                    attacker.PointsAt(Share(piece * Poses + pose, pieces * Poses), PoseAt(pose));
                for (int sample = 1; sample <= Samples; sample++)
                    foreach (Shape hitbox in hitboxes)
                    {
                        Vector3 a = OnCurve(sample, hitbox.A, pointCount);
                        Vector3 b = hitbox.B == hitbox.A ? a : OnCurve(sample, hitbox.B, pointCount);
                        arc[count++] = new Capsule { A = a, B = b, Radius = hitbox.Radius };
                    }
                PoseAt(Poses).CopyTo(PoseAt(0));
            }
            whole = new Bounds(arc[0]);
            for (int index = 1; index < count; index++) whole = whole.With(new Bounds(arc[index]));
            isTraced = true;
        }

        Vector3 OnCurve(int sample, int point, int pointCount)
        {
            Vector3 sum = Vector3.Zero;
            for (int pose = 0; pose <= Poses; pose++)
                sum += poses[pose * pointCount + point] * curve[sample * (Poses + 1) + pose];
            return sum;
        }

        int FindNear(Placement attacker, Placement target)
        {
            if (target.Playhead.Invulnerable) return 0;
            Placement earlier = target.Earlier ?? target;
            Vector3 startFeet = (earlier.Feet - attacker.Feet).Rounded();
            Vector3 endFeet = (target.Feet - attacker.Feet).Rounded();
            Vector3[] starts = earlier.Points, ends = target.Points;
            int count = 0;
            foreach (Shape shape in target.Hero.Hurtboxes)
            {
                Capsule start = shape.Placed(starts, startFeet), end = shape.Placed(ends, endFeet);
                Bounds bounds = new Bounds(start).With(new Bounds(end));
                if (bounds.Meets(whole) && target.Playhead.IsOn(shape)) near[count++] = (shape, start, end, bounds);
            }
            return count;
        }

        /// <summary>Rounding doesn't decide: near ties go to the first listed.</summary>
        Touch? Foremost(int sample, int nearCount)
        {
            double share = Share(sample, lastSample);
            Touch? best = null;
            for (int index = 0; index < swing.Hitboxes.Length; index++)
            {
                Capsule hitbox = arc[sample * swing.Hitboxes.Length + index];
                var bounds = new Bounds(hitbox);
                foreach (ref var hurt in near.AsSpan(0, nearCount))
                {
                    if (!bounds.Meets(hurt.Bounds)) continue;
                    // Hurtboxes move little, so straight lines serve for them.
                    Vec a = Vec.Lerp(hurt.Start.A, hurt.End.A, share), b = Vec.Lerp(hurt.Start.B, hurt.End.B, share);
                    var axis = new Segment(a, b);
                    new Segment(hitbox.A, hitbox.B).NearestPoints(axis, out Vec onHitbox, out Vec onHurtbox);
                    double depthM = (double)hitbox.Radius + hurt.Shape.Radius - (onHitbox - onHurtbox).Length;
                    if (depthM >= 0 && (best == null || Outranks(hurt.Shape, depthM, best.Value)))
                        best = new Touch
                        {
                            Hitbox = index, OnHitbox = onHitbox,
                            Hurtbox = hurt.Shape, OnHurtbox = onHurtbox, DepthM = depthM,
                        };
                }
            }
            return best;
        }

        static bool Outranks(Shape hurtbox, double depthM, in Touch other) => hurtbox.Priority == other.Hurtbox.Priority
            ? depthM > other.DepthM + SameDepthM
            : hurtbox.Priority > other.Hurtbox.Priority;

        Hit Describe(in Touch touch, int sample, Placement attacker, Placement target)
        {
            Shape hitbox = swing.Hitboxes[touch.Hitbox], hurtbox = touch.Hurtbox;
            double radii = (double)hurtbox.Radius + hitbox.Radius;
            Vec point = Vec.Lerp(touch.OnHurtbox, touch.OnHitbox, hurtbox.Radius / radii);
            Capsule placed = arc[sample * swing.Hitboxes.Length + touch.Hitbox];
            double along = new Segment(placed.A, placed.B).ShareAlong(touch.OnHitbox);
            Vec At(double share)
            {
                attacker.PointsAt(share, poses.AsSpan(0, attacker.Hero.Rig.Points.Length));
                return Vec.Lerp(poses[hitbox.A], poses[hitbox.B], along);
            }

            double start = Math.Max(Share(sample, lastSample) - 1.0 / Samples, 0);
            Vec motion = At(start + 1.0 / Samples) - At(start);
            if (motion.Length < StillM) motion = target.Feet - attacker.Feet;
            Vec direction = motion.Length >= StillM ? motion.Unit : Vector3.UnitY;
            return new Hit(attacker.Id, target.Id, swing.State, hitbox, hurtbox, attacker.Feet + point, direction);
        }

        /// <summary>The share of the tick, at one of the swing's even steps.</summary>
        double Share(int index, int last) =>
            index == last ? swing.Last : swing.First + index * ((swing.Last - swing.First) / last);

        static void Grow<T>(ref T[] array, int length)
        {
            if (array.Length < length) array = new T[length];
        }

        static float[] LagrangeWeights()
        {
            var weights = new float[(Samples + 1) * (Poses + 1)];
            for (int sample = 0; sample <= Samples; sample++)
                for (int pose = 0; pose <= Poses; pose++)
                {
                    double at = (double)sample * Poses / Samples, weight = 1;
                    for (int other = 0; other <= Poses; other++)
                        if (other != pose) weight *= (at - other) / (pose - other);
                    weights[sample * (Poses + 1) + pose] = (float)weight;
                }
            return weights;
        }
    }
}

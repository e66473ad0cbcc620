#nullable enable
using System;

namespace Rigtool.Internal
{
    /// <summary>A ray against capsules. A moving sphere is a ray against capsules that are that much thicker.</summary>
    struct RayCast
    {
        const double SameDistanceM = 1e-5, Never = double.PositiveInfinity;

        readonly Vec origin, heading;
        readonly double mostM, radius;
        readonly Segment path;

        public RayCast(Vec origin, Vec direction, double metres, double radius)
        {
            (this.origin, heading, mostM, this.radius, Nearest) = (origin, direction.Unit, metres, radius, null);
            if (!(origin.IsFinite && heading.Length > 0.5 && metres >= 0 && radius >= 0))
                throw new ArgumentException("A ray needs an origin, a direction, and lengths of 0 or more.");
            path = new Segment(origin, origin + heading * Math.Min(metres, 1e9));
        }

        /// <summary>Of the fighters tried so far.</summary>
        public RayHit? Nearest { readonly get; private set; }

        public void Try(Placement target)
        {
            if (path.DistanceTo(target.Feet) > target.Hero.ExtentM + radius || target.Playhead.Invulnerable) return;
            foreach (Shape hurtbox in target.Hero.Hurtboxes)
            {
                var axis = new Segment(target.Feet + target.Points[hurtbox.A], target.Feet + target.Points[hurtbox.B]);
                double metres = ToCapsule(axis, hurtbox.Radius + radius);
                if (metres == Never || metres > mostM) continue;
                if (!IsNearer(hurtbox, metres) || !target.Playhead.IsOn(hurtbox)) continue;
                Vec centre = origin + heading * metres, outward = centre - axis.NearestTo(centre);
                Vec normal = outward.Squared > 0 ? outward.Unit : heading * -1;
                Vec point = centre - normal * Math.Min(radius, outward.Length);
                Nearest = new RayHit(target.Id, hurtbox, metres, point, normal);
            }
        }

        readonly bool IsNearer(Shape hurtbox, double metres)
        {
            if (!(Nearest is RayHit best)) return true;
            bool isLevel = Math.Abs(metres - best.Metres) <= SameDistanceM;
            return isLevel ? hurtbox.Priority > best.Hurtbox.Priority : metres < best.Metres;
        }

        /// <summary>0 from inside.</summary>
        readonly double ToCapsule(in Segment axis, double thickness)
        {
            if (axis.DistanceTo(origin) <= thickness) return 0;
            // Across its axis a capsule's side is a circle, and so a sphere serves for all three parts.
            Vec unit = axis.Span.Unit, offset = origin - axis.Start;
            double startsAt = Vec.Dot(unit, offset), rate = Vec.Dot(unit, heading);
            double toSide = ToSphere(offset - unit * startsAt, heading - unit * rate, thickness);
            double along = startsAt + rate * toSide;
            if (!(along >= 0 && along <= axis.Span.Length)) toSide = Never;
            double toStart = ToSphere(offset, heading, thickness);
            double toEnd = ToSphere(offset - axis.Span, heading, thickness);
            return Math.Min(toSide, Math.Min(toStart, toEnd));
        }

        /// <summary>When a point that starts at an offset from the centre enters the sphere.</summary>
        static double ToSphere(Vec offset, Vec velocity, double radius)
        {
            double squared = Math.Max(velocity.Squared, 1e-18), nearest = -Vec.Dot(offset, velocity) / squared;
            double inside = radius * radius - (offset + velocity * nearest).Squared;
            double entry = inside >= 0 ? nearest - Math.Sqrt(inside / squared) : Never;
            return entry >= 0 ? entry : Never;
        }
    }
}

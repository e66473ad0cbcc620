// The weights of a blend space's points, as Godot works them out.
#pragma warning disable 649, 8618 // the serializer fills the fields

using System;
using System.Numerics;
using System.Runtime.Serialization;

namespace Rigtool
{
    [DataContract]
    sealed class BlendSpace
    {
        [DataMember(Name = "dimensions")] int dimensions;
        [DataMember(Name = "positions")] float[][] positions;
        [DataMember(Name = "discrete")] bool discrete;
        [DataMember(Name = "triangles")] int[][] triangles;

        /// <summary>Fills in each point's weight. Outside the points, the nearest edge counts.</summary>
        public void Weigh(Vector2 at, float[] weights)
        {
            if (dimensions == 1) at.Y = 0;
            Array.Clear(weights, 0, positions.Length);
            foreach (int[] t in triangles)
            {
                Vector2 a = From(at, t[0]), b = From(at, t[1]), c = From(at, t[2]);
                var areas = new Vector3(Cross(b, c), Cross(c, a), Cross(a, b));
                areas /= areas.X + areas.Y + areas.Z;
                if (discrete || areas.X < 0 || areas.Y < 0 || areas.Z < 0) continue;
                weights[t[0]] = areas.X;
                weights[t[1]] = areas.Y;
                weights[t[2]] = areas.Z;
                return;
            }

            var nearest = new Edge { Distance = float.PositiveInfinity };
            if (discrete || dimensions == 1)
                for (int i = 0; i < positions.Length; i++)
                    Consider(at, i, discrete ? i : RightOf(i), ref nearest);
            else
                foreach (int[] t in triangles)
                    for (int i = 0; i < 3; i++)
                        Consider(at, t[i], t[(i + 2) % 3], ref nearest);
            weights[nearest.Start] = 1 - nearest.Share;
            weights[nearest.End] += nearest.Share;
        }

        struct Edge
        {
            public int Start, End;
            public float Share, Distance;
        }

        void Consider(Vector2 at, int start, int end, ref Edge nearest)
        {
            Vector2 first = From(at, start), span = From(at, end) - first;
            float share = start == end ? 0 : Capsule.Clamp01(-Vector2.Dot(first, span) / span.LengthSquared());
            float distance = (first + span * share).Length();
            if (distance < nearest.Distance)
                nearest = new Edge { Start = start, End = end, Share = share, Distance = distance };
        }

        /// <summary>The next point along a 1D space; the last is its own.</summary>
        int RightOf(int point)
        {
            int next = point;
            for (int i = 0; i < positions.Length; i++)
                if (positions[i][0] > positions[point][0] && (next == point || positions[i][0] < positions[next][0]))
                    next = i;
            return next;
        }

        Vector2 From(Vector2 at, int point) => new Vector2(positions[point][0], positions[point][1]) - at;

        static float Cross(Vector2 a, Vector2 b) => a.X * b.Y - a.Y * b.X;
    }
}

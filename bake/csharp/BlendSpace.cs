#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Rigtool.Internal
{
    /// <summary>One of a state's tracks, and how much of it shows.</summary>
    readonly struct TrackWeight
    {
        /// <summary>The most that show at once: a triangle's corners.</summary>
        public const int Most = 3;
        public readonly int Index;
        public readonly double Weight;

        public TrackWeight(int index, double weight) => (Index, Weight) = (index, weight);
    }

    /// <summary>The weights of a blend space's points, as Godot works them out.</summary>
    sealed class BlendSpace
    {
        public readonly int Dimensions;
        readonly Steps[] points;
        readonly int[][] triangles;
        readonly (int Start, int End)[] edges;

        public BlendSpace(DataValue json, int trackCount, double stepsPerUnit)
        {
            Dimensions = json["dimensions"].Between(1, 2);
            points = json.List("positions", at => Steps.Nearest((double)at[0], (double)at[1], stepsPerUnit));
            if (points.Length != trackCount) throw new InvalidDataException("a blend point is missing");
            triangles = json.List("triangles", t => new[] { 0, 1, 2 }.Select(i => t[i].Index(trackCount)).ToArray());
            int[] order = Enumerable.Range(0, trackCount).OrderBy(index => points[index].X).ToArray();
            if (json.Flag("discrete") || trackCount == 1)
            {
                triangles = Array.Empty<int[]>();
                edges = Enumerable.Range(0, trackCount).Select(index => (index, index)).ToArray();
            }
            else if (triangles.Length > 0)
                edges = triangles.SelectMany(t => new[] { (t[0], t[2]), (t[1], t[0]), (t[2], t[1]) }).ToArray();
            else
                edges = order.Zip(order.Skip(1), (left, right) => (left, right)).ToArray();
        }

        /// <summary>The largest power of two, up to 2^19, that leaves room for twice the widest bound.</summary>
        public static double StepsPerUnit(IEnumerable<DataValue> states)
        {
            const double Room = 1 << 19;
            var corners = states.SelectMany(state => state.Get("blend")?["bounds"].Values ?? Array.Empty<DataValue>());
            double widest =
                corners.SelectMany(corner => corner.Values).Select(v => Math.Abs((double)v)).Append(0).Max();
            double steps = Room;
            while (widest * steps > Room) steps /= 2;
            return steps;
        }

        /// <summary>Lists the points by index, and counts them. Outside the points, the nearest edge counts.</summary>
        public int Weigh(Steps at, Span<TrackWeight> found)
        {
            if (Dimensions == 1) at = new Steps(at.X, 0);
            int count = InTriangle(at, found);
            return count > 0 ? count : OnEdge(at, found);
        }

        int InTriangle(Steps at, Span<TrackWeight> found)
        {
            foreach (int[] t in triangles)
            {
                long a = Area(at, t[1], t[2]), b = Area(at, t[2], t[0]), c = Area(at, t[0], t[1]);
                double whole = a + b + c;
                bool isInside = (a >= 0 && b >= 0 && c >= 0) || (a <= 0 && b <= 0 && c <= 0);
                if (whole == 0 || !isInside) continue;
                int count = Insert(found, 0, t[0], a / whole);
                count = Insert(found, count, t[1], b / whole);
                return Insert(found, count, t[2], c / whole);
            }
            return 0;
        }

        int OnEdge(Steps at, Span<TrackWeight> found)
        {
            (int Start, int End) nearest = default;
            double least = double.PositiveInfinity, nearestShare = 0;
            foreach (var edge in edges)
            {
                Steps start = points[edge.Start], end = points[edge.End];
                long x = start.X - at.X, y = start.Y - at.Y, spanX = end.X - start.X, spanY = end.Y - start.Y;
                double squared = spanX * spanX + spanY * spanY;
                double share = squared > 0 ? Math.Clamp(-(x * spanX + y * spanY) / squared, 0, 1) : 0;
                double gapX = x + spanX * share, gapY = y + spanY * share, gap = gapX * gapX + gapY * gapY;
                if (gap < least) (nearest, nearestShare, least) = (edge, share, gap);
            }
            int count = Insert(found, 0, nearest.Start, 1 - nearestShare);
            return Insert(found, count, nearest.End, nearestShare);
        }

        long Area(Steps at, int first, int second) =>
            (long)(points[first].X - at.X) * (points[second].Y - at.Y)
            - (long)(points[first].Y - at.Y) * (points[second].X - at.X);

        static int Insert(Span<TrackWeight> found, int count, int point, double weight)
        {
            if (weight <= 0) return count;
            int place = count;
            for (; place > 0 && found[place - 1].Index > point; place--)
                found[place] = found[place - 1];
            found[place] = new TrackWeight(point, weight);
            return count + 1;
        }
    }
}

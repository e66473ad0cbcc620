#nullable enable
using System.Collections.Generic;
using System.Numerics;

namespace Rigtool
{
    /// <summary>Some ticks of a state.</summary>
    public class Window
    {
        public readonly int Start, Ticks;

        internal Window(DataValue json)
        {
            Start = json.Get("start")?.Between(0, int.MaxValue) ?? 0;
            Ticks = json.Get("ticks")?.Between(1, int.MaxValue) ?? int.MaxValue;
        }

        public bool Holds(int tick) => tick >= Start && tick - Start < Ticks;
    }

    /// <summary>A hurtbox or hitbox: a capsule between two points. Only a hitbox has a window.</summary>
    public sealed class Shape : Window
    {
        public readonly string Name;
        /// <summary>Its place among the character's Hurtboxes, or its state's Hits.</summary>
        public readonly int Index;
        public readonly int A, B;
        public readonly float Radius;
        /// <summary>Of the hurtboxes that a blow touches at the same moment, the highest is named.</summary>
        public readonly int Priority;
        /// <summary>False for a hurtbox that only some states turn on.</summary>
        public readonly bool Enabled;
        public readonly IReadOnlyList<string> Tags;
        public readonly DataValue Data;

        Shape(DataValue json, int index, int pointCount) : base(json)
        {
            (Name, Index) = ((string)json["name"], index);
            (A, B, Radius) = (json["a"].Index(pointCount), json["b"].Index(pointCount), (float)json["radius"]);
            Priority = json.Get("priority") is DataValue priority ? (int)priority : 0;
            Enabled = !json.ContainsKey("enabled") || json.Flag("enabled");
            (Tags, Data) = (json.Strings("tags"), json.Get("data") ?? DataValue.Empty);
        }

        public override string ToString() => Name;

        internal Capsule Placed(Vector3[] points, Vector3 offset = default) =>
            new Capsule { A = points[A] + offset, B = points[B] + offset, Radius = Radius };

        internal static Shape[] ReadAll(DataValue json, string key, int pointCount)
        {
            int index = 0;
            return json.List(key, each => new Shape(each, index++, pointCount));
        }
    }
}

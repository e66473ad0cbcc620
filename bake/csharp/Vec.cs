#nullable enable
using System;
using System.Numerics;
using System.Runtime.CompilerServices;

namespace Rigtool.Internal
{
    /// <summary>
    /// A vector of doubles. The library's dot products, lerps and transforms round differently from one
    /// runtime or processor to the next, so the readers use only + - * / and square roots.
    /// </summary>
    readonly struct Vec
    {
        const MethodImplOptions Inline = MethodImplOptions.AggressiveInlining;
        public readonly double X, Y, Z;

        [MethodImpl(Inline)]
        public Vec(double x, double y, double z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        public double Squared => Dot(this, this);
        public double Length => Math.Sqrt(Squared);
        /// <summary>Zero stays zero.</summary>
        public Vec Unit => this * (1 / Math.Max(Length, 1e-30));
        public bool IsFinite => double.IsFinite(X + Y + Z);

        public Vector3 Rounded() => new Vector3((float)X, (float)Y, (float)Z);

        [MethodImpl(Inline)] public static implicit operator Vec(Vector3 v) => new Vec(v.X, v.Y, v.Z);
        [MethodImpl(Inline)] public static Vec operator +(Vec a, Vec b) => new Vec(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        [MethodImpl(Inline)] public static Vec operator -(Vec a, Vec b) => new Vec(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
        [MethodImpl(Inline)] public static Vec operator *(Vec a, double by) => new Vec(a.X * by, a.Y * by, a.Z * by);
        [MethodImpl(Inline)] public static double Dot(Vec a, Vec b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z;
        [MethodImpl(Inline)] public static Vec Lerp(Vec a, Vec b, double share) => a + (b - a) * share;

        [MethodImpl(Inline)]
        public static Vec Cross(Vec a, Vec b) =>
            new Vec(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);
    }
}

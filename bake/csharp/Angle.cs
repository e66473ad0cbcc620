#nullable enable
using System;

namespace Rigtool.Internal
{
    /// <summary>A sine and cosine with the same bits everywhere, which Math.Sin doesn't promise.</summary>
    readonly struct Angle
    {
        public readonly double Sin, Cos;

        public Angle(double radians)
        {
            // Taylor's series for a quarter of the angle, then doubled twice: within 1e-10.
            double x = Wrapped(radians) / 4, s = x * x, ss = s * s;
            double sin = x * (1 + s * (-1 / 6.0)
                + ss * (1 / 120.0 + s * (-1 / 5040.0) + ss * (1 / 362880.0 + s * (-1 / 39916800.0))));
            double cos = 1 + s * (-1 / 2.0)
                + ss * (1 / 24.0 + s * (-1 / 720.0)
                    + ss * (1 / 40320.0 + s * (-1 / 3628800.0) + ss * (1 / 479001600.0)));
            (sin, cos) = (2 * sin * cos, 1 - 2 * sin * sin);
            (Sin, Cos) = (2 * sin * cos, 1 - 2 * sin * sin);
        }

        /// <summary>The same direction, from -pi to pi.</summary>
        public static double Wrapped(double radians)
        {
            if (Math.Abs(radians) < Math.PI) return radians;
            double turned = (radians + Math.PI) % (2 * Math.PI);
            return turned < 0 ? turned + Math.PI : turned - Math.PI;
        }

        public Vec AboutY(Vec v) => new Vec(v.X * Cos + v.Z * Sin, v.Y, v.Z * Cos - v.X * Sin);

        public Vec About(Vec axis, Vec v) => v * Cos + Vec.Cross(axis, v) * Sin + axis * (Vec.Dot(axis, v) * (1 - Cos));
    }
}

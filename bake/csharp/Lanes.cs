// Maths on several joints at once. Each lane is a joint, and sees only + - and *, which every processor
// rounds alike. So the number of lanes changes the speed, and never the bits.
#nullable enable
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Rigtool.Internal
{
    [StructLayout(LayoutKind.Sequential)]
    struct VectorLanes
    {
        const MethodImplOptions Inline = MethodImplOptions.AggressiveInlining;
        public Vector<float> X, Y, Z;

        [MethodImpl(Inline)]
        public readonly VectorLanes Times(Vector<float> by) => new VectorLanes { X = X * by, Y = Y * by, Z = Z * by };

        [MethodImpl(Inline)]
        public void Add(in VectorLanes other, Vector<float> weight)
        {
            X += other.X * weight;
            Y += other.Y * weight;
            Z += other.Z * weight;
        }
    }

    [StructLayout(LayoutKind.Sequential)]
    struct QuaternionLanes
    {
        const MethodImplOptions Inline = MethodImplOptions.AggressiveInlining;
        public Vector<float> X, Y, Z, W;

        /// <summary>From axis times angle, times a weight. The result is half a turn at most.</summary>
        [MethodImpl(Inline)]
        public static QuaternionLanes FromRotationVector(in VectorLanes turn, Vector<float> weight)
        {
            // Taylor's series in the square of half the angle, for its cosine, and its sine over itself.
            Vector<float> half = weight * All(0.5f), x = turn.X * half, y = turn.Y * half, z = turn.Z * half;
            // The 1e-9 is too small to show, and keeps a still joint from denormal numbers, which are slow.
            Vector<float> s = (x * x + y * y) + (z * z + All(1e-9f)), ss = s * s;
            Vector<float> sinc = All(1) + s * All(-1 / 6f)
                + ss * (All(1 / 120f) + s * All(-1 / 5040f) + ss * (All(1 / 362880f) + s * All(-1 / 39916800f)));
            Vector<float> cos = All(1) + s * All(-1 / 2f) + ss * (All(1 / 24f) + s * All(-1 / 720f)
                + ss * (All(1 / 40320f) + s * All(-1 / 3628800f) + ss * All(1 / 479001600f)));
            return new QuaternionLanes { X = x * sinc, Y = y * sinc, Z = z * sinc, W = cos };
        }

        /// <summary>Axis times angle, the short way round.</summary>
        [MethodImpl(Inline)]
        public readonly VectorLanes ToRotationVector()
        {
            // The angle over the sine of its half, as a Chebyshev fit in 1 - |w|: within 3e-7.
            Vector<float> u = All(1) - Vector.Abs(W), uu = u * u;
            Vector<float> even = All(2.00000013f) + uu * (All(0.267200788f)
                + uu * (All(0.0769469579f) + uu * (All(0.117565466f) + uu * All(0.0343707383f))));
            Vector<float> odd = All(0.66664633f) + uu * (All(0.108958763f)
                + uu * (All(-0.0472834618f) + uu * All(-0.0828132973f)));
            Vector<float> by = (even + u * odd) * Vector.ConditionalSelect(Vector.LessThan(W, All(0)), All(-1), All(1));
            return new VectorLanes { X = X * by, Y = Y * by, Z = Z * by };
        }

        [MethodImpl(Inline)]
        public readonly QuaternionLanes Times(in QuaternionLanes b) => new QuaternionLanes
        {
            X = (W * b.X + X * b.W) + (Y * b.Z - Z * b.Y),
            Y = (W * b.Y + Y * b.W) + (Z * b.X - X * b.Z),
            Z = (W * b.Z + Z * b.W) + (X * b.Y - Y * b.X),
            W = (W * b.W - X * b.X) - (Y * b.Y + Z * b.Z),
        };

        /// <summary>The columns of its matrix, each times one part of a scale.</summary>
        [MethodImpl(Inline)]
        public readonly void WriteBasis(in VectorLanes scale, ref TransformLanes into)
        {
            Vector<float> one = All(1), x2 = X + X, y2 = Y + Y, z2 = Z + Z;
            Vector<float> xx = X * x2, yy = Y * y2, zz = Z * z2, xy = X * y2, xz = X * z2, yz = Y * z2;
            Vector<float> wx = W * x2, wy = W * y2, wz = W * z2;
            into.X = new VectorLanes { X = one - (yy + zz), Y = xy + wz, Z = xz - wy }.Times(scale.X);
            into.Y = new VectorLanes { X = xy - wz, Y = one - (xx + zz), Z = yz + wx }.Times(scale.Y);
            into.Z = new VectorLanes { X = xz + wy, Y = yz - wx, Z = one - (xx + yy) }.Times(scale.Z);
        }

        [MethodImpl(Inline)]
        static Vector<float> All(float value) => new Vector<float>(value);
    }

    [StructLayout(LayoutKind.Sequential)]
    struct TransformLanes
    {
        public VectorLanes X, Y, Z, Origin;
    }
}

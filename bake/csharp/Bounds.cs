#nullable enable
using System.Numerics;

namespace Rigtool.Internal
{
    /// <summary>Only for leaving out what is too far to touch, so it errs on the large side.</summary>
    readonly struct Bounds
    {
        const float MarginM = 1e-3f;
        readonly Vector3 least, most;

        Bounds(Vector3 least, Vector3 most) => (this.least, this.most) = (least, most);

        public Bounds(in Capsule capsule)
        {
            var around = new Vector3(capsule.Radius + MarginM);
            least = Min(capsule.A, capsule.B) - around;
            most = Max(capsule.A, capsule.B) + around;
        }

        public Bounds With(in Bounds other) => new Bounds(Min(least, other.least), Max(most, other.most));

        public Bounds Moved(Vector3 by) => new Bounds(least + by, most + by);

        public bool IsWithin(double metres, Vector3 point) =>
            ((Vec)(Min(Max(point, least), most) - point)).Squared <= metres * metres;

        public bool Meets(in Bounds other) =>
            least.X <= other.most.X && other.least.X <= most.X && least.Z <= other.most.Z && other.least.Z <= most.Z
            && least.Y <= other.most.Y && other.least.Y <= most.Y;

#if NET9_0_OR_GREATER
        // There, Min and Max spend time on NaN and on the sign of zero.
        static Vector3 Min(Vector3 a, Vector3 b) => Vector3.MinNative(a, b);
        static Vector3 Max(Vector3 a, Vector3 b) => Vector3.MaxNative(a, b);
#else
        static Vector3 Min(Vector3 a, Vector3 b) => Vector3.Min(a, b);
        static Vector3 Max(Vector3 a, Vector3 b) => Vector3.Max(a, b);
#endif
    }
}

#nullable enable
using System;

namespace Rigtool.Internal
{
    /// <summary>The integers that a playhead is made of. They are equal in every language.</summary>
    static class Units
    {
        public const int Subticks = 3600;
        public const int MostSpeed = 16;
        /// <summary>Subticks. Past it, a state's time goes back by whole periods.</summary>
        public const long MostTime = 1L << 35;
        /// <summary>Subticks in a fade or a freeze.</summary>
        public const int MostSpan = (1 << 28) - 1;
        /// <summary>What the shares of a stack's outgoing states add up to, but for rounding.</summary>
        public const int AllShares = (1 << 14) - 1;
        public const int Serials = 5;
        public const double AimStepsPerRad = 10000;
        public const int MostAimSteps = 15708;
        public const int MostBlendSteps = (1 << 20) - 1;

        /// <summary>The nearest whole number of steps in range; halves go up. NaN counts as 0.</summary>
        public static long ToSteps(double value, double stepsPerUnit, long least, long most)
        {
            double steps = double.IsNaN(value) ? 0 : value * stepsPerUnit;
            return (long)Math.Floor(Math.Clamp(steps, least, most) + 0.5);
        }
    }

    /// <summary>A blend position in whole steps. Products are exact, so every reader picks the same points.</summary>
    readonly struct Steps
    {
        public readonly int X, Y;

        public Steps(int x, int y) => (X, Y) = (x, y);

        public static Steps Nearest(double x, double y, double stepsPerUnit) => new Steps(
            (int)Units.ToSteps(x, stepsPerUnit, -Units.MostBlendSteps, Units.MostBlendSteps),
            (int)Units.ToSteps(y, stepsPerUnit, -Units.MostBlendSteps, Units.MostBlendSteps));
    }

    /// <summary>What all the layers share. Times are subticks.</summary>
    struct Dials
    {
        /// <summary>
        /// A tick's worth; what the last Advance covered, or 0 after a seek; and what is still to wait.
        /// </summary>
        public int Speed, Step, Frozen;
        public int Aim;
        public Steps Blend;
    }
}

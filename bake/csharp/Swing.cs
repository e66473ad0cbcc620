#nullable enable
using System;
using System.Collections.Generic;

namespace Rigtool.Internal
{
    /// <summary>One opening of one of a fighter's hit windows.</summary>
    readonly struct Opening : IEquatable<Opening>
    {
        public readonly ArenaId Attacker;
        public readonly string State;
        public readonly int Serial, Lap, Start, Ticks;

        public Opening(ArenaId attacker, string state, int serial, int lap, int start, int ticks) =>
            (Attacker, State, Serial, Lap, Start, Ticks) = (attacker, state, serial, lap, start, ticks);

        public bool Equals(Opening other) => Attacker == other.Attacker && State == other.State
            && (Serial, Lap, Start, Ticks) == (other.Serial, other.Lap, other.Start, other.Ticks);

        public override bool Equals(object? other) => other is Opening opening && Equals(opening);
        public override int GetHashCode() => HashCode.Combine(Attacker.GetHashCode(), Lap, Start);
    }

    /// <summary>An opening, and a fighter that it has hit.</summary>
    readonly struct Strike : IEquatable<Strike>
    {
        public readonly Opening Opening;
        public readonly ArenaId Target;

        public Strike(Opening opening, ArenaId target) => (Opening, Target) = (opening, target);

        public bool Equals(Strike other) => Target == other.Target && Opening.Equals(other.Opening);
        public override bool Equals(object? other) => other is Strike strike && Equals(strike);
        public override int GetHashCode() => HashCode.Combine(Opening.GetHashCode(), Target.GetHashCode());
    }

    /// <summary>The hitboxes of one window, from First to Last: 0 is the tick before, and 1 is now.</summary>
    struct Swing
    {
        public State State;
        public Opening Opening;
        public Shape[] Hitboxes;
        public double First, Last;

        /// <summary>Adds the windows that were open during a fighter's last tick.</summary>
        public static void AddOpen(Placement fighter, List<Swing> swings)
        {
            Placement? earlier = fighter.Earlier;
            int step = fighter.Playhead.Dials.Step;
            for (int layer = 0; layer < fighter.Playhead.Rules.LayerCount; layer++)
            {
                ref LayerStack now = ref fighter.Playhead.Stacks[layer];
                bool goesOn = earlier != null && earlier.Playhead.Stacks[layer].Serial == now.Serial;
                // At speed, a move can cross its last ticks and end within one step.
                if (!goesOn && earlier?.Playhead.Current(layer) is State ended && !ended.Loops)
                {
                    LayerStack then = earlier.Playhead.Stacks[layer];
                    if (then.Time + step >= ended.Length)
                        AddWindows(fighter, ended, then.Serial, then.Time + step, true, swings);
                }
                if (fighter.Playhead.Current(layer) is State state && state.Hits.Length > 0)
                    AddWindows(fighter, state, now.Serial, now.Time, goesOn || (earlier != null && step > 0), swings);
            }
        }

        static void AddWindows(Placement fighter, State state, int serial, long time, bool isSwept, List<Swing> swings)
        {
            int step = fighter.Playhead.Dials.Step;
            long since = isSwept ? time - step : time;
            long firstLap = state.Loops ? Math.Max(since, 0) / state.Length : 0;
            long lastLap = state.Loops ? time / state.Length : 0;
            for (long lap = firstLap; lap <= lastLap; lap++)
                foreach (Shape[] hitboxes in state.HitWindows)
                {
                    Window window = hitboxes[0];
                    long opens = lap * state.Length + (long)window.Start * Units.Subticks;
                    long lastOpen = opens + (window.Ticks - 1L) * Units.Subticks;
                    bool isOpen = opens <= time && time < lastOpen + Units.Subticks;
                    bool closedWithinStep = since < lastOpen && lastOpen <= time;
                    if (!isOpen && !closedWithinStep) continue;
                    var opening = new Opening(fighter.Id, state.Name, serial, (int)lap, window.Start, window.Ticks);
                    var swing = new Swing { State = state, Opening = opening, Hitboxes = hitboxes };
                    (swing.First, swing.Last) = (isSwept ? 0 : 1, 1); // when frozen, only the body moves
                    if (time > since)
                    {
                        swing.First = (Math.Max(opens, since) - since) / (double)step;
                        swing.Last = ((isOpen ? time : lastOpen) - since) / (double)step;
                    }
                    swings.Add(swing);
                }
        }
    }
}

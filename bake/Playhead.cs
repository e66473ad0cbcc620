// Which state a character is in, on which tick. The other readers follow the same rules.
#pragma warning disable 8618, 8625 // null means "no fade"

using System;
using System.Numerics;

namespace Rigtool
{
    /// <summary>
    /// Call Advance once a tick, then Play if a new state starts on that tick.
    /// It is a struct: a copy is a snapshot for rollback, so keep yours in a field that isn't readonly.
    /// </summary>
    public struct Playhead
    {
        public State State;
        public int Tick;
        /// <summary>The position in the state's blend space; in 1D, X alone counts.</summary>
        public Vector2 Blend;
        /// <summary>The state that is fading out, or null.</summary>
        public State Previous;
        public int PreviousTick;
        public Vector2 PreviousBlend;
        public double FadeTicks;
        readonly BakedCharacter character;

        public Playhead(BakedCharacter character) : this()
        {
            this.character = character;
            State = character.State(character.FirstState);
        }

        public bool Invulnerable
        {
            get
            {
                foreach (Window window in State.Invulnerable)
                    if (window.Holds(Tick)) return true;
                return false;
            }
        }

        /// <summary>Starts a state on this tick, fading from the current one. A running fade is cut.</summary>
        public void Play(string state) => Play(character.State(state));

        public void Play(State state)
        {
            if (Tick > 0) // else the current state never showed, and the older one fades out
            {
                Previous = State;
                PreviousTick = Tick;
                PreviousBlend = Blend;
            }
            State = state;
            Tick = 0;
            FadeTicks = Previous == null ? 0 : character.FadeTicks(Previous, state);
            EndFade();
        }

        /// <summary>Jumps to a state and tick, with no fade.</summary>
        public void Seek(string state, int tick)
        {
            State = character.State(state);
            Tick = Math.Max(tick, 0);
            Previous = null;
        }

        public void Advance()
        {
            Tick++;
            PreviousTick++;
            EndFade();
            if (State.Next != null && Tick >= State.Ticks) Play(State.Next);
        }

        void EndFade()
        {
            if (Previous == State || Tick + 1 >= FadeTicks - 1e-4) Previous = null;
        }
    }
}

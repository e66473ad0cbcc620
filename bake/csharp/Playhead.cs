#nullable enable
using System;
using System.Collections.Generic;
using System.Numerics;

namespace Rigtool
{
    using Internal;

    /// <summary>The conditions of the manifest's transitions, by name.</summary>
    public struct ConditionSet
    {
        internal long Bits;
        readonly Rules rules;

        internal ConditionSet(Rules rules) => (this.rules, Bits) = (rules, 0);

        public readonly IReadOnlyList<string> Names => rules.ConditionNames;

        /// <exception cref="KeyNotFoundException"/>
        public bool this[string name]
        {
            readonly get => (Bits & rules.ConditionBit(name)) != 0;
            set => Bits = value ? Bits | rules.ConditionBit(name) : Bits & ~rules.ConditionBit(name);
        }
    }

    /// <summary>
    /// What a character is playing. Call Advance once a tick, then Play if a new state starts on that tick.
    /// It is a struct: a copy is a snapshot for rollback, so keep yours in an array, or a field that isn't readonly.
    /// </summary>
    public struct Playhead
    {
        /// <summary>The most that ToBytes writes.</summary>
        public const int MostBytes = 128;

        public ConditionSet Conditions;
        internal Dials Dials;
        internal Stacks Stacks;
        readonly Rules? rules;
        EventList events;
        RootDelta rootDelta;

        /// <summary>On tick 0 of the first state.</summary>
        public Playhead(BakedCharacter character) : this(character.Rules) =>
            Stacks[Rules.Base] = new LayerStack { State = Rules.FirstState.Number, IsFresh = true };

        internal Playhead(Rules rules) : this()
        {
            this.rules = rules;
            Conditions = new ConditionSet(rules);
            events = new EventList(rules);
            Dials.Speed = Units.Subticks;
        }

        internal readonly Rules Rules => rules ?? NoCharacter();

        /// <summary>The base layer's.</summary>
        public State State => Rules.States[Stacks[Rules.Base].State - 1];

        /// <summary>The whole ticks since State started.</summary>
        public int Tick => TickOn(null);

        /// <summary>From 0 to 16, for all the layers and their fades.</summary>
        public double Speed
        {
            readonly get => Dials.Speed / (double)Units.Subticks;
            set => Dials.Speed = SubticksOfSpeed(value);
        }

        /// <summary>Bends the spine: up if positive, and by a right angle at most.</summary>
        public double AimPitchRad
        {
            readonly get => Dials.Aim / Units.AimStepsPerRad;
            set => Dials.Aim = (int)Units.ToSteps(value, Units.AimStepsPerRad, -Units.MostAimSteps, Units.MostAimSteps);
        }

        /// <summary>The position in the current blend space; in 1D, X alone counts.</summary>
        public Vector2 Blend
        {
            readonly get => new Vector2(Dials.Blend.X, Dials.Blend.Y) * (float)(1 / Rules.BlendStepsPerUnit);
            set => Dials.Blend = Steps.Nearest(value.X, value.Y, Rules.BlendStepsPerUnit);
        }

        public readonly bool IsFrozen => Dials.Frozen > 0;

        /// <summary>Those that the last Advance or Play crossed. Read them after each call.</summary>
        public readonly EventList Events => events;

        public bool Invulnerable
        {
            get
            {
                for (int layer = 0; layer < Rules.LayerCount; layer++)
                    if (Current(layer) is State state)
                        foreach (Window window in state.Invulnerable)
                            if (window.Holds(state.WindowTick(Stacks[layer].Time))) return true;
                return false;
            }
        }

        /// <summary>Null if that layer is empty, or fading out. A null layer is the base.</summary>
        public State? StateOn(string? layer) => Current(Rules.Layer(layer));

        public int TickOn(string? layer) => (int)(Stacks[Rules.Layer(layer)].Time / Units.Subticks);

        /// <summary>The travel and turn of the last Advance. Nothing after a seek, or when opened from bytes.</summary>
        public readonly RootDelta RootDelta() => rootDelta;

        /// <summary>Whether one of the character's Hurtboxes is switched on. A later switch overrules.</summary>
        public bool IsOn(Shape hurtbox)
        {
            bool isOn = hurtbox.Enabled;
            for (int layer = 0; layer < Rules.LayerCount; layer++)
                if (Current(layer) is State state)
                    foreach (HurtboxSwitch each in state.Switches)
                    {
                        if (!each.Holds(state.WindowTick(Stacks[layer].Time))) continue;
                        isOn &= Array.IndexOf(each.Off, hurtbox.Index) < 0;
                        isOn |= Array.IndexOf(each.On, hurtbox.Index) >= 0;
                    }
            return isOn;
        }

        /// <summary>BakedCharacter.Playhead opens them, in any of the three languages.</summary>
        public byte[] ToBytes()
        {
            Span<byte> bytes = stackalloc byte[MostBytes];
            return bytes.Slice(0, ToBytes(bytes)).ToArray();
        }

        /// <summary>Writes them without allocating, and returns their count.</summary>
        public int ToBytes(Span<byte> into) => Rules.Packer.Pack(ref this, into);

        /// <summary>Whether the manifest's `from`, `combo`, `cancel` and transitions lead there now.</summary>
        public bool CanPlay(string state) => CanPlay(Rules.State(state));

        public bool CanPlay(State state)
        {
            State wanted = Own(state);
            bool isLedTo = false;
            for (int layer = 0; layer < Rules.LayerCount; layer++)
            {
                if (!(Current(layer) is State current)) continue;
                bool isOwnLayer = layer == wanted.LayerIndex, allows = current.Allows(wanted, Stacks[layer].Time);
                // A move holds its own layer, and keeps other moves off all of them.
                if (current.IsMove && (isOwnLayer || wanted.IsMove) && !allows) return false;
                if (isOwnLayer || layer == Rules.Base || current.IsMove) isLedTo |= allows;
            }
            return isLedTo;
        }

        /// <summary>Starts a state on its own layer, on this tick, fading in over whatever shows there.</summary>
        public void Play(string state) => Play(Rules.State(state));

        public void Play(State state)
        {
            state = Own(state);
            events.Clear();
            Start(state.LayerIndex, state, FirstStep);
        }

        /// <summary>Fades a layer out.</summary>
        public void Stop(string layer)
        {
            int index = Rules.Layer(layer ?? throw new ArgumentNullException(nameof(layer)));
            if (Stacks[index].State != 0) Start(index, null, FirstStep);
        }

        /// <summary>Puts a state's layer on that tick, with no fade, event, root motion or sweep.</summary>
        public void Seek(string state, double tick)
        {
            State wanted = Rules.State(state);
            Stacks.EndFade(wanted.LayerIndex);
            ref LayerStack stack = ref Stacks[wanted.LayerIndex];
            if (stack.State != wanted.Number) stack.Serial = stack.NextSerial;
            stack.State = wanted.Number;
            stack.Time = Units.ToSteps(tick, Units.Subticks, 0, Units.MostTime - 1);
            stack.IsFresh = stack.Time == 0;
            MakeRoom();
            events.Clear();
            (Dials.Step, rootDelta) = (0, default);
        }

        /// <summary>Hitstop: stand still for that many ticks, or for longer if already frozen for longer.</summary>
        public void Freeze(double ticks) =>
            Dials.Frozen = Math.Max(Dials.Frozen, (int)Units.ToSteps(ticks, Units.Subticks, 0, Units.MostSpan));

        /// <summary>Goes on by one tick. The time scale is the whole game's, so it slows a freeze too.</summary>
        public void Advance(double timeScale = 1)
        {
            int passed = SubticksOfSpeed(timeScale), waited = Math.Min(Dials.Frozen, passed), layers = Rules.LayerCount;
            Dials.Frozen -= waited;
            Dials.Step = (int)((long)(passed - waited) * Dials.Speed / Units.Subticks);
            events.Clear();
            rootDelta = default;
            for (int layer = 0; layer < layers; layer++)
                Stacks.Settle(layer);
            if (Dials.Step == 0) return;
            if (Conditions.Bits != 0) RunWithConditions(layers);
            else
                for (int layer = 0; layer < layers; layer++)
                    Run(layer, goesOn: true);
        }

        void RunWithConditions(int layers)
        {
            Span<int> wanted = stackalloc int[Stacks.MostLayers];
            for (int layer = 0; layer < layers; layer++)
                wanted[layer] = GuardedTarget(layer)?.Number ?? 0;
            for (int layer = 0; layer < layers; layer++)
                Run(layer, goesOn: Rules.Numbered(wanted[layer])?.LayerIndex != layer);
            for (int layer = 0; layer < layers; layer++)
                if (Rules.Numbered(wanted[layer]) is State target) Start(target.LayerIndex, target, Dials.Step);
        }

        internal State? Current(int layer) => Rules.Numbered(Stacks[layer].State);

        /// <summary>A state's tick 0 already shows one step of its fade, as in Godot.</summary>
        readonly int FirstStep => Dials.Step != 0 ? Dials.Step : Dials.Speed;

        static int SubticksOfSpeed(double speed) =>
            (int)Units.ToSteps(speed, Units.Subticks, 0, Units.MostSpeed * Units.Subticks);

        static Rules NoCharacter() =>
            throw new InvalidOperationException("This playhead has no character. Get one from hero.Playhead().");

        /// <summary>Another character's state is taken by its name.</summary>
        readonly State Own(State state) =>
            state.Number <= Rules.States.Length && Rules.Numbered(state.Number) == state
                ? state
                : Rules.State(state.Name);

        /// <summary>Where a condition leads on the coming tick.</summary>
        State? GuardedTarget(int layer)
        {
            if (!(Current(layer) is State current)) return null;
            long lapTime = current.Loops ? Stacks[layer].Time % current.Length : Stacks[layer].Time;
            bool ends = lapTime + Dials.Step >= current.Length;
            foreach (var (to, needed, atEnd) in current.Guards)
            {
                bool isDue = atEnd ? ends : Current(to.LayerIndex) != to;
                if (isDue && (Conditions.Bits & needed) == needed) return to;
            }
            return null;
        }

        /// <summary>Moves a layer by the step. If it goes on, a state that ends hands over what is left.</summary>
        void Run(int layer, bool goesOn)
        {
            ref LayerStack stack = ref Stacks[layer];
            int left = Dials.Step;
            while (goesOn && Current(layer) is State current && (current.Next != null || current.Stops)
                && stack.Time + left >= current.Length)
            {
                int part = (int)Math.Max(current.Length - stack.Time, 0);
                Move(layer, part);
                left -= part;
                Start(layer, current.Next, Dials.Step - left);
            }
            if (!stack.IsIdle) Move(layer, left);
        }

        void Move(int layer, int step)
        {
            if (step == 0) return;
            Stacks.Move(Rules, layer, step);
            long time = Stacks[layer].Time;
            if (Current(layer) is State state && state.HasEvents)
                events.AddCrossed(state, Dials.Blend, time - step, time);
            if (layer == Rules.Base && Rules.HasRootMotion) rootDelta = rootDelta.Then(BaseDelta(step));
        }

        /// <summary>
        /// Loops count by their weights, as their feet do. A state that travels and ends counts alone and in full,
        /// so that a roll goes the same distance whatever it fades in from.
        /// </summary>
        RootDelta BaseDelta(int step)
        {
            ref LayerStack stack = ref Stacks[Rules.Base];
            double weight = State.HasRootMotion && !State.Loops ? 1 : stack.Weight(0);
            RootDelta delta = State.AddRootDelta(default, stack.Time - step, stack.Time, Dials.Blend, weight);
            if (weight == 1) return delta;
            Span<Outgoing> outgoing = Stacks.OutgoingOn(Rules.Base);
            double perShare = (1 - weight) / Stacks.SumOfShares(outgoing);
            foreach (ref Outgoing each in outgoing)
                if (Rules.Numbered(each.State) is State state)
                    delta = state.AddRootDelta(delta, each.Time - step, each.Time, each.Blend, each.Share * perShare);
            return delta;
        }

        /// <summary>The lead is how many subticks of the fade show at once.</summary>
        void Start(int layer, State? state, int lead)
        {
            ref LayerStack stack = ref Stacks[layer];
            // A new fade takes this tick's step instead of the old one, not as well.
            if (!stack.IsFresh) Stacks.Retire(Rules, layer, Dials.Blend, Math.Min(lead, Dials.Step));
            Stacks.Start(Rules, layer, state);
            MakeRoom();
            stack.Lead = Math.Min(Math.Max(stack.Lead, lead), stack.Fade);
            if (state == null) return;
            if (state.HasEvents) events.AddCrossed(state, Dials.Blend, -1, 0);
            for (int other = 0; other < Rules.LayerCount; other++)
                if (Current(other) is State playing && Array.IndexOf(playing.EndedBy, state.Name) >= 0)
                    Start(other, null, lead);
        }

        void MakeRoom()
        {
            while (!Rules.Packer.HasRoom(ref Stacks)) Stacks.DropFaintest();
        }
    }
}

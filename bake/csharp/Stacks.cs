#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Rigtool.Internal
{
    /// <summary>A state that is fading out. It plays on, in the blend position where it was left.</summary>
    struct Outgoing
    {
        public long Time;
        /// <summary>0 on the axes that the state doesn't have.</summary>
        public Steps Blend;
        public int State;
        /// <summary>Its part of all that is fading out: at least 1, and about AllShares for them all.</summary>
        public int Share;
    }

    /// <summary>What one layer shows: a state, fading in over whatever it showed before. Times are subticks.</summary>
    struct LayerStack
    {
        public long Time;
        /// <summary>Its number; 0 lets the layers below show.</summary>
        public int State;
        /// <summary>The fade's length, and how far it had got at time 0. Both are 0 if nothing is outgoing.</summary>
        public int Fade, Lead;
        /// <summary>Counts the starts, so that a state that restarts can be told from one that goes on.</summary>
        public byte Serial;
        public byte OutgoingCount;
        /// <summary>It started after the last tick was shown, so the next to start takes its place.</summary>
        public bool IsFresh;

        public readonly bool IsIdle => State == 0 && OutgoingCount == 0;
        public readonly byte NextSerial => (byte)((Serial + 1) % Units.Serials);

        /// <summary>Of the current state, `back` subticks ago.</summary>
        public readonly double Weight(int back)
        {
            if (OutgoingCount == 0) return 1;
            if (Fade == 0) return back <= Time ? 1 : 0;
            return (Fade - FadeLeft(back)) / (double)Fade;
        }

        /// <summary>The part of a share that the fade still showed, `back` subticks ago.</summary>
        public readonly int Shown(int share, int back = 0) => (int)(share * FadeLeft(back) / Math.Max(Fade, 1));

        readonly long FadeLeft(int back) => Math.Clamp(Fade - Lead - Time + back, 0, Fade);
    }

    /// <summary>Every layer's stack, held in place so that a plain copy shares nothing.</summary>
    [StructLayout(LayoutKind.Sequential)]
    struct Stacks
    {
        /// <summary>The base, and the four that a manifest may add.</summary>
        public const int MostLayers = 5;
        /// <summary>On all layers together. A playhead's bytes have no room for more.</summary>
        public const int MostOutgoing = 11;

        LayerStack s0, s1, s2, s3, s4;
        // Layer by layer, newest first. The last holds one more, until room is made.
        Outgoing o0, o1, o2, o3, o4, o5, o6, o7, o8, o9, o10, o11;

        public ref LayerStack this[int layer] => ref MemoryMarshal.CreateSpan(ref s0, MostLayers)[layer];

        public Span<Outgoing> OutgoingOn(int layer) => From(layer).Slice(0, this[layer].OutgoingCount);

        public static int SumOfShares(Span<Outgoing> outgoing)
        {
            int sum = 0;
            foreach (ref Outgoing each in outgoing) sum += each.Share;
            return sum;
        }

        /// <summary>Makes all that a layer shows outgoing, with the weights of `back` subticks ago.</summary>
        public void Retire(Rules rules, int layer, Steps blend, int back)
        {
            ref LayerStack stack = ref this[layer];
            Scale(layer, stack.Shown(Units.AllShares, back));
            int axes = rules.Numbered(stack.State)?.BlendAxes ?? 0;
            var retired = new Outgoing
            {
                State = stack.State,
                Time = stack.Time,
                Share = Units.AllShares - SumOfShares(OutgoingOn(layer)),
                Blend = new Steps(axes >= 1 ? blend.X : 0, axes == 2 ? blend.Y : 0),
            };
            Span<Outgoing> rest = From(layer);
            rest[..^1].CopyTo(rest[1..]);
            rest[0] = retired;
            stack.OutgoingCount++;
            Normalise(layer);
        }

        /// <summary>Puts a state on time 0, in place of the current one. Its lead is left at 0.</summary>
        public void Start(Rules rules, int layer, State? state)
        {
            ref LayerStack stack = ref this[layer];
            (stack.State, stack.Time, stack.Lead, stack.IsFresh) = (state?.Number ?? 0, 0, 0, true);
            stack.Serial = stack.NextSerial;
            if (stack.OutgoingCount > 0) stack.Fade = rules.Fade(layer, rules.Numbered(From(layer)[0].State), state);
        }

        /// <summary>Before a tick. A fade that ended on the last one stayed until now, for looking back.</summary>
        public void Settle(int layer)
        {
            ref LayerStack stack = ref this[layer];
            stack.IsFresh = false;
            if (stack.Lead + stack.Time >= stack.Fade) EndFade(layer);
            if (stack.IsIdle) stack = default;
        }

        public void EndFade(int layer)
        {
            ref LayerStack stack = ref this[layer];
            if (stack.OutgoingCount > 0) Remove(layer, 0, stack.OutgoingCount);
            stack.Fade = stack.Lead = 0;
        }

        public void Move(Rules rules, int layer, int step)
        {
            ref LayerStack stack = ref this[layer];
            stack.Time = Later(rules, stack.State, stack.Time + step);
            stack.IsFresh = false;
            foreach (ref Outgoing each in OutgoingOn(layer))
                each.Time = Later(rules, each.State, each.Time + step);
        }

        /// <summary>Makes room. The current state takes the weight, so that no other state's changes.</summary>
        public void DropFaintest()
        {
            (int Shown, int Layer, int Index) faintest = (int.MaxValue, 0, 0);
            for (int layer = 0; layer < MostLayers; layer++)
                for (int index = 0; index < this[layer].OutgoingCount; index++)
                {
                    int shown = this[layer].Shown(From(layer)[index].Share);
                    if (shown < faintest.Shown) faintest = (shown, layer, index);
                }
            ref LayerStack stack = ref this[faintest.Layer];
            stack.Lead += (int)((long)faintest.Shown * stack.Fade / Units.AllShares);
            Remove(faintest.Layer, faintest.Index, 1);
            Normalise(faintest.Layer);
        }

        /// <summary>The outgoing states of this layer and the later ones, and the room after them.</summary>
        Span<Outgoing> From(int layer)
        {
            int start = 0;
            for (int earlier = 0; earlier < layer; earlier++) start += this[earlier].OutgoingCount;
            return MemoryMarshal.CreateSpan(ref o0, MostOutgoing + 1).Slice(start);
        }

        void Remove(int layer, int index, int count)
        {
            Span<Outgoing> rest = From(layer).Slice(index);
            rest.Slice(count).CopyTo(rest);
            this[layer].OutgoingCount -= (byte)count;
        }

        void Normalise(int layer)
        {
            Scale(layer, Units.AllShares);
            if (this[layer].OutgoingCount == 0) EndFade(layer);
        }

        /// <summary>Keeps the proportions, with shares that add up to `total` at most.</summary>
        void Scale(int layer, int total)
        {
            Span<Outgoing> outgoing = OutgoingOn(layer);
            int before = SumOfShares(outgoing);
            for (int index = outgoing.Length - 1; index >= 0; index--)
            {
                outgoing[index].Share = before == 0 ? 0 : outgoing[index].Share * total / before;
                if (outgoing[index].Share == 0) Remove(layer, index, 1);
            }
        }

        static long Later(Rules rules, int state, long time)
        {
            if (time < Units.MostTime) return time;
            long period = rules.Numbered(state)?.Length ?? Units.Subticks;
            return time % period + period;
        }
    }
}

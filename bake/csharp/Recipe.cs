#nullable enable
using System;

namespace Rigtool.Internal
{
    /// <summary>One track's share of a pose.</summary>
    struct Slot
    {
        public Track Track;
        /// <summary>Subticks from the track's start. Past its last key, that holds.</summary>
        public long Time;
        /// <summary>The base's add up to 1, and another layer's to how much it covers of those before it.</summary>
        public float Weight;
        public int Layer;
    }

    /// <summary>A pose as a short list. It is all that a Poser needs.</summary>
    sealed class Recipe
    {
        Slot[] slots = new Slot[(Stacks.MostLayers + Stacks.MostOutgoing) * TrackWeight.Most];
        int count;
        readonly TrackWeight[] weights = new TrackWeight[TrackWeight.Most];

        public ReadOnlySpan<Slot> Slots => slots.AsSpan(0, count);

        public void Clear() => count = 0;

        public void Add(Track track, long time, double weight, int layer)
        {
            if (count == slots.Length) Array.Resize(ref slots, 2 * count);
            slots[count++] = new Slot { Track = track, Time = time, Weight = (float)weight, Layer = layer };
        }

        /// <summary>What a playhead showed `back` subticks ago, within its last tick, at a blend position.</summary>
        public void Set(ref Playhead playhead, int back, Steps blend)
        {
            count = 0;
            Rules rules = playhead.Rules;
            for (int layer = 0; layer < rules.LayerCount; layer++)
            {
                ref LayerStack stack = ref playhead.Stacks[layer];
                if (stack.IsIdle) continue;
                double weight = stack.Weight(back);
                if (weight > 0) AddState(rules.Numbered(stack.State), stack.Time - back, blend, weight);
                if (weight == 1) continue;
                Span<Outgoing> outgoing = playhead.Stacks.OutgoingOn(layer);
                double perShare = (1 - weight) / Stacks.SumOfShares(outgoing);
                foreach (ref Outgoing each in outgoing)
                    AddState(rules.Numbered(each.State), each.Time - back, each.Blend, each.Share * perShare);
            }
        }

        void AddState(State? state, long time, Steps blend, double weight)
        {
            if (state == null) return;
            if (state.Tracks.Length == 1) AddTrack(state, state.Tracks[0], time, weight);
            else
                foreach (TrackWeight each in weights.AsSpan(0, state.Weigh(blend, weights)))
                    AddTrack(state, state.Tracks[each.Index], time, weight * each.Weight);
        }

        void AddTrack(State state, Track track, long time, double weight) =>
            Add(track, track.TimeWithin(Math.Max(time, 0), state.Loops), weight, state.LayerIndex);
    }
}

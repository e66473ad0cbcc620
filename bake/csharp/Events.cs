#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Rigtool
{
    using Internal;

    /// <summary>One of the manifest's events, or a foot plant.</summary>
    public sealed class Event
    {
        public readonly string Name, State;
        /// <summary>Within the state, or within one lap of it.</summary>
        public readonly int Tick;
        public readonly DataValue Data;
        /// <summary>Its place among all the character's events.</summary>
        internal readonly ushort Number;

        internal Event(DataValue json, string state, ushort number)
        {
            (Name, State, Number) = ((string)json["name"], state, number);
            (Tick, Data) = (json["tick"].Between(0, int.MaxValue), json.Get("data") ?? DataValue.Empty);
        }

        public override string ToString() => Name;

        /// <summary>When it next fires, later than a time; long.MaxValue for never.</summary>
        internal long NextAfter(long after, long period, bool loops)
        {
            long time = (long)Tick * Units.Subticks;
            if (!loops) return time > after ? time : long.MaxValue;
            long wait = (time - after) % period;
            return after + (wait > 0 ? wait : wait + period);
        }
    }

    /// <summary>The events of one call, in order. It is a value, so it stays right after the next call.</summary>
    public struct EventList : IReadOnlyList<Event>
    {
        const int InlineCount = 32;

        readonly List<Event> all;
        Inline inline;
        // Only for a call that crosses more. Each call makes its own, so copies may share it.
        List<ushort>? overflow;

        [StructLayout(LayoutKind.Sequential)]
        struct Inline
        {
            public long A, B, C, D, E, F, G, H;
        }

        internal EventList(Rules rules) : this() => all = rules.Events;

        public int Count { readonly get; private set; }

        Span<ushort> Numbers => MemoryMarshal.Cast<Inline, ushort>(MemoryMarshal.CreateSpan(ref inline, 1));

        public Event this[int index]
        {
            get
            {
                if (index < 0 || index >= Count) throw new ArgumentOutOfRangeException(nameof(index));
                return all[index >= InlineCount && overflow != null ? overflow[index - InlineCount] : Numbers[index]];
            }
        }

        public readonly Enumerator GetEnumerator() => new Enumerator(this);
        IEnumerator<Event> IEnumerable<Event>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        internal void Clear() => (Count, overflow) = (0, null);

        /// <summary>Those later than `after` and not later than `until`, in order of time.</summary>
        internal void AddCrossed(State state, Steps blend, long after, long until)
        {
            int track = HeaviestTrack(state, blend);
            Event[] plants = state.FootPlants[track];
            long period = state.Tracks[track].Length;
            while (true)
            {
                long next = Math.Min(
                    Earliest(state.Events, after, state.Length, state.Loops),
                    Earliest(plants, after, period, state.Loops));
                if (next > until) return;
                foreach (Event each in state.Events)
                    if (each.NextAfter(after, state.Length, state.Loops) == next) Add(each);
                foreach (Event each in plants)
                    if (each.NextAfter(after, period, state.Loops) == next) Add(each);
                after = next;
            }
        }

        static long Earliest(Event[] events, long after, long period, bool loops)
        {
            long earliest = long.MaxValue;
            foreach (Event each in events)
                earliest = Math.Min(earliest, each.NextAfter(after, period, loops));
            return earliest;
        }

        static int HeaviestTrack(State state, Steps blend)
        {
            Span<TrackWeight> weights = stackalloc TrackWeight[TrackWeight.Most];
            TrackWeight heaviest = default;
            foreach (TrackWeight each in weights.Slice(0, state.Weigh(blend, weights)))
                if (each.Weight > heaviest.Weight) heaviest = each;
            return heaviest.Index;
        }

        void Add(Event crossed)
        {
            if (Count < InlineCount) Numbers[Count] = crossed.Number;
            else (overflow ??= new List<ushort>()).Add(crossed.Number);
            Count++;
        }

        public struct Enumerator : IEnumerator<Event>
        {
            EventList events;
            int index;

            internal Enumerator(EventList events) => (this.events, index) = (events, -1);

            public Event Current => events[index];
            object IEnumerator.Current => Current;

            public bool MoveNext() => ++index < events.Count;
            public void Reset() => index = -1;
            public readonly void Dispose() { }
        }
    }
}

#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Rigtool
{
    using Internal;

    /// <summary>A state or move.</summary>
    public sealed class State
    {
        public readonly string Name;
        /// <summary>One, or one for each blend point.</summary>
        public readonly Track[] Tracks;
        /// <summary>The frames of its longest track.</summary>
        public readonly int Ticks;
        public readonly string Loop;
        public readonly bool IsMove;
        /// <summary>Null for the base, which is the whole body.</summary>
        public readonly string? Layer;
        public readonly Shape[] Hits;
        public readonly Window[] Invulnerable;
        public readonly IReadOnlyList<string> Tags;
        public readonly DataValue Data;
        /// <summary>Where it goes by itself after Ticks, or null.</summary>
        public State? Next { get; internal set; }

        /// <summary>From 1, in the JSON's order. 0 stands for an empty layer.</summary>
        internal readonly int Number;
        internal readonly int LayerIndex;
        /// <summary>Subticks.</summary>
        internal readonly long Length;
        internal readonly bool Loops, Stops, HasRootMotion;
        internal readonly string[] EndedBy;
        internal readonly HurtboxSwitch[] Switches;
        /// <summary>Its hitboxes, grouped by their windows.</summary>
        internal readonly Shape[][] HitWindows;
        internal readonly Event[] Events;
        /// <summary>For each track. The feet are the base's, so a layer's state has none.</summary>
        internal readonly Event[][] FootPlants;
        internal readonly bool HasEvents;
        /// <summary>Subticks, by the state that a transition leads to.</summary>
        internal readonly Dictionary<State, int> Fades = new Dictionary<State, int>();
        /// <summary>The states that a transition leads to on request.</summary>
        internal readonly HashSet<State> Requests = new HashSet<State>();
        /// <summary>The transitions that are taken while some conditions are set.</summary>
        internal readonly List<(State To, long Conditions, bool AtEnd)> Guards = new List<(State, long, bool)>();
        readonly BlendSpace? space;
        readonly CancelWindow[] cancels;

        internal State(string name, int number, DataValue whole, Rules rules)
        {
            DataValue json = whole["states"][name];
            int pointCount = whole["points"].Count, hurtboxCount = whole["hurtboxes"].Count;
            (Name, Number) = (name, number);
            Tracks = json.List("tracks", each => rules.Track((string)each));
            if (Tracks.Length == 0) throw new InvalidDataException($"\"{name}\" has no track");
            (Ticks, Loop) = (json["ticks"].Between(1, int.MaxValue), (string)json["loop"]);
            (Length, Loops) = ((long)Ticks * Units.Subticks, Loop != "none");
            (IsMove, Stops, EndedBy) = (json.Flag("is_move"), json.Flag("stops"), json.Strings("ended_by"));
            Layer = json.OptionalString("layer");
            LayerIndex = rules.Layer(Layer);
            (Tags, Data) = (json.Strings("tags"), json.Get("data") ?? DataValue.Empty);
            HasRootMotion = Tracks.Any(track => track.RootMotion != null);
            if (json.Get("blend") is DataValue blend)
                space = new BlendSpace(blend, Tracks.Length, rules.BlendStepsPerUnit);

            Hits = Shape.ReadAll(json, "hits", pointCount);
            HitWindows = Hits.GroupBy(hit => (hit.Start, hit.Ticks)).Select(group => group.ToArray()).ToArray();
            Invulnerable = json.List("invulnerable", each => new Window(each));
            cancels = json.List("cancel", each => new CancelWindow(each));
            Switches = json.List("switches", each => new HurtboxSwitch(each, hurtboxCount));

            Event[] EventsOf(DataValue owner) => owner.List("events", each => rules.AddEvent(each, name));
            Events = EventsOf(json);
            FootPlants =
                Array.ConvertAll(Tracks, t => EventsOf(Layer == null ? whole["tracks"][t.Name] : DataValue.Empty));
            HasEvents = Events.Length > 0 || FootPlants.Any(plants => plants.Length > 0);
        }

        internal int BlendAxes => space?.Dimensions ?? 0;

        public override string ToString() => Name;

        /// <summary>Lists the tracks that show at a blend position, and counts them.</summary>
        internal int Weigh(Steps blend, Span<TrackWeight> found)
        {
            if (space != null) return space.Weigh(blend, found);
            found[0] = new TrackWeight(0, 1);
            return 1;
        }

        /// <summary>Adds how far its tracks carry a character between two times.</summary>
        internal RootDelta AddRootDelta(RootDelta sum, long start, long end, Steps blend, double weight)
        {
            if (!HasRootMotion) return sum;
            Span<TrackWeight> weights = stackalloc TrackWeight[TrackWeight.Most];
            foreach (TrackWeight each in weights.Slice(0, Weigh(blend, weights)))
            {
                Track track = Tracks[each.Index];
                if (!(track.RootMotion is RootMotion motion)) continue;
                long first = track.TimeWithin(start, Loops);
                RootDelta delta = Loops
                    ? motion.AroundLoop(track.Length, first, first + end - start)
                    : motion.Between(start, end);
                sum = sum.Plus(delta, weight * each.Weight);
            }
            return sum;
        }

        /// <summary>The tick that windows go by: a loop's come round on each lap.</summary>
        internal int WindowTick(long time) => (int)((Loops ? time % Length : time) / Units.Subticks);

        /// <summary>Whether it may be left for another. A cancel window that names a state governs it.</summary>
        internal bool Allows(State wanted, long time)
        {
            bool isNamed = false;
            foreach (CancelWindow window in cancels)
            {
                isNamed |= window.Names(wanted.Name);
                if (window.Holds(WindowTick(time)) && (window.Names(wanted.Name) || window.Names("*"))) return true;
            }
            return !isNamed && Requests.Contains(wanted);
        }
    }
}

#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Rigtool.Internal
{
    /// <summary>A character's JSON, as the tables that a playhead looks things up in. It never changes.</summary>
    sealed class Rules
    {
        public const int Base = 0;
        const int MostConditions = 63;

        public readonly string Name;
        public readonly int TickRate;
        public readonly double BlendStepsPerUnit;
        /// <summary>Those after the base.</summary>
        public readonly string[] LayerNames;
        public readonly State[] States;
        public readonly State FirstState;
        /// <summary>By their bits. An expression counts as a condition named by its text.</summary>
        public readonly List<string> ConditionNames = new List<string>();
        public readonly List<Event> Events = new List<Event>();
        /// <summary>Each length that a fade can have, ascending.</summary>
        public readonly int[] Fades;
        public readonly bool HasRootMotion;
        public readonly Packer Packer;
        readonly int[] layerFades;
        readonly Dictionary<string, Track> tracks;
        readonly Dictionary<string, State> states;

        public Rules(DataValue json, IEnumerable<Track> allTracks)
        {
            (Name, TickRate) = ((string)json["name"], json["tick_rate"].Between(1, int.MaxValue));
            tracks = allTracks.ToDictionary(track => track.Name);
            LayerNames = json.List("layers", layer => (string)layer["name"]);
            if (LayerCount > Stacks.MostLayers) throw new InvalidDataException("it has too many layers");
            layerFades = json.List("layers", FadeOf).Prepend(FadeOf(json)).ToArray();
            BlendStepsPerUnit = BlendSpace.StepsPerUnit(json["states"].Values);

            States = json["states"].Keys.Select((name, index) => new State(name, index + 1, json, this)).ToArray();
            states = States.ToDictionary(state => state.Name);
            foreach (State state in States)
                if (json["states"][state.Name].OptionalString("next") is string next) state.Next = State(next);
            FirstState = State((string)json["first_state"]);
            if (FirstState.Layer != null || States.Any(state => state.Next != null && state.Next.Layer != state.Layer)
                || States.Any(state => state.Layer == null && (state.Stops || state.EndedBy.Length > 0)))
                throw new InvalidDataException("a state leads off its own layer");
            foreach (DataValue link in json["transitions"].Values)
                AddLink(link);
            Fades = States.SelectMany(state => state.Fades.Values).Union(layerFades).OrderBy(fade => fade).ToArray();
            HasRootMotion = States.Any(state => state.HasRootMotion);
            Packer = new Packer(this);
        }

        public int LayerCount => LayerNames.Length + 1;

        public State State(string name) => Lookup.Find(states, Name, "state", name);
        public Track Track(string name) => Lookup.Find(tracks, Name, "track", name);
        public State? Numbered(int number) => number == 0 ? null : States[number - 1];

        /// <summary>Null names the base.</summary>
        public int Layer(string? name)
        {
            if (name == null) return Base;
            int index = Array.IndexOf(LayerNames, name);
            return index >= 0 ? index + 1 : throw Lookup.Unknown(Name, "layer", name, LayerNames);
        }

        public long ConditionBit(string name)
        {
            int index = ConditionNames.IndexOf(name);
            return index >= 0 ? 1L << index : throw Lookup.Unknown(Name, "condition", name, ConditionNames);
        }

        /// <summary>Subticks.</summary>
        public int Fade(int layer, State? from, State? to) =>
            from != null && to != null && from.Fades.TryGetValue(to, out int fade) ? fade : layerFades[layer];

        public Event AddEvent(DataValue json, string state)
        {
            var added = new Event(json, state, checked((ushort)Events.Count));
            Events.Add(added);
            return added;
        }

        int FadeOf(DataValue json) =>
            (int)Units.ToSteps((double)json["fade"], (double)TickRate * Units.Subticks, 0, Units.MostSpan);

        void AddLink(DataValue link)
        {
            State from = State((string)link["from"]), to = State((string)link["to"]);
            from.Fades[to] = FadeOf(link);
            long needed = AddCondition(link.OptionalString("condition"));
            needed |= AddCondition(link.OptionalString("expression"));
            if (needed != 0) from.Guards.Add((to, needed, link.Flag("at_end")));
            if (!link.Flag("at_end")) from.Requests.Add(to);
        }

        long AddCondition(string? name)
        {
            if (string.IsNullOrEmpty(name)) return 0;
            if (!ConditionNames.Contains(name)) ConditionNames.Add(name);
            if (ConditionNames.Count > MostConditions) throw new InvalidDataException("it has too many conditions");
            return ConditionBit(name);
        }
    }
}

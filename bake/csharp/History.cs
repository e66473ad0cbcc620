#nullable enable
using System;
using System.Collections.Generic;

namespace Rigtool.Internal
{
    /// <summary>The fighters of one tick.</summary>
    sealed class Roster
    {
        static readonly Comparison<Placement> ById = (a, b) => a.Id.CompareTo(b.Id);

        readonly List<Placement> fighters = new List<Placement>();
        /// <summary>The first Count are in use.</summary>
        readonly List<Placement> pool = new List<Placement>();
        readonly Dictionary<ArenaId, Placement> byId = new Dictionary<ArenaId, Placement>();
        bool isInOrder = true;

        public int Count => fighters.Count;

        public Placement? Find(ArenaId id) => byId.TryGetValue(id, out Placement? found) ? found : null;

        /// <summary>By id, so that nothing depends on the order in which they were put.</summary>
        public List<Placement> InOrder()
        {
            if (!isInOrder) fighters.Sort(ById);
            isInOrder = true;
            return fighters;
        }

        public Placement Add(ArenaId id)
        {
            if (pool.Count == Count) pool.Add(new Placement());
            Placement added = pool[Count];
            (added.Id, added.IsTeleported) = (id, false);
            isInOrder &= Count == 0 || fighters[Count - 1].Id.CompareTo(id) < 0;
            fighters.Add(added);
            byId.Add(id, added);
            return added;
        }

        public void Clear()
        {
            fighters.Clear();
            byId.Clear();
            isInOrder = true;
        }

        public void Reserve(int count, int pointCount)
        {
            while (pool.Count < count) pool.Add(new Placement());
            foreach (Placement each in pool) each.Reserve(pointCount);
            fighters.Capacity = Math.Max(fighters.Capacity, count);
            byId.EnsureCapacity(count);
        }
    }

    /// <summary>The tick that is being put and the judged ones before it, in a ring.</summary>
    sealed class History
    {
        readonly Roster[] ring;
        int now, fighterRoom, pointRoom;

        public History(int mostPast)
        {
            ring = new Roster[mostPast + 1];
            for (int index = 0; index < ring.Length; index++) ring[index] = new Roster();
        }

        public int PastCount { get; private set; }
        /// <summary>How many placements there is room for, on all its ticks.</summary>
        public int Room => fighterRoom * ring.Length;
        public Roster Now => ring[now];

        /// <summary>0 is the tick that is being put.</summary>
        public Roster? Ago(int ticks) => ticks <= PastCount ? ring[(now + ring.Length - ticks) % ring.Length] : null;

        public void EndTick()
        {
            now = (now + 1) % ring.Length;
            PastCount = Math.Min(PastCount + 1, ring.Length - 1);
            Now.Clear();
        }

        public void Clear()
        {
            PastCount = 0;
            Now.Clear();
        }

        /// <summary>For every tick at once, so that the ticks after a fighter's first allocate nothing.</summary>
        public void Reserve(int fighters, int points)
        {
            if (fighters <= fighterRoom && points <= pointRoom) return;
            if (fighters > fighterRoom) fighterRoom = Math.Max(fighters, fighterRoom + fighterRoom / 2);
            pointRoom = Math.Max(pointRoom, points);
            foreach (Roster each in ring) each.Reserve(fighterRoom, pointRoom);
        }

        public void ReserveAs(History other) => Reserve(other.fighterRoom, other.pointRoom);
    }
}

#nullable enable
using System;
using System.Buffers;
using System.Collections.Generic;
using System.Numerics;

namespace Rigtool
{
    using Internal;

    /// <summary>
    /// The one judge of what touched what. Each tick, Put every fighter, then call FindHits once.
    /// One that isn't put has left. Use an arena from one thread at a time.
    /// </summary>
    public sealed class Arena
    {
        /// <summary>
        /// How many hits and open windows there is room for, for each fighter, before a list must grow.
        /// </summary>
        const int RoomPerFighter = 8;

        /// <summary>How far back a ray can look.</summary>
        public readonly int HistoryTicks;
        /// <summary>A fighter that moves more than this in a tick has teleported.</summary>
        public readonly double TeleportM;

        readonly Dictionary<BakedCharacter, Cast> casts = new Dictionary<BakedCharacter, Cast>();
        readonly Dictionary<long, Cast> castsByKey = new Dictionary<long, Cast>();
        readonly Grid grid = new Grid();
        readonly Sweep sweep = new Sweep();
        readonly Snapshots snapshots = new Snapshots();
        readonly List<Swing> swings = new List<Swing>();
        readonly List<Hit> hits = new List<Hit>();
        readonly HashSet<Opening> open = new HashSet<Opening>();
        readonly HashSet<Strike> landedSet = new HashSet<Strike>();
        // A snapshot is read into the spares, so that a bad one changes nothing.
        List<Strike> landed = new List<Strike>(), spareLanded = new List<Strike>();
        History history;
        History? spareHistory;

        public Arena(int historyTicks = 32, double teleportM = 2)
        {
            if (historyTicks < 0) throw new ArgumentOutOfRangeException(nameof(historyTicks));
            (HistoryTicks, TeleportM, history) = (historyTicks, teleportM, new History(historyTicks + 1));
        }

        /// <summary>Says where a fighter is on this tick. Fighters of one team don't hit each other.</summary>
        public void Put(
            ArenaId id, BakedCharacter hero, in Playhead playhead, Vector3 feet, double yawRad,
            ArenaId? team = null, bool teleported = false)
        {
            if (id == ArenaId.NullName) throw new ArgumentNullException(nameof(id));
            if (!((Vec)feet).IsFinite || !double.IsFinite(yawRad))
                throw new ArgumentException($"Fighter {id} has feet or a yaw that are not finite.");
            Cast cast = CastOf(hero);
            cast.Hero.Adopt(playhead, out Playhead own);
            Placement placement = history.Now.Find(id) ?? history.Now.Add(id);
            placement.Set(cast, own, feet, yawRad, team == ArenaId.NullName ? default(ArenaId?) : team);
            placement.IsTeleported |= teleported;
            history.Reserve(history.Now.Count, hero.Rig.Points.Length);
        }

        /// <summary>
        /// Ends the tick. Its new hits come by attacker, then by target: numbers before names.
        /// The list is the arena's own, and the next call fills it again.
        /// </summary>
        public List<Hit> FindHits()
        {
            FindHits(hits);
            return hits;
        }

        /// <summary>The same, into a list of yours, which is cleared first.</summary>
        public void FindHits(List<Hit> into)
        {
            into.Clear();
            List<Placement> fighters = history.Now.InOrder();
            Reserve(fighters.Count);
            Roster? before = history.Ago(1);
            foreach (Placement each in fighters) each.ComeFrom(before?.Find(each.Id), TeleportM);
            landedSet.Clear();
            foreach (Strike strike in landed) landedSet.Add(strike);

            open.Clear();
            for (int index = 0; index < fighters.Count; index++)
            {
                swings.Clear();
                Swing.AddOpen(fighters[index], swings);
                if (swings.Count == 0) continue;
                if (open.Count == 0) grid.Fill(fighters);
                Attack(fighters, index, into);
            }
            ForgetClosedWindows();
            history.EndTick();
        }

        /// <summary>
        /// The first hurtbox on a ray, or on the path of a sphere. It passes its owner and that team.
        /// The ticks count back from the newest on which fighters were put.
        /// </summary>
        public RayHit? Ray(
            Vector3 origin, Vector3 direction, double metres, double radius = 0, int ticksAgo = 0,
            ArenaId? owner = null, ArenaId? team = null)
        {
            if (ticksAgo < 0 || ticksAgo > HistoryTicks)
                throw new ArgumentOutOfRangeException(
                    nameof(ticksAgo),
                    $"A ray can look 0 to {HistoryTicks} ticks back, not {ticksAgo}. Raise the arena's historyTicks.");
            var ray = new RayCast(origin, direction, metres, radius);
            if (!(history.Ago(history.Now.Count > 0 ? ticksAgo : ticksAgo + 1) is Roster tick)) return null;
            foreach (Placement target in tick.InOrder())
                if (target.Id != owner && !target.IsOnTeam(team)) ray.Try(target);
            return ray.Nearest;
        }

        /// <summary>It holds the caller's ids, so another peer's C# arena can restore it.</summary>
        public byte[] Snapshot() => snapshots.Write(history, landed).ToArray();

        /// <summary>
        /// Adds the same bytes to a buffer of yours, such as an ArrayBufferWriter that you clear and use again.
        /// </summary>
        public void Snapshot(IBufferWriter<byte> into) => into.Write(snapshots.Write(history, landed));

        /// <summary>Goes back to a snapshot. The heroes are those in it that this arena has never been given.</summary>
        /// <exception cref="System.IO.InvalidDataException">It is damaged. The arena is then as it was.</exception>
        public void Restore(ReadOnlySpan<byte> saved, params BakedCharacter[] heroes)
        {
            foreach (BakedCharacter hero in heroes) CastOf(hero);
            spareHistory ??= new History(HistoryTicks + 1);
            spareHistory.ReserveAs(history);
            snapshots.Read(saved, castsByKey, spareHistory, spareLanded);
            (history, spareHistory) = (spareHistory, history);
            (landed, spareLanded) = (spareLanded, landed);
        }

        /// <summary>Two loads of one build are one character.</summary>
        Cast CastOf(BakedCharacter hero)
        {
            if (casts.TryGetValue(hero, out Cast? known)) return known;
            var cast = new Cast(hero);
            castsByKey.TryAdd(cast.Key, cast);
            sweep.Reserve(hero);
            return casts[hero] = castsByKey[cast.Key];
        }

        void Reserve(int fighterCount)
        {
            grid.Reserve(fighterCount);
            if (hits.Capacity >= RoomPerFighter * fighterCount) return;
            int room = 2 * RoomPerFighter * fighterCount;
            (hits.Capacity, swings.Capacity) = (room, Math.Max(swings.Capacity, 2 * RoomPerFighter));
            landed.Capacity = Math.Max(landed.Capacity, room);
            spareLanded.Capacity = Math.Max(spareLanded.Capacity, room);
            open.EnsureCapacity(room);
            landedSet.EnsureCapacity(room);
        }

        void Attack(List<Placement> fighters, int index, List<Hit> into)
        {
            Placement attacker = fighters[index];
            ReadOnlySpan<int> near = grid.Near(index);
            int first = into.Count;
            foreach (Swing swing in swings)
            {
                open.Add(swing.Opening);
                sweep.Begin(swing, attacker);
                foreach (int other in near)
                {
                    Placement target = fighters[other];
                    if (!sweep.MayTouch(attacker, target) || target.IsOnTeam(attacker.Team)) continue;
                    if (!(sweep.Contact(attacker, target) is Hit hit)) continue;
                    var strike = new Strike(swing.Opening, target.Id);
                    if (!landedSet.Add(strike)) continue;
                    landed.Add(strike);
                    int place = into.Count;
                    while (place > first && into[place - 1].Target.CompareTo(target.Id) > 0) place--;
                    into.Insert(place, hit);
                }
            }
        }

        void ForgetClosedWindows()
        {
            int kept = 0;
            for (int index = 0; index < landed.Count; index++)
                if (open.Contains(landed[index].Opening)) landed[kept++] = landed[index];
            landed.RemoveRange(kept, landed.Count - kept);
        }
    }
}

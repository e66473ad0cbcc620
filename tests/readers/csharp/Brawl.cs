using System;
using System.Buffers;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using Rigtool;

/// <summary>Eight fighters, half of them with names for ids. What each does depends only on the tick.</summary>
sealed class Brawl(BakedCharacter hero, Vector3 middle = default, bool putsBackwards = false)
{
    static readonly ArenaId[] Ids = [7, "zoë", -3, "ann", long.MaxValue, "😀", 0, ""];

    public readonly Arena Arena = new();
    public readonly Playhead[] Playheads = Enumerable.Repeat(hero.Playhead(), Ids.Length).ToArray();
    public int Events;

    public List<Hit> Tick(int tick)
    {
        for (int turn = 0; turn < Ids.Length; turn++)
        {
            int index = putsBackwards ? Ids.Length - 1 - turn : turn;
            int chance = (int)(((uint)(tick * Ids.Length + index) * 2654435761u) >> 12);
            ref Playhead playhead = ref Playheads[index];
            playhead.Advance();
            foreach (Event each in playhead.Events) Events += each.Name.Length > 0 ? 1 : 0;
            State wanted = hero.States[chance / 16 % hero.States.Count];
            if (chance % 16 == 0 || (chance % 16 == 1 && playhead.CanPlay(wanted.Name))) playhead.Play(wanted.Name);
            if (chance % 53 == 0) playhead.Speed = 0.5 + chance % 5 * 0.7;
            if (chance % 97 == 0) playhead.Freeze(3);
            if (chance % 31 == 0) playhead.Conditions["tired"] = chance % 3 == 0;
            playhead.AimPitchRad = tick % 50 / 100.0;
            playhead.Blend = new Vector2(tick % 40 / 20f, 0.25f);
            Vector3 feet = middle + new Vector3(index % 3 * 0.75f, 0, index / 3 * 0.75f);
            Arena.Put(Ids[index], hero, playhead, feet, index + tick * 0.02, index < 2 ? "red" : null);
        }
        return Arena.FindHits();
    }

    public string[] Log(int from, int to) => Enumerable.Range(from, to - from)
        .SelectMany(tick => Tick(tick).ConvertAll(hit => $"{tick} {hit.Attacker} {hit.Target} {hit.Move} {hit.Hurtbox} {hit.Direction}"))
        .ToArray();

    /// <summary>Everything that a server does in a tick, with a rollback on every tenth.</summary>
    public static object Allocations(BakedCharacter hero)
    {
        const int Warm = 40;
        var (brawl, pose, saved) = (new Brawl(hero), new Pose(hero), new ArrayBufferWriter<byte>(1 << 16));
        Span<byte> packed = stackalloc byte[Playhead.MostBytes];
        var (hits, rays, before) = (0, 0, 0L);
        for (int tick = 0; tick < 1500; tick++)
        {
            if (tick == Warm) before = GC.GetAllocatedBytesForCurrentThread();
            foreach (Hit hit in brawl.Tick(tick)) hits += hit.Data.ContainsKey("damage") ? (int)hit.Data["damage"] : 1;
            if (brawl.Arena.Ray(new Vector3(-3, 1, 0), Vector3.UnitX, 10, 0.1, tick % 20, owner: "ann") != null) rays++;
            ref Playhead playhead = ref brawl.Playheads[tick % Ids.Length];
            playhead = hero.Playhead(packed[..playhead.ToBytes(packed)]);
            pose.Set(playhead, playhead.RootDelta().Applied(Vector3.One, 1).Feet, 1);
            pose.HurtboxTouching(new Capsule { Radius = 1 });
            if (tick % 10 == 7) brawl.Arena.Restore(saved.WrittenSpan);
            if (tick % 10 != 3) continue;
            saved.Clear();
            brawl.Arena.Snapshot(saved);
        }
        return Counts(GC.GetAllocatedBytesForCurrentThread() - before, hits, rays, brawl.Events);
    }

    // Inlined, its object could be made before the bytes are counted.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static object Counts(long bytes, int hits, int rays, int events) => new { bytes, hits, rays, events };

    /// <summary>The same fight four ways. In the second, a new peer takes over on every seventh tick.</summary>
    public static object Peers(string path)
    {
        const int Ticks = 700;
        var (hero, twin) = (BakedCharacter.Load(path), BakedCharacter.Load(path));
        var (brawl, handedOn) = (new Brawl(hero), new List<string>());
        for (int tick = 0; tick < Ticks; tick += 7)
        {
            handedOn.AddRange(brawl.Log(tick, tick + 7));
            var peer = new Brawl(twin);
            peer.Arena.Restore(brawl.Arena.Snapshot(), hero);
            for (int index = 0; index < Ids.Length; index++)
                peer.Playheads[index] = twin.Playhead(brawl.Playheads[index].ToBytes());
            brawl = peer;
        }
        return new
        {
            plain = new Brawl(hero).Log(0, Ticks),
            handedOn,
            backwards = new Brawl(hero, putsBackwards: true).Log(0, Ticks),
            farAway = new Brawl(hero, new Vector3(-65536.75f, 4096, 32767)).Log(0, Ticks),
        };
    }
}

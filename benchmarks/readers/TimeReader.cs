// Prints the CPU seconds of one of Manki's ticks: `plain`, `fading`, `aiming` with a layer over
// that fade, or a crowd of that many fighters with their hits.
using System;
using System.Diagnostics;
using System.Globalization;
using System.Numerics;
using Rigtool;

static class TimeReader
{
    public static Capsule Last;

    static void Main(string[] args)
    {
        var hero = BakedCharacter.Load("rigs/manki.json");
#if RELEASED
        Action<int> tick = Alone(hero, args[0]);
#else
        Action<int> tick = int.TryParse(args[0], out int count) ? Crowd(hero, count) : Alone(hero, args[0]);
#endif
        SecondsEach(tick); // lets the runtime finish compiling
        Console.WriteLine(SecondsEach(tick).ToString(CultureInfo.InvariantCulture));
    }

    static double SecondsEach(Action<int> tick)
    {
        static double Used() => Process.GetCurrentProcess().TotalProcessorTime.TotalSeconds;
        var (start, ticks) = (Used(), 0);
        for (int batch = 100; Used() - start < 1; batch += batch / 2)
            for (int end = ticks + batch; ticks < end; ticks++) tick(ticks);
        return (Used() - start) / ticks;
    }

    static Action<int> Alone(BakedCharacter hero, string mode)
    {
        var (playhead, pose) = (new Playhead(hero), new Pose(hero));
        bool fades = mode != "plain", aims = mode == "aiming";
        return tick =>
        {
            playhead.Advance();
            // A fade lasts 9 ticks, so one starts as the last one ends.
            if (fades && tick % 9 == 0) playhead.Play(tick % 18 != 0 ? "Run" : "lmb_1");
#if !RELEASED
            if (aims && tick % 24 == 0) playhead.Play("swing");
            if (aims) playhead.AimPitchRad = 0.4;
#endif
            pose.Set(playhead, new Vector3(1, 0, 2), 0.5f);
            foreach (Shape shape in hero.Hurtboxes) Last = pose.Capsule(shape);
        };
    }

#if !RELEASED
    /// <summary>They run on the spot, 1.5 m apart, and a quarter of them have a hitbox open.</summary>
    static Action<int> Crowd(BakedCharacter hero, int count)
    {
        var (arena, playheads, row) = (new Arena(), new Playhead[count], (int)Math.Sqrt(count));
        Array.Fill(playheads, hero.Playhead());
        foreach (ref Playhead playhead in playheads.AsSpan()) playhead.Play("Run");
        int hits = 0;
        return tick =>
        {
            for (int id = 0; id < count; id++)
            {
                playheads[id].Advance();
                if ((tick + 7 * id) % 48 == 0) playheads[id].Play("swing");
                arena.Put(id, hero, playheads[id], new Vector3(id % row, 0, id / row) * 1.5f, id + tick * 0.01);
            }
            hits += arena.FindHits().Count;
            if (tick == 99 && hits == 0) throw new InvalidOperationException("Nothing was hit.");
        };
    }
#endif
}

// Prints the seconds of one tick of Manki's hurtboxes: `plain`, or `fading` on every tick.
using System;
using System.Diagnostics;
using System.Globalization;
using System.Numerics;
using Rigtool;

static class TimeReader
{
    const int Ticks = 100000;
    public static Capsule Last;

    static void Main(string[] args)
    {
        var character = BakedCharacter.Load("rigs/manki.json");
        var playhead = new Playhead(character);
        var pose = new Pose(character);
        bool fading = args[0] == "fading";
        var clock = Stopwatch.StartNew();
        for (int tick = 0; tick < Ticks; tick++)
        {
            playhead.Advance();
            if (fading && tick % 5 == 0) playhead.Play(tick % 10 != 0 ? "Run" : "lmb_1");
            pose.Set(playhead, new Vector3(1, 0, 2), 0.5f);
            foreach (Shape shape in character.Hurtboxes) Last = pose.Capsule(shape);
        }
        Console.WriteLine((clock.Elapsed.TotalSeconds / Ticks).ToString(CultureInfo.InvariantCulture));
    }
}

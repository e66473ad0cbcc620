using System.Collections.Generic;
using System.IO;
using System.Numerics;
using Rigtool;

/// <summary>A program as the first release's manual would have it written.</summary>
static class Released
{
    public static object Run(string path)
    {
        using Stream json = File.OpenRead(path), bin = File.OpenRead(path[..^5] + "_skeleton.bin");
        using Stream joints = File.OpenRead(path[..^5] + "_joints.dat");
        var hero = BakedCharacter.Load(json, bin, joints, path);
        var (playhead, pose, ticks) = (new Playhead(hero), new Pose(hero), new List<object>());
        foreach (State state in hero.States)
            for (int tick = 0; tick < 30; tick++)
            {
                Playhead saved = playhead;
                playhead.Advance();
                playhead.Play(hero.States[0].Name);
                playhead = saved;

                playhead.Advance();
                if (tick == 0) playhead.Play(state.Name);
                playhead.Blend = new Vector2(0.5f, 0.25f);
                pose.Set(playhead, new Vector3(1, 2, -3), 0.7f);
                var touched = new List<int>();
                foreach (Shape hit in playhead.State.Hits)
                    if (hit.Holds(playhead.Tick)) touched.Add(pose.HurtboxTouching(pose.Capsule(hit)));
                ticks.Add(new object[] { playhead.State.Name, playhead.Tick, playhead.Invulnerable, touched, TraceReplay.Numbers(pose.Points) });
            }
        return ticks;
    }
}

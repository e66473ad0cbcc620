using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using Rigtool;

/// <summary>The calls that no trace makes, on the conformance character.</summary>
static class Calls
{
    public static object Run(string path)
    {
        var hero = BakedCharacter.Load(path, File.ReadAllBytes);
        var bake = Skel.Load(path[..^5] + "_skeleton.bin");
        var pose = new Pose(hero);
        pose.Add(hero.Track("jab"), 4.5, 0.25f);
        pose.Add(hero.Track("charge_loop"), -3, 0.75f);
        pose.Place(Vector3.Zero, 0);

        Playhead hurried = hero.Playhead();
        hurried.Play("dash");
        hurried.Speed = 99;
        hurried.Advance(16);
        hurried.Play("Gait");
        hurried.Advance(16);
        Playhead copy = hurried;
        hurried.Advance(16);

        Shape jab = hero.State("jab").Hits[0];
        DataValue data = hero.State("Idle").Data;
        var ball = new Capsule { Radius = 1 };
        return new
        {
            names = bake.PointNames,
            head = TraceReplay.Numbers(bake.Point("jab", 3, "mixamorig_Head")),
            mix = TraceReplay.Numbers(pose.Points),
            mixedHead = TraceReplay.Numbers(pose.Point("mixamorig_Head")),
            events = copy.Events.Select(each => each.Name).ToArray(),
            damage = (int)jab.Data["damage"],
            tags = hero.State("cross").Hits[2].Tags,
            data = new object[]
            {
                data.Keys, (string)data["__type"], (string)data["a b"], (long)data["big"], (double)data["list"][0],
                (bool)data["list"][1]["on"], (string)data[""], data["none"].IsNull, data["empty"].Count,
            },
            touches = new[] { 1.99f, 2.01f }.Select(x => ball.Touches(new Capsule { A = new(x, -5, 0), B = new(x, 5, 0), Radius = 1 })),
            errors = new Action[]
            {
                () => hero.Playhead().Play("jabb"),
                () => hero.Playhead().Stop("legs"),
                () => _ = hero.Playhead().Conditions["sleepy"],
                () => bake.PointIndex("Tail"),
                () => default(Playhead).Advance(),
                () => new Arena().Put(1, hero, hero.Playhead(), new Vector3(float.NaN), 0),
                () => new Arena().Ray(Vector3.Zero, Vector3.Zero, 1),
                () => new Arena(4).Ray(Vector3.Zero, Vector3.UnitX, 1, ticksAgo: 5),
                () => new Arena().Restore(WithOneFighter(hero).Snapshot()),
            }.Select(Error),
        };
    }

    static Arena WithOneFighter(BakedCharacter hero)
    {
        var arena = new Arena();
        arena.Put(1, hero, hero.Playhead(), Vector3.Zero, 0);
        return arena;
    }

    static string Error(Action call)
    {
        try
        {
            call();
            return "";
        }
        catch (Exception error) when (error is KeyNotFoundException or ArgumentException or InvalidOperationException or InvalidDataException)
        {
            return error.Message;
        }
    }
}

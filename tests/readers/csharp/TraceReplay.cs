using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Text.Json;
using Rigtool;

/// <summary>Makes the calls of a conformance trace, and gives their results. It never reads the expected ones.</summary>
sealed class TraceReplay
{
    const int Fighters = 8;

    readonly BakedCharacter hero;
    readonly Pose pose;
    readonly Arena arena = new(historyTicks: 8);
    Playhead[] playheads;
    (byte[][] Playheads, byte[] Arena) saved = ([], []);

    TraceReplay(BakedCharacter hero) =>
        (this.hero, pose, playheads) = (hero, new Pose(hero), Enumerable.Repeat(hero.Playhead(), Fighters).ToArray());

    public static List<object?> Run(BakedCharacter hero, string path)
    {
        var replay = new TraceReplay(hero);
        var results = new List<object?>();
        foreach (string line in File.ReadLines(path))
        {
            JsonElement step = JsonDocument.Parse(line).RootElement;
            var (call, fighter) = (Text(step[0]), step[1].GetInt32());
            results.Add(fighter < 0 ? replay.OnArena(call, step[2]) : replay.OnFighter(call, fighter, step[2]));
        }
        return results;
    }

    public static double[] Numbers(params Vector3[] points) => points.SelectMany(p => new double[] { p.X, p.Y, p.Z }).ToArray();

    object? OnFighter(string call, int fighter, JsonElement given)
    {
        ref Playhead playhead = ref playheads[fighter];
        switch (call)
        {
            case "look": return Look(playhead);
            case "put":
                ArenaId? team = given[2].ValueKind == JsonValueKind.Null ? null : (ArenaId)given[2].GetInt32();
                arena.Put(fighter, hero, playhead, Vector(given[0]), given[1].GetDouble(), team, given[3].GetBoolean());
                return null;
            case "advance": playhead.Advance(given[0].GetDouble()); break;
            case "play": playhead.Play(Text(given[0])); break;
            case "stop": playhead.Stop(Text(given[0])); break;
            case "seek": playhead.Seek(Text(given[0]), given[1].GetDouble()); break;
            case "freeze": playhead.Freeze(given[0].GetDouble()); break;
            case "speed": playhead.Speed = given[0].GetDouble(); break;
            case "aim_pitch_rad": playhead.AimPitchRad = given[0].GetDouble(); break;
            case "blend": playhead.Blend = new Vector2(given[0].GetSingle(), given[1].GetSingle()); break;
            case "condition": playhead.Conditions[Text(given[0])] = given[1].GetBoolean(); break;
            default: throw new ArgumentException(call);
        }
        var events = playhead.Events.Where(_ => call is "advance" or "play").Select(e => new object[] { e.Name, e.State, e.Tick });
        return new object[] { Convert.ToHexString(playhead.ToBytes()).ToLowerInvariant(), events.ToArray() };
    }

    object Look(Playhead playhead)
    {
        pose.Set(playhead, Vector3.Zero, 0);
        return new
        {
            states = hero.Layers.Prepend<string?>(null).Select(layer => playhead.StateOn(layer)?.Name ?? "").ToArray(),
            tick = playhead.Tick,
            invulnerable = playhead.Invulnerable,
            can_play = string.Concat(hero.States.Select(state => playhead.CanPlay(state.Name) ? 1 : 0)),
            hurtboxes = hero.Hurtboxes.Where(box => playhead.IsOn(box)).Select(box => box.Name).ToArray(),
            root_delta = Numbers(playhead.RootDelta().Travel).Append(playhead.RootDelta().TurnRad).ToArray(),
            points = Numbers(pose.Points),
        };
    }

    object? OnArena(string call, JsonElement given)
    {
        switch (call)
        {
            case "find_hits":
                return arena.FindHits().ConvertAll(hit => new object[]
                {
                    (int)hit.Attacker, (int)hit.Target, hit.Move, hit.Hitbox.Name, hit.Hurtbox.Name,
                    Numbers(hit.Point), Numbers(hit.Direction),
                });
            case "ray":
                RayHit? found = arena.Ray(
                    Vector(given[0]), Vector(given[1]), given[2].GetDouble(), given[3].GetDouble(), given[4].GetInt32(), given[5].GetInt32());
                return found is RayHit ray
                    ? new object[] { (int)ray.Target, ray.Hurtbox.Name, ray.Metres, Numbers(ray.Point), Numbers(ray.Normal) }
                    : null;
            case "save":
                saved = (Array.ConvertAll(playheads, each => each.ToBytes()), arena.Snapshot());
                return null;
            case "restore":
                playheads = Array.ConvertAll(saved.Playheads, each => hero.Playhead(each));
                arena.Restore(saved.Arena);
                return null;
            default: throw new ArgumentException(call);
        }
    }

    static string Text(JsonElement value) => value.ToString();
    static Vector3 Vector(JsonElement value) => new(value[0].GetSingle(), value[1].GetSingle(), value[2].GetSingle());
}

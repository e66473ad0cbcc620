// The duel with no engine, and with rollback. It has the rules of duelist.gd and arena.gd, but no
// walls. Build it with the files of `rigtool readers csharp`, and run it as
//     Server fighter/fighter.json inputs.txt
// Each line of the inputs is one tick: "x z move" for each fighter, with "-" for no move.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Text.Json;
using Rigtool;

static class Server
{
    const int LagTicks = 5;

    static void Main(string[] arguments)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        var duel = new Duel(arguments[0]);
        var confirmed = duel.Save();
        foreach (string line in File.ReadLines(arguments[1]))
        {
            // A tick's inputs have come, late: go back to it, and play it for good.
            Input[] inputs = line.Split(' ').Chunk(3).Select(Input.Parse).ToArray();
            duel.Restore(confirmed);
            List<string> hits = duel.Step(inputs);
            confirmed = duel.Save();
            Console.WriteLine(string.Join(";", duel.Duelists.Select(each => each.ToString()).Concat(hits)));

            // Then guess the way back to the present, in which both keep doing the same.
            for (int tick = 0; tick < LagTicks; tick++) duel.Step(inputs);
        }
    }
}

readonly record struct Input(Vector2 Steer, string? Move)
{
    public static Input Parse(string[] words) =>
        new(new Vector2(float.Parse(words[0]), float.Parse(words[1])), words[2] == "-" ? null : words[2]);
}

struct Duelist
{
    public Playhead Playhead;
    public Vector3 Feet;
    public float YawRad;
    public int Pace;

    public override string ToString() => $"{Convert.ToHexString(Playhead.ToBytes())} {Feet.X} {Feet.Z}";
}

sealed class Duel
{
    const float TurnRadATick = 0.2f, NearestM = 0.8f;
    const int TicksToRun = 10;

    public Duelist[] Duelists;
    readonly BakedCharacter hero;
    readonly Arena arena = new(historyTicks: 0);
    readonly double runSpeed;

    public Duel(string jsonPath)
    {
        hero = BakedCharacter.Load(jsonPath);
        using var json = JsonDocument.Parse(File.ReadAllText(jsonPath));
        JsonElement gaits = json.RootElement.GetProperty("states").GetProperty("Move").GetProperty("blend");
        runSpeed = gaits.GetProperty("positions").EnumerateArray().Last()[0].GetDouble();
        Duelists = new Duelist[]
        {
            new() { Playhead = hero.Playhead(), Feet = new Vector3(-2, 0, 0), YawRad = MathF.PI / 2 },
            new() { Playhead = hero.Playhead(), Feet = new Vector3(2, 0, 0), YawRad = -MathF.PI / 2 },
        };
    }

    public (Duelist[] Duelists, byte[] Arena) Save() => (Duelists.ToArray(), arena.Snapshot());

    public void Restore((Duelist[] Duelists, byte[] Arena) saved)
    {
        Duelists = saved.Duelists.ToArray();
        arena.Restore(saved.Arena);
    }

    /// <summary>One tick. Returns its hits.</summary>
    public List<string> Step(Input[] inputs)
    {
        Vector3[] stood = Duelists.Select(each => each.Feet).ToArray();
        for (int id = 0; id < Duelists.Length; id++)
        {
            ref Duelist duelist = ref Duelists[id];
            duelist.Playhead.Advance();
            (duelist.Feet, duelist.YawRad) = duelist.Playhead.RootDelta().Applied(duelist.Feet, duelist.YawRad);
            if (!duelist.Playhead.IsFrozen) Act(ref duelist, inputs[id]);
        }
        KeepApart(stood);
        for (int id = 0; id < Duelists.Length; id++)
            arena.Put(id, hero, Duelists[id].Playhead, Duelists[id].Feet, Duelists[id].YawRad);

        var hits = new List<string>();
        foreach (Hit hit in arena.FindHits())
        {
            int multiplier = hit.Hurtbox.Data.Get("multiplier") is DataValue given ? (int)given : 1;
            int damage = (int)hit.Data["damage"] * multiplier;
            ref Playhead target = ref Duelists[(int)hit.Target].Playhead;
            target.Play("Hit");
            target.Freeze((int)hit.Data["hitstop"]);
            Duelists[(int)hit.Attacker].Playhead.Freeze((int)hit.Data["hitstop"]);
            hits.Add($"{hit.Target} {hit.Move} {hit.Hurtbox.Name} {damage}");
        }
        return hits;
    }

    void Act(ref Duelist duelist, Input input)
    {
        bool steers = input.Steer != Vector2.Zero;
        float headingRad = steers ? MathF.Atan2(input.Steer.X, input.Steer.Y) : duelist.YawRad;
        if (input.Move != null && duelist.Playhead.CanPlay(input.Move))
        {
            duelist.Playhead.Play(input.Move);
            if (input.Move == "roll") duelist.YawRad = headingRad;
        }
        if (duelist.Playhead.State.Name == "Move")
        {
            float turnRad = MathF.IEEERemainder(headingRad - duelist.YawRad, MathF.Tau);
            duelist.YawRad += Math.Clamp(turnRad, -TurnRadATick, TurnRadATick);
        }
        duelist.Pace = Math.Clamp(duelist.Pace + (steers ? 1 : -1), 0, TicksToRun);
        duelist.Playhead.Blend = new Vector2((float)(runSpeed * duelist.Pace / TicksToRun), 0);
    }

    void KeepApart(Vector3[] stood)
    {
        for (int id = 0; id < 2; id++)
        {
            float gapM = Vector3.Distance(Duelists[id].Feet, stood[1 - id]);
            bool isClosing = gapM < Vector3.Distance(stood[0], stood[1]);
            if (gapM < NearestM && isClosing && Duelists[id].Playhead.State.Name != "roll")
                Duelists[id].Feet = stood[id];
        }
    }
}

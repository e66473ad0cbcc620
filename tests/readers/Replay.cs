// Test driver for the C# reader.
//   replay JSON SCRIPT    each line is "state<TAB>x<TAB>y"; prints the hurtboxes' ends on each tick
//   duel JSON DISTANCE ATTACK ATTACK_TICK DEFENCE DEFENCE_TICK    prints the ticks on which hits land
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Numerics;
using Rigtool;

static class Replay
{
    static int Main(string[] args)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        try
        {
            var character = BakedCharacter.Load(args[1]);
            if (args[0] == "replay")
            {
                Play(character, File.ReadAllLines(args[2]), TextWriter.Null); // lets the runtime set itself up
                Console.Error.Write(Play(character, File.ReadAllLines(args[2]), Console.Out));
            }
            else Duel(character, float.Parse(args[2]), args[3], int.Parse(args[4]), args[5], int.Parse(args[6]));
            return 0;
        }
        catch (Exception error) when (error is InvalidDataException || error is KeyNotFoundException)
        {
            Console.Error.WriteLine(error.Message);
            return 2;
        }
    }

    // Returns the bytes that the reader allocated.
    static long Play(BakedCharacter character, string[] lines, TextWriter output)
    {
        var playhead = new Playhead(character);
        var pose = new Pose(character);
        long allocated = 0;
        foreach (string line in lines)
        {
            string[] words = line.Split('\t');
            var blend = new Vector2(float.Parse(words[1]), float.Parse(words[2]));
            long before = GC.GetAllocatedBytesForCurrentThread();
            playhead.Advance();
            if (words[0] != "") playhead.Play(words[0]);
            playhead.Blend = blend;
            pose.Set(playhead, new Vector3(1, 2, -3), 0.7f);
            pose.HurtboxTouching(new Capsule { Radius = playhead.Invulnerable ? 1 : 2 });
            allocated += GC.GetAllocatedBytesForCurrentThread() - before;
            foreach (Shape shape in character.Hurtboxes)
            {
                Capsule c = pose.Capsule(shape);
                output.Write($"{c.A.X:R} {c.A.Y:R} {c.A.Z:R} {c.B.X:R} {c.B.Y:R} {c.B.Z:R} ");
            }
            output.WriteLine();
        }
        return allocated;
    }

    static void Duel(BakedCharacter character, float distance, string attack, int attackTick, string defence, int defenceTick)
    {
        Playhead attacker = new Playhead(character), defender = attacker;
        Pose first = new Pose(character), second = new Pose(character);
        var landed = new HashSet<int>();
        for (int tick = 1; tick <= 120; tick++)
        {
            attacker.Advance();
            defender.Advance();
            if (tick == attackTick) attacker.Play(attack);
            if (tick == defenceTick) defender.Play(defence);
            first.Set(attacker, Vector3.Zero, 0);
            second.Set(defender, new Vector3(0, 0, distance), (float)Math.PI);
            foreach (Shape hit in attacker.State.Hits)
                if (hit.Holds(attacker.Tick) && !defender.Invulnerable
                    && second.HurtboxTouching(first.Capsule(hit)) >= 0 && landed.Add(hit.Start))
                    Console.WriteLine(tick);
        }
    }
}

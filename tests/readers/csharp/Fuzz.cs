using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Text;
using Rigtool;

/// <summary>
/// Damaged bytes, with their checks mended so that they reach the code behind them. Any exception but an
/// InvalidDataException ends the program, and what is taken must go on playing.
/// </summary>
static class Fuzz
{
    static readonly Random Chance = new(1);

    public static object Run(string path)
    {
        var hero = BakedCharacter.Load(path);
        var (brawl, pose) = (new Brawl(hero), new Pose(hero));
        byte[] names = Encoding.UTF8.GetBytes(string.Join("\n", hero.States));
        var playheads = new List<object>();
        for (int tick = 0; tick < 20000; tick++)
        {
            if (tick % 10 == 0) brawl.Tick(tick / 10);
            byte[] body = Damaged(brawl.Playheads[tick % 8].ToBytes()[..^1]);
            byte[] bytes = [.. body, names.Concat(body).Aggregate((byte)1, (sum, each) => (byte)(sum * 31 + each))];
            playheads.Add(new object[] { Convert.ToHexString(bytes), IsTaken(() => PlayOn(hero.Playhead(bytes), hero, pose)) });
        }

        byte[] saved = brawl.Arena.Snapshot();
        int snapshots = Count(600, () =>
        {
            byte[] body = Damaged(saved[..^8]), bytes = [.. body, .. new byte[8]];
            ulong check = body.Aggregate(14695981039346656037, (sum, each) => (sum ^ each) * 1099511628211);
            BinaryPrimitives.WriteUInt64LittleEndian(bytes.AsSpan(body.Length), check);
            brawl.Arena.Restore(bytes);
            brawl.Arena.Ray(Vector3.One, Vector3.UnitX, 9, ticksAgo: Chance.Next(32));
            brawl.Tick(2000);
        });
        brawl.Arena.Restore(saved);
        int unmended = Count(300, () => brawl.Arena.Restore([.. saved[..99], (byte)(saved[99] + Chance.Next(1, 256)), .. saved[100..]]));
        bool isKept = brawl.Arena.Snapshot().SequenceEqual(saved);

        byte[] json = File.ReadAllBytes(path), bin = File.ReadAllBytes(path[..^5] + "_skeleton.bin");
        byte[] joints = File.ReadAllBytes(path[..^5] + "_joints.dat");
        int jsons = Count(150, () =>
        {
            var loaded = BakedCharacter.Load(Damaged(json), bin, joints);
            PlayOn(loaded.Playhead(), loaded, new Pose(loaded));
        });
        int bins = Count(300, () => Skel.Load([.. Damaged(bin[..300]), .. bin[300..]]));
        return new { playheads, snapshots, unmended, isKept, jsons, bins };
    }

    static void PlayOn(Playhead playhead, BakedCharacter hero, Pose pose)
    {
        for (int tick = 0; tick < 3; tick++)
        {
            pose.Set(playhead, Vector3.Zero, 0);
            if (!pose.Points.All(point => float.IsFinite(point.X))) throw new ArithmeticException();
            playhead.Advance(Chance.Next(3));
            playhead.Play(hero.States[Chance.Next(hero.States.Count)]);
            if (!IsTaken(() => hero.Playhead(playhead.ToBytes()))) throw new InvalidOperationException("It refuses its own bytes.");
        }
    }

    static byte[] Damaged(byte[] whole)
    {
        var bytes = whole.ToList();
        for (int left = Chance.Next(1, 3); left > 0 && bytes.Count > 0; left--)
        {
            int at = Chance.Next(bytes.Count);
            switch (Chance.Next(8))
            {
                case 0: bytes.RemoveAt(at); break;
                case 1: bytes.RemoveRange(at, bytes.Count - at); break;
                case 2: bytes.InsertRange(at, Enumerable.Repeat((byte)255, Chance.Next(1, 11))); break;
                case 3: bytes[at] = (byte)Chance.Next(256); break;
                default: bytes[at] ^= (byte)(1 << Chance.Next(8)); break;
            }
        }
        return [.. bytes];
    }

    static int Count(int tries, Action open) => Enumerable.Range(0, tries).Count(_ => IsTaken(open));

    static bool IsTaken(Action open)
    {
        try
        {
            open();
            return true;
        }
        catch (InvalidDataException)
        {
            return false;
        }
    }
}

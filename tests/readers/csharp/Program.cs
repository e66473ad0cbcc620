// The tests' way into the C# readers: the first argument names a job, and the second is a character's JSON.
using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text.Json;
using Rigtool;

static class Program
{
    static void Main(string[] args)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        object result = args[0] switch
        {
            "replay" => TraceReplay.Run(BakedCharacter.Load(args[1]), args[2]),
            "load" => args[1..].Select(Load).ToArray(),
            "calls" => Calls.Run(args[1]),
            "allocations" => Brawl.Allocations(BakedCharacter.Load(args[1])),
            "peers" => Brawl.Peers(args[1]),
            "fuzz" => Fuzz.Run(args[1]),
            "released" => Released.Run(args[1]),
            _ => throw new ArgumentException(args[0]),
        };
        Console.WriteLine(JsonSerializer.Serialize(result));
    }

    /// <summary>The hash, or the error.</summary>
    static string Load(string path)
    {
        try
        {
            return BakedCharacter.Load(path).Hash;
        }
        catch (InvalidDataException error)
        {
            return error.Message;
        }
    }
}

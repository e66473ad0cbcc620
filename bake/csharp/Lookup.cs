#nullable enable
using System.Collections.Generic;

namespace Rigtool.Internal
{
    /// <summary>An unknown name is an error that lists the known ones.</summary>
    static class Lookup
    {
        public static T Find<T>(Dictionary<string, T> table, string owner, string kind, string name) =>
            table.TryGetValue(name, out var found) ? found : throw Unknown(owner, kind, name, table.Keys);

        public static KeyNotFoundException Unknown(string owner, string kind, string name, IEnumerable<string> known) =>
            new KeyNotFoundException($"{owner} has no {kind} \"{name}\". It has: {string.Join(", ", known)}.");
    }
}

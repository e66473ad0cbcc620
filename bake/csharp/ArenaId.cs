#nullable enable
using System;
using System.Globalization;

namespace Rigtool
{
    /// <summary>Your own number or name for a fighter or a team. Pass either; cast to get it back.</summary>
    public readonly struct ArenaId : IEquatable<ArenaId>, IComparable<ArenaId>
    {
        /// <summary>What a null string becomes. As a team or an owner, it means none.</summary>
        internal static readonly ArenaId NullName = new ArenaId(1, "null");

        internal readonly long Number;
        /// <summary>Null for a number.</summary>
        internal readonly string? Name;

        ArenaId(long number, string? name) => (Number, Name) = (number, name);

        public static implicit operator ArenaId(long number) => new ArenaId(number, null);
        public static implicit operator ArenaId(string? name) => name == null ? NullName : new ArenaId(0, name);

        public static explicit operator int(ArenaId id) => checked((int)(long)id);
        public static explicit operator long(ArenaId id) =>
            id.Name == null ? id.Number : throw new InvalidCastException($"The id \"{id}\" is not a number.");
        public static explicit operator string(ArenaId id) => id.ToString();

        public static bool operator ==(ArenaId a, ArenaId b) => a.Equals(b);
        public static bool operator !=(ArenaId a, ArenaId b) => !a.Equals(b);

        public bool Equals(ArenaId other) => Number == other.Number && Name == other.Name;
        public override bool Equals(object? other) => other is ArenaId id && Equals(id);
        public override int GetHashCode() => Name?.GetHashCode() ?? Number.GetHashCode();
        public override string ToString() => Name ?? Number.ToString(CultureInfo.InvariantCulture);

        /// <summary>Numbers come before names, and names go by code point.</summary>
        public int CompareTo(ArenaId other)
        {
            if (Name == null) return other.Name == null ? Number.CompareTo(other.Number) : -1;
            if (other.Name == null) return 1;
            for (int i = 0; i < Math.Min(Name.Length, other.Name.Length); i++)
                if (Name[i] != other.Name[i]) return Rank(Name[i]) - Rank(other.Name[i]);
            return Name.Length - other.Name.Length;
        }

        static int Rank(char unit) => char.IsSurrogate(unit) ? unit + 0x10000 : unit;
    }
}

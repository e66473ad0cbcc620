#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;

namespace Rigtool
{
    using Internal;

    /// <summary>A JSON value, such as the manifest's `data`. Cast it to read it: (int)hit.Data["damage"].</summary>
    public sealed class DataValue
    {
        internal static readonly DataValue Null = new DataValue("null", "null");
        internal static readonly DataValue Empty = new DataValue("object", "object");

        /// <summary>A table's keys, in the order in which they were written.</summary>
        public readonly IReadOnlyList<string> Keys = Array.Empty<string>();
        /// <summary>The values of a list or a table.</summary>
        public readonly IReadOnlyList<DataValue> Values = Array.Empty<DataValue>();
        readonly string kind, text;
        readonly Dictionary<string, DataValue>? members;

        internal DataValue(string kind, string text) => (this.kind, this.text) = (kind, text);

        internal DataValue(string kind, string[] keys, DataValue[] values) : this(kind, kind)
        {
            (Keys, Values) = (keys, values);
            if (keys.Length > 0) members = Enumerable.Range(0, keys.Length).ToDictionary(i => keys[i], i => values[i]);
        }

        public int Count => Values.Count;
        public bool IsNull => kind == "null";

        public DataValue this[int index] => Values[index];

        /// <exception cref="KeyNotFoundException"/>
        public DataValue this[string key] =>
            Member(key) ?? throw new KeyNotFoundException($"there is no key \"{key}\"");

        public bool ContainsKey(string key) => Member(key) != null;

        /// <summary>Null if the key is missing, or its value is null.</summary>
        public DataValue? Get(string key) => Member(key) is DataValue found && !found.IsNull ? found : null;

        public static explicit operator string(DataValue value) => value.Text("string");
        public static explicit operator bool(DataValue value) => value.Text("boolean") == "true";
        public static explicit operator float(DataValue value) => (float)(double)value;
        public static explicit operator int(DataValue value) => checked((int)(long)value);

        public static explicit operator double(DataValue value) =>
            double.Parse(value.Text("number"), NumberStyles.Float, CultureInfo.InvariantCulture);

        /// <summary>12.0 will do, but 12.5 is an OverflowException.</summary>
        public static explicit operator long(DataValue value) =>
            long.Parse(value.Text("number"), NumberStyles.Float, CultureInfo.InvariantCulture);

        /// <summary>The text of a string, number or boolean; else "object", "array" or "null".</summary>
        public override string ToString() => text;

        /// <summary>The entries of a list that may be left out.</summary>
        internal T[] List<T>(string key, Func<DataValue, T> read) => (Get(key) ?? Null).Values.Select(read).ToArray();

        internal string[] Strings(string key) => List(key, each => (string)each);
        internal string? OptionalString(string key) => Get(key)?.Text("string");
        internal bool Flag(string key) => Get(key) is DataValue value && (bool)value;
        internal Vec ToVec() => new Vec((double)this[0], (double)this[1], (double)this[2]);

        internal int Between(int least, int most) => (int)this >= least && (int)this <= most
            ? (int)this
            : throw new InvalidDataException($"{this} is not from {least} to {most}");

        internal int Index(int count) => Between(0, count - 1);

        DataValue? Member(string key) => members?.GetValueOrDefault(key);

        string Text(string wanted) =>
            kind == wanted ? text : throw new InvalidCastException($"\"{this}\" is not a {wanted}");
    }
}

#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.Serialization.Json;
using System.Text;
using System.Xml;

namespace Rigtool
{
    /// <summary>A JSON value, such as the manifest's `data`. Cast it to read it: (int)hit.Data["damage"].</summary>
    public sealed class DataValue
    {
        const int MostDepth = 256;
        static readonly Dictionary<string, DataValue> NoMembers = new Dictionary<string, DataValue>();
        static readonly DataValue Null = new DataValue("null");
        internal static readonly DataValue Empty = new DataValue("object");

        readonly string kind;
        string text = "";
        Dictionary<string, DataValue> members = NoMembers;

        DataValue(string kind) => this.kind = kind;

        /// <summary>A table's keys, in the order in which they were written.</summary>
        public IReadOnlyList<string> Keys { get; private set; } = Array.Empty<string>();
        /// <summary>The values of a list or a table.</summary>
        public IReadOnlyList<DataValue> Values { get; private set; } = Array.Empty<DataValue>();
        public int Count => Values.Count;
        public bool IsNull => kind == "null";

        public DataValue this[int index] => Values[index];

        /// <exception cref="KeyNotFoundException"/>
        public DataValue this[string key] =>
            members.TryGetValue(key, out DataValue? found) ? found : throw new KeyNotFoundException($"there is no key \"{key}\"");

        public bool ContainsKey(string key) => members.ContainsKey(key);

        /// <summary>Null if the key is missing, or its value is null.</summary>
        public DataValue? Get(string key) => members.TryGetValue(key, out DataValue? found) && !found.IsNull ? found : null;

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
        public override string ToString() => kind == "object" || kind == "array" || IsNull ? kind : text;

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

        /// <summary>With the one JSON reader that netstandard2.1 has. It needs no reflection.</summary>
        internal static DataValue Parse(string json)
        {
            var quotas = new XmlDictionaryReaderQuotas { MaxDepth = MostDepth, MaxStringContentLength = int.MaxValue };
            // It closes whatever is open when the text ends. A value after ours shows that ours was whole.
            byte[] pair = Encoding.UTF8.GetBytes($"[{json},0]");
            using XmlReader reader = JsonReaderWriterFactory.CreateJsonReader(pair, quotas);
            reader.MoveToContent();
            DataValue both = Read(reader);
            bool isWhole = both.Count == 2 && both[1].text == "0" && !reader.Read();
            return isWhole ? both[0] : throw new InvalidDataException("it is not whole JSON");
        }

        static DataValue Read(XmlReader reader)
        {
            var value = new DataValue(reader.GetAttribute("type") ?? "null");
            var keys = new List<string>();
            var values = new List<DataValue>();
            // The reader takes a first member of this name for an attribute.
            if (reader.GetAttribute("__type") is string marked)
            {
                keys.Add("__type");
                values.Add(new DataValue("string") { text = marked });
            }
            while (reader.Read() && reader.NodeType != XmlNodeType.EndElement)
            {
                if (reader.NodeType != XmlNodeType.Element)
                {
                    value.text += reader.Value;
                    continue;
                }
                if (value.kind == "object") keys.Add(reader.GetAttribute("item") ?? reader.LocalName);
                values.Add(Read(reader));
            }
            if (values.Count > 0) value.Values = values.ToArray();
            if (keys.Count > 0)
            {
                value.Keys = keys.ToArray();
                value.members = Enumerable.Range(0, keys.Count).ToDictionary(i => keys[i], i => values[i]);
            }
            return value;
        }

        string Text(string wanted) =>
            kind == wanted ? text : throw new InvalidCastException($"\"{this}\" is not a {wanted}");
    }
}

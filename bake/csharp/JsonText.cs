#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Text.RegularExpressions;

namespace Rigtool.Internal
{
    /// <summary>Reads JSON. The only reader in netstandard2.1 takes damaged text without a word.</summary>
    sealed class JsonText
    {
        const int MostDepth = 256;

        readonly string text;
        int at;

        JsonText(string text) => this.text = text;

        public static DataValue Parse(string text)
        {
            var reader = new JsonText(text);
            DataValue value = reader.Value(0);
            reader.SkipSpace();
            reader.Require(reader.at == text.Length);
            return value;
        }

        DataValue Value(int depth)
        {
            Require(depth < MostDepth);
            if (Take('"')) return new DataValue("string", RestOfString());
            if (Take('[')) return Entries("array", ']', depth);
            if (Take('{')) return Entries("object", '}', depth);
            int start = at;
            while (at < text.Length && (char.IsLetterOrDigit(text[at]) || "+-.".Contains(text[at]))) at++;
            string word = text[start..at];
            if (word == "null") return DataValue.Null;
            if (word == "true" || word == "false") return new DataValue("boolean", word);
            var number = new DataValue("number", word);
            Require(double.IsFinite((double)number));
            return number;
        }

        DataValue Entries(string kind, char end, int depth)
        {
            var (keys, values) = (new List<string>(), new List<DataValue>());
            while (!Take(end))
            {
                Require(values.Count == 0 || Take(','));
                if (kind == "object")
                {
                    Require(Take('"'));
                    keys.Add(RestOfString());
                    Require(Take(':'));
                }
                values.Add(Value(depth + 1));
            }
            return new DataValue(kind, keys.ToArray(), values.ToArray());
        }

        string RestOfString()
        {
            int start = at;
            while (at < text.Length && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
            Require(at < text.Length);
            return Regex.Unescape(text[start..at++]); // it knows all of JSON's escapes
        }

        bool Take(char wanted)
        {
            SkipSpace();
            bool isNext = at < text.Length && text[at] == wanted;
            if (isNext) at++;
            return isNext;
        }

        void SkipSpace()
        {
            while (at < text.Length && char.IsWhiteSpace(text[at])) at++;
        }

        void Require(bool holds)
        {
            if (!holds)
                throw new InvalidDataException($"this JSON is damaged at character {Math.Min(at, text.Length)}");
        }
    }
}

#nullable enable
using System;
using System.Buffers;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Rigtool.Internal
{
    /// <summary>An arena's bytes: its ticks, oldest first; the hits that have landed; and a check.</summary>
    sealed class Snapshots
    {
        const int Version = 1, CheckBytes = 8, MostNames = 1 << 16;
        /// <summary>The most bytes of one fighter, leaving out its id and team.</summary>
        const int RecordBytes = Playhead.MostBytes + 96;
        const string Refusal = "This is not an arena's snapshot, or it is damaged.";

        enum Tag : byte { None, Number, Name }

        readonly ArrayBufferWriter<byte> buffer = new ArrayBufferWriter<byte>();
        /// <summary>
        /// Those written or read so far, by their checks, so that reading one again makes no new string.
        /// </summary>
        readonly Dictionary<long, string> names = new Dictionary<long, string>(256);
        char[] units = new char[256];

        /// <summary>Good until the next call.</summary>
        public ReadOnlySpan<byte> Write(History history, List<Strike> landed)
        {
            buffer.Clear();
            buffer.GetSpan(history.Room * RecordBytes); // so that it needn't grow as the history fills
            WriteCount(Version);
            WriteCount(history.PastCount);
            for (int ago = history.PastCount; ago >= 0; ago--)
            {
                if (!(history.Ago(ago) is Roster tick)) continue;
                WriteCount(tick.Count);
                foreach (Placement fighter in tick.InOrder()) WriteFighter(fighter);
            }
            WriteCount(landed.Count);
            foreach (Strike strike in landed) WriteStrike(strike);
            BinaryPrimitives.WriteInt64LittleEndian(buffer.GetSpan(CheckBytes), Check(buffer.WrittenSpan));
            buffer.Advance(CheckBytes);
            return buffer.WrittenSpan;
        }

        public void Read(ReadOnlySpan<byte> saved, Dictionary<long, Cast> casts, History history, List<Strike> landed)
        {
            var whole = new ByteReader(saved, Refusal);
            ReadOnlySpan<byte> body = whole.Take(Math.Max(saved.Length - CheckBytes, 0));
            whole.Require(whole.Long() == Check(body));
            var reader = new ByteReader(body, Refusal);
            reader.Require(reader.Int(Version) == Version);
            history.Clear();
            for (int ago = reader.Int(reader.Left); ago >= 0; ago--)
            {
                for (int count = reader.Int(reader.Left); count > 0; count--)
                    ReadFighter(ref reader, casts, history.Now);
                if (ago > 0) history.EndTick();
            }
            landed.Clear();
            for (int count = reader.Int(reader.Left); count > 0; count--)
                landed.Add(ReadStrike(ref reader));
            reader.Require(reader.Left == 0);
        }

        void WriteCount(int count)
        {
            var writer = new ByteWriter(buffer.GetSpan(Varint.MostBytes));
            writer.Number(count);
            buffer.Advance(writer.Count);
        }

        void WriteFighter(Placement fighter)
        {
            WriteId(fighter.Id);
            WriteId(fighter.Team);
            Span<byte> room = buffer.GetSpan(RecordBytes);
            room[0] = (byte)fighter.Playhead.ToBytes(room.Slice(1));
            var writer = new ByteWriter(room) { Count = 1 + room[0] };
            writer.Long(fighter.Cast.Key);
            writer.Float((float)fighter.Feet.X);
            writer.Float((float)fighter.Feet.Y);
            writer.Float((float)fighter.Feet.Z);
            writer.Double(fighter.YawRad);
            writer.Number(fighter.IsTeleported ? 1 : 0);
            buffer.Advance(writer.Count);
        }

        void ReadFighter(ref ByteReader reader, Dictionary<long, Cast> casts, Roster tick)
        {
            ArenaId id = ReadId(ref reader);
            ArenaId? team = ReadOptionalId(ref reader);
            int size = reader.Byte();
            ReadOnlySpan<byte> playhead = reader.Take(size);
            long key = reader.Long();
            if (!casts.TryGetValue(key, out Cast? cast))
                throw new InvalidDataException(
                    $"The snapshot holds a character whose hash starts {key:x16}. Pass it to Restore.");
            Vec feet = new Vector3(reader.Float(), reader.Float(), reader.Float());
            double yawRad = reader.Double();
            reader.Require(feet.IsFinite && double.IsFinite(yawRad) && tick.Find(id) == null);
            Placement fighter = tick.Add(id);
            fighter.Set(cast, cast.Hero.Playhead(playhead), feet, yawRad, team);
            fighter.IsTeleported = reader.Int(1) == 1;
        }

        void WriteStrike(Strike strike)
        {
            Opening opening = strike.Opening;
            WriteId(strike.Target);
            WriteId(opening.Attacker);
            WriteName(opening.State);
            WriteCount(opening.Serial);
            WriteCount(opening.Lap);
            WriteCount(opening.Start);
            WriteCount(opening.Ticks);
        }

        Strike ReadStrike(ref ByteReader reader)
        {
            const int Most = int.MaxValue;
            ArenaId target = ReadId(ref reader), attacker = ReadId(ref reader);
            string state = ReadName(ref reader);
            int serial = reader.Int(Most), lap = reader.Int(Most), start = reader.Int(Most), ticks = reader.Int(Most);
            return new Strike(new Opening(attacker, state, serial, lap, start, ticks), target);
        }

        void WriteId(ArenaId? optional)
        {
            var writer = new ByteWriter(buffer.GetSpan(RecordBytes));
            if (!(optional is ArenaId id)) writer.Byte((byte)Tag.None);
            else if (id.Name != null) writer.Byte((byte)Tag.Name);
            else
            {
                writer.Byte((byte)Tag.Number);
                writer.Long(id.Number);
            }
            buffer.Advance(writer.Count);
            if (optional?.Name is string name) WriteName(name);
        }

        ArenaId ReadId(ref ByteReader reader) => ReadOptionalId(ref reader) ?? throw new InvalidDataException(Refusal);

        ArenaId? ReadOptionalId(ref ByteReader reader)
        {
            var tag = (Tag)reader.Int((int)Tag.Name);
            if (tag == Tag.None) return null;
            return tag == Tag.Number ? (ArenaId)reader.Long() : (ArenaId)ReadName(ref reader);
        }

        /// <summary>By its UTF-16 units, which any string survives.</summary>
        void WriteName(string name)
        {
            WriteCount(name.Length);
            foreach (char unit in name) WriteCount(unit);
            Remember(name);
        }

        string ReadName(ref ByteReader reader)
        {
            int length = reader.Int(reader.Left);
            if (units.Length < length) units = new char[length];
            Span<char> text = units.AsSpan(0, length);
            foreach (ref char unit in text) unit = (char)reader.Int(char.MaxValue);
            names.TryGetValue(Check(MemoryMarshal.AsBytes(text)), out string? known);
            return known != null && known.AsSpan().SequenceEqual(text) ? known : Remember(new string(text));
        }

        string Remember(string name)
        {
            if (names.Count == MostNames) names.Clear();
            return names[Check(MemoryMarshal.AsBytes(name.AsSpan()))] = name;
        }

        /// <summary>FNV-1a, which any one changed byte changes.</summary>
        static long Check(ReadOnlySpan<byte> bytes)
        {
            long check = -3750763034362895579;
            foreach (byte each in bytes) check = unchecked((check ^ each) * 1099511628211);
            return check;
        }
    }
}

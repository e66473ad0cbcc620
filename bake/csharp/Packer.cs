#nullable enable
using System;
using System.Linq;
using System.Text;

namespace Rigtool.Internal
{
    /// <summary>A playhead's bytes. PLAYBACK.md is their specification.</summary>
    sealed class Packer
    {
        // The most bytes of each part, leaving out states' numbers, conditions and blend positions.
        const int HeaderBytes = 22, StackBytes = 12, OutgoingBytes = 7, BlendAxisBytes = 3;
        const int MostMarks = 2 * (Stacks.MostOutgoing + 1) * Units.Serials - 1;
        const int MostSpeed = Units.MostSpeed * Units.Subticks;

        readonly Rules rules;
        readonly byte seed;
        readonly int numberBytes = 1, headerBytes;
        readonly string refusal;

        public Packer(Rules rules)
        {
            this.rules = rules;
            // Another character's bytes then fail the check, as damaged ones do.
            seed = Checksum(Encoding.UTF8.GetBytes(string.Join("\n", rules.States.Select(state => state.Name))), 1);
            for (int rest = rules.States.Length >> 7; rest > 0; rest >>= 7) numberBytes++;
            headerBytes = HeaderBytes + (rules.ConditionNames.Count + 6) / 7;
            refusal = $"These bytes are not a playhead of {rules.Name}: they are damaged, or from another character"
                + " or build. Compare Hash on both sides.";
        }

        /// <summary>Whether the stacks will fit, however the dials are set and however long they play.</summary>
        public bool HasRoom(ref Stacks stacks)
        {
            int size = headerBytes;
            for (int layer = 0; layer < rules.LayerCount; layer++)
            {
                if (stacks[layer].IsIdle) continue;
                size += StackBytes + numberBytes;
                foreach (ref Outgoing each in stacks.OutgoingOn(layer))
                    size += OutgoingBytes + numberBytes + BlendAxisBytes * BlendAxes(each.State);
            }
            return size <= Playhead.MostBytes;
        }

        public int Pack(ref Playhead playhead, Span<byte> into)
        {
            Dials dials = playhead.Dials;
            int playing = 0;
            for (int layer = 0; layer < rules.LayerCount; layer++)
                if (!playhead.Stacks[layer].IsIdle) playing |= 1 << layer;
            Span<long> header = stackalloc long[]
            {
                dials.Speed, dials.Step, dials.Frozen, Varint.Folded(dials.Aim),
                Varint.Folded(dials.Blend.X), Varint.Folded(dials.Blend.Y), playhead.Conditions.Bits, playing,
            };
            Span<long> usual = stackalloc long[] { Units.Subticks, dials.Speed, 0, 0, 0, 0, 0, 1 << Rules.Base };

            var writer = new ByteWriter(into);
            writer.Byte(0);
            for (int index = 0; index < header.Length; index++)
            {
                if (header[index] == usual[index]) continue;
                into[0] |= (byte)(1 << index);
                writer.Number(header[index]);
            }
            for (int layer = 0; layer < rules.LayerCount; layer++)
                if (!playhead.Stacks[layer].IsIdle)
                    WriteStack(ref writer, playhead.Stacks[layer], playhead.Stacks.OutgoingOn(layer));
            writer.Byte(Checksum(into.Slice(0, writer.Count), seed));
            return writer.Count;
        }

        /// <summary>Only bytes that Pack can give are taken.</summary>
        public void Unpack(ReadOnlySpan<byte> bytes, out Playhead playhead)
        {
            var reader = new ByteReader(bytes, refusal);
            playhead = new Playhead(rules);
            int playing = ReadHeader(ref reader, ref playhead), room = Stacks.MostOutgoing;
            reader.Require((playing >> Rules.Base & 1) == 1);
            for (int layer = 0; layer < rules.LayerCount; layer++)
                if ((playing >> layer & 1) == 1) room -= ReadStack(ref reader, ref playhead.Stacks, layer, room);
            reader.Require(HasRoom(ref playhead.Stacks));
            Span<byte> again = stackalloc byte[Playhead.MostBytes];
            reader.Require(bytes.SequenceEqual(again.Slice(0, Pack(ref playhead, again))));
        }

        void WriteStack(ref ByteWriter writer, in LayerStack stack, Span<Outgoing> outgoing)
        {
            writer.Number((2 * outgoing.Length + (stack.IsFresh ? 1 : 0)) * Units.Serials + stack.Serial);
            writer.Number(stack.State);
            writer.Number(stack.Time);
            if (outgoing.IsEmpty) return;
            writer.Number(Array.IndexOf(rules.Fades, stack.Fade));
            writer.Number(stack.Lead);
            foreach (ref Outgoing each in outgoing)
            {
                writer.Number(each.State);
                writer.Number(each.Time);
                if (outgoing.Length > 1) writer.Number(each.Share);
                if (BlendAxes(each.State) >= 1) writer.Number(Varint.Folded(each.Blend.X));
                if (BlendAxes(each.State) == 2) writer.Number(Varint.Folded(each.Blend.Y));
            }
        }

        /// <summary>Returns a bit for each layer that shows something.</summary>
        int ReadHeader(ref ByteReader reader, ref Playhead playhead)
        {
            int flags = reader.Byte();
            bool Has(int index) => (flags >> index & 1) == 1;
            ref Dials dials = ref playhead.Dials;
            dials.Speed = Has(0) ? reader.Int(MostSpeed) : Units.Subticks;
            dials.Step = Has(1) ? reader.Int(Units.MostSpeed * MostSpeed) : dials.Speed;
            dials.Frozen = Has(2) ? reader.Int(Units.MostSpan) : 0;
            dials.Aim = Has(3) ? reader.Signed(Units.MostAimSteps) : 0;
            dials.Blend = ReadBlend(ref reader, Has(4), Has(5));
            playhead.Conditions.Bits = Has(6) ? reader.Number(~(-1L << rules.ConditionNames.Count)) : 0;
            return Has(7) ? reader.Int((1 << rules.LayerCount) - 1) : 1 << Rules.Base;
        }

        /// <summary>Returns the count of its outgoing states.</summary>
        int ReadStack(ref ByteReader reader, ref Stacks stacks, int layer, int room)
        {
            ref LayerStack stack = ref stacks[layer];
            int marks = reader.Int(MostMarks), count = marks / Units.Serials / 2;
            reader.Require(count <= room);
            stack.Serial = (byte)(marks % Units.Serials);
            stack.IsFresh = marks / Units.Serials % 2 == 1;
            stack.OutgoingCount = (byte)count;
            (stack.State, stack.Time) = ReadState(ref reader, layer);
            if (count == 0) return 0;
            stack.Fade = rules.Fades[reader.Int(rules.Fades.Length - 1)];
            stack.Lead = reader.Int(stack.Fade);
            foreach (ref Outgoing each in stacks.OutgoingOn(layer))
            {
                (each.State, each.Time) = ReadState(ref reader, layer);
                each.Share = count > 1 ? reader.Int(Units.AllShares) : Units.AllShares;
                reader.Require(each.Share > 0);
                each.Blend = ReadBlend(ref reader, BlendAxes(each.State) >= 1, BlendAxes(each.State) == 2);
            }
            reader.Require(Stacks.SumOfShares(stacks.OutgoingOn(layer)) <= Units.AllShares);
            return count;
        }

        (int, long) ReadState(ref ByteReader reader, int layer)
        {
            int number = reader.Int(rules.States.Length);
            reader.Require(rules.Numbered(number) is State state ? state.LayerIndex == layer : layer != Rules.Base);
            return (number, reader.Number(Units.MostTime - 1));
        }

        static Steps ReadBlend(ref ByteReader reader, bool hasX, bool hasY) =>
            new Steps(hasX ? reader.Signed(Units.MostBlendSteps) : 0, hasY ? reader.Signed(Units.MostBlendSteps) : 0);

        int BlendAxes(int state) => rules.Numbered(state)?.BlendAxes ?? 0;

        /// <summary>Any one changed byte changes it, since 31 is odd.</summary>
        static byte Checksum(ReadOnlySpan<byte> bytes, byte sum)
        {
            foreach (byte each in bytes) sum = (byte)((sum * 31 + each) & 255);
            return sum;
        }
    }
}

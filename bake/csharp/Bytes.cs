#nullable enable
using System;
using System.Buffers.Binary;
using System.IO;

namespace Rigtool.Internal
{
    /// <summary>Seven bits a byte, lowest first, with the top bit set on all but the last.</summary>
    static class Varint
    {
        public const int MostBytes = 9;

        /// <summary>0, -1, 1, -2 and so on become 0, 1, 2, 3.</summary>
        public static int Folded(int signed) => signed >= 0 ? 2 * signed : -2 * signed - 1;

        public static int Unfolded(int number) => number % 2 == 1 ? -(number + 1) / 2 : number / 2;
    }

    ref struct ByteWriter
    {
        readonly Span<byte> into;
        public int Count;

        public ByteWriter(Span<byte> into)
        {
            this.into = into;
            Count = 0;
        }

        public void Byte(byte value) => Take(1)[0] = value;
        public void Long(long value) => BinaryPrimitives.WriteInt64LittleEndian(Take(8), value);
        public void Float(float value) =>
            BinaryPrimitives.WriteInt32LittleEndian(Take(4), BitConverter.SingleToInt32Bits(value));
        public void Double(double value) => Long(BitConverter.DoubleToInt64Bits(value));

        public void Number(long value)
        {
            for (; value >= 128; value >>= 7) Byte((byte)(value & 127 | 128));
            Byte((byte)value);
        }

        public Span<byte> Take(int size)
        {
            if (size > into.Length - Count)
                throw new ArgumentException("There is no room: pass Playhead.MostBytes bytes.");
            Count += size;
            return into.Slice(Count - size, size);
        }
    }

    /// <summary>For bytes from a peer: whatever is missing or out of range is an InvalidDataException.</summary>
    ref struct ByteReader
    {
        readonly string refusal;
        ReadOnlySpan<byte> rest;

        public ByteReader(ReadOnlySpan<byte> bytes, string refusal)
        {
            rest = bytes;
            this.refusal = refusal;
        }

        public readonly int Left => rest.Length;

        public byte Byte() => Take(1)[0];
        public long Long() => BinaryPrimitives.ReadInt64LittleEndian(Take(8));
        public float Float() => BitConverter.Int32BitsToSingle(BinaryPrimitives.ReadInt32LittleEndian(Take(4)));
        public double Double() => BitConverter.Int64BitsToDouble(Long());
        public int Int(int most) => (int)Number(most);
        public int Signed(int most) => Varint.Unfolded(Int(2 * most));

        public long Number(long most)
        {
            long number = 0;
            for (int index = 0; ; index++)
            {
                long next = Byte();
                number |= (next & 127) << 7 * index;
                Require(index < Varint.MostBytes && number <= most);
                if (next < 128) return number;
            }
        }

        public ReadOnlySpan<byte> Take(int size)
        {
            Require(size <= rest.Length);
            ReadOnlySpan<byte> taken = rest.Slice(0, size);
            rest = rest.Slice(size);
            return taken;
        }

        public readonly void Require(bool holds)
        {
            if (!holds) throw new InvalidDataException(refusal);
        }
    }
}

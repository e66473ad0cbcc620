#nullable enable
using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;
using System.Numerics;
using System.Text;

namespace Rigtool
{
    using Internal;

    /// <summary>A .bin by itself: each point's position on each frame, in the model's units.</summary>
    public sealed class Skel
    {
        const int PointBytes = 12;
        static readonly Encoding Utf8 = new UTF8Encoding(false, throwOnInvalidBytes: true);

        readonly string label;
        readonly string[] pointNames;
        readonly List<string> trackNames = new List<string>();
        readonly Dictionary<string, (int Frames, Vector3[] Points)> tracks = new Dictionary<string, (int, Vector3[])>();

        /// <summary>In the file's order. A name may repeat.</summary>
        public IReadOnlyList<string> PointNames => pointNames;
        public IReadOnlyList<string> TrackNames => trackNames;

        /// <exception cref="InvalidDataException">The file is damaged.</exception>
        public static Skel Load(string path) => new Skel(File.ReadAllBytes(path), path);

        /// <param name="bytes">A whole file.</param>
        /// <param name="label">Names it in errors.</param>
        public static Skel Load(ReadOnlySpan<byte> bytes, string label = "the .bin") => new Skel(bytes, label);

        Skel(ReadOnlySpan<byte> bytes, string label)
        {
            this.label = label;
            Require(bytes.StartsWith(Utf8.GetBytes("SKEL")), "it doesn't start with SKEL");
            Take(ref bytes, 4);
            Require(Number(ref bytes) == 1, "it is not SKEL version 1");
            long pointCount = Number(ref bytes), trackCount = Number(ref bytes);
            Require(pointCount * 4 + trackCount * 8 <= bytes.Length, "its header claims more than it holds");
            pointNames = new string[pointCount];
            for (int i = 0; i < pointCount; i++)
                pointNames[i] = Name(ref bytes);
            for (int i = 0; i < trackCount; i++)
                ReadTrack(ref bytes);
            Require(bytes.IsEmpty, "bytes follow its last track");
        }

        /// <summary>The first point of that name.</summary>
        /// <exception cref="KeyNotFoundException"/>
        public int PointIndex(string name)
        {
            int index = Array.IndexOf(pointNames, name);
            return index >= 0 ? index : throw Lookup.Unknown(label, "point", name, pointNames);
        }

        /// <exception cref="KeyNotFoundException"/>
        public int Frames(string track) => Lookup.Find(tracks, label, "track", track).Frames;

        /// <summary>All the points of one frame.</summary>
        public ReadOnlySpan<Vector3> Points(string track, int frame) => frame >= 0 && frame < Frames(track)
            ? AllFrames(track).AsSpan(frame * pointNames.Length, pointNames.Length)
            : throw new ArgumentOutOfRangeException(nameof(frame), $"\"{track}\" has {Frames(track)} frames.");

        public Vector3 Point(string track, int frame, string name) => Points(track, frame)[PointIndex(name)];

        internal Vector3[] AllFrames(string track) => Lookup.Find(tracks, label, "track", track).Points;

        void ReadTrack(ref ReadOnlySpan<byte> bytes)
        {
            string name = Name(ref bytes);
            long frames = Number(ref bytes);
            Require(frames > 0 && frames <= int.MaxValue / PointBytes, "a track's frame count is wrong");
            ReadOnlySpan<byte> values = Take(ref bytes, frames * pointNames.Length * PointBytes);
            var points = new Vector3[values.Length / PointBytes];
            for (int i = 0; i < points.Length; i++)
                points[i] = new Vector3(Float(ref values), Float(ref values), Float(ref values));
            Require(tracks.TryAdd(name, ((int)frames, points)), "a track is repeated");
            trackNames.Add(name);
        }

        ReadOnlySpan<byte> Take(ref ReadOnlySpan<byte> bytes, long size)
        {
            Require(size <= bytes.Length, "it is cut short");
            ReadOnlySpan<byte> taken = bytes.Slice(0, (int)size);
            bytes = bytes.Slice((int)size);
            return taken;
        }

        uint Number(ref ReadOnlySpan<byte> bytes) => BinaryPrimitives.ReadUInt32LittleEndian(Take(ref bytes, 4));

        float Float(ref ReadOnlySpan<byte> bytes)
        {
            float value = BitConverter.Int32BitsToSingle(unchecked((int)Number(ref bytes)));
            Require(float.IsFinite(value), "it holds NaN");
            return value;
        }

        string Name(ref ReadOnlySpan<byte> bytes)
        {
            try
            {
                long size = Number(ref bytes);
                return Utf8.GetString(Take(ref bytes, size));
            }
            catch (DecoderFallbackException)
            {
                throw Damaged("a name is not UTF-8");
            }
        }

        void Require(bool holds, string cause)
        {
            if (!holds) throw Damaged(cause);
        }

        InvalidDataException Damaged(string cause) =>
            new InvalidDataException($"{label} is damaged: {cause}. Bake or build it again.");
    }
}

// A built character's data, for a server with no engine. FORMAT.md specifies the files, and PLAYBACK.md the rules.
#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Security.Cryptography;
using System.Text;

namespace Rigtool
{
    using Internal;

    /// <summary>NAME.json and the two binary files beside it. Share one between threads.</summary>
    public sealed class BakedCharacter
    {
        const string BinEnding = "_skeleton.bin", JointsEnding = "_joints.dat";

        public readonly string Name;
        /// <summary>Equal on two machines, in any of the three languages, if they have the same build.</summary>
        public readonly string Hash;
        public readonly int TickRate;
        public readonly float HurtboxBoneScale;
        /// <summary>Add it to the Y of a capsule's centre to get the feet.</summary>
        public readonly float ModelYOffset;
        public readonly Shape[] Hurtboxes;
        /// <summary>The .bin, which has the points' names.</summary>
        public readonly Skel Bake;
        internal readonly Rules Rules;
        internal readonly Rig Rig;
        /// <summary>
        /// No part of any shape gets further than this from the feet. Infinite if the build doesn't say.
        /// </summary>
        internal readonly double ExtentM;

        BakedCharacter(DataValue json, string hash, Skel bake, Skel joints)
        {
            (Hash, Bake, Rig) = (hash, bake, new Rig(json, joints.PointNames.Count));
            DataValue tracks = json["tracks"];
            if (bake.PointNames.Count != Rig.Points.Length || bake.TrackNames.Count != tracks.Count)
                throw new InvalidDataException("its tracks or points are not those of the binary files beside it");
            Rules = new Rules(json, tracks.Keys.Select(name => new Track(name, tracks[name], Rig, bake, joints)));
            (Name, TickRate, HurtboxBoneScale) = (Rules.Name, Rules.TickRate, Rig.PointScale);
            ModelYOffset = (float)json["model_y_offset"];
            Hurtboxes = Shape.ReadAll(json, "hurtboxes", Rig.Points.Length);
            ExtentM = json.Get("extent") is DataValue extent ? (double)extent : double.PositiveInfinity;
        }

        /// <summary>States and moves, in the JSON's order.</summary>
        public IReadOnlyList<State> States => Rules.States;
        /// <summary>The names of the layers over the base.</summary>
        public IReadOnlyList<string> Layers => Rules.LayerNames;

        /// <exception cref="InvalidDataException">A file is damaged, changed, or from another build.</exception>
        public static BakedCharacter Load(string jsonPath) => Load(jsonPath, File.ReadAllBytes);

        /// <summary>With a reader of your own, such as Godot's FileAccess.GetFileAsBytes for a .pck.</summary>
        public static BakedCharacter Load(string jsonPath, Func<string, byte[]> readBytes)
        {
            string stem = Path.ChangeExtension(jsonPath, null);
            return Load(readBytes(jsonPath), readBytes(stem + BinEnding), readBytes(stem + JointsEnding), jsonPath);
        }

        public static BakedCharacter Load(Stream json, Stream skeletonBin, Stream jointsDat, string label) =>
            Load(AllBytes(json), AllBytes(skeletonBin), AllBytes(jointsDat), label);

        /// <summary>From the three files' contents. The label names them in errors.</summary>
        public static BakedCharacter Load(
            byte[] json, byte[] skeletonBin, byte[] jointsDat, string label = "The character")
        {
            try
            {
                // Git and editors add these to text, and they must not change the hash.
                var utf8 = new UTF8Encoding(false, throwOnInvalidBytes: true);
                string plain = utf8.GetString(json).TrimStart('\uFEFF').Replace("\r\n", "\n");
                DataValue whole = JsonText.Parse(plain);
                if ((int)whole["format_version"] != 1)
                    throw new InvalidDataException($"it has format version {whole["format_version"]}, not 1");
                Skel bake = Checked(whole, BinEnding, skeletonBin), joints = Checked(whole, JointsEnding, jointsDat);
                return new BakedCharacter(whole, Sha256(utf8.GetBytes(plain)), bake, joints);
            }
            catch (Exception error) when (!(error is OutOfMemoryException))
            {
                throw new InvalidDataException($"{label}: {error.Message.TrimEnd('.')}. Run `rigtool build`.", error);
            }
        }

        /// <summary>A new one, on tick 0 of the first state.</summary>
        public Playhead Playhead() => new Playhead(this);

        /// <summary>The one that ToBytes saved, here or on a peer.</summary>
        /// <exception cref="InvalidDataException">The bytes are damaged, or another character's.</exception>
        public Playhead Playhead(ReadOnlySpan<byte> saved)
        {
            Rules.Packer.Unpack(saved, out Playhead playhead);
            return playhead;
        }

        /// <exception cref="KeyNotFoundException"/>
        public Track Track(string name) => Rules.Track(name);

        /// <exception cref="KeyNotFoundException"/>
        public State State(string name) => Rules.State(name);

        public double FadeTicks(State from, State to) => Rules.Fade(to.LayerIndex, from, to) / (double)Units.Subticks;

        /// <summary>
        /// Copies a playhead. One from another Load goes through its bytes, which refuses a stranger's.
        /// </summary>
        internal void Adopt(in Playhead playhead, out Playhead own)
        {
            own = playhead;
            if (own.Rules != Rules) Repack(ref own);
        }

        void Repack(ref Playhead playhead)
        {
            Span<byte> bytes = stackalloc byte[Rigtool.Playhead.MostBytes];
            playhead = Playhead(bytes.Slice(0, playhead.ToBytes(bytes)));
        }

        static Skel Checked(DataValue json, string ending, byte[] bytes)
        {
            string file = (string)json["name"] + ending;
            if (Sha256(bytes) != json["outputs"].OptionalString(file))
                throw new InvalidDataException($"{file} is damaged, has been changed, or is from another build");
            return Skel.Load(bytes, file);
        }

        static string Sha256(byte[] bytes)
        {
            using var sha = SHA256.Create();
            return BitConverter.ToString(sha.ComputeHash(bytes)).Replace("-", "").ToLowerInvariant();
        }

        static byte[] AllBytes(Stream stream)
        {
            using var copy = new MemoryStream();
            stream.CopyTo(copy);
            return copy.ToArray();
        }
    }
}

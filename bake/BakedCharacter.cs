// A built character's data, for a server with no engine. FORMAT.md specifies the files.
// Plain C# 7 over the base class library.
#pragma warning disable 649, 8618, 8600, 8601, 8602, 8603, 8604, 8625 // the serializer fills the fields

using System;
using System.Collections.Generic;
using System.IO;
using System.Numerics;
using System.Runtime.Serialization;
using System.Runtime.Serialization.Json;
using System.Text;

namespace Rigtool
{
    /// <summary>NAME.json and the two binary files beside it. Share one between threads.</summary>
    [DataContract]
    public sealed class BakedCharacter
    {
        [DataMember(Name = "format_version")] int formatVersion;
        [DataMember(Name = "name")] public string Name;
        [DataMember(Name = "tick_rate")] public int TickRate;
        [DataMember(Name = "hurtbox_bone_scale")] public float HurtboxBoneScale;
        /// <summary>Add it to the Y of a capsule's centre to get the feet.</summary>
        [DataMember(Name = "model_y_offset")] public float ModelYOffset;
        [DataMember(Name = "hurtboxes")] public Shape[] Hurtboxes;
        [DataMember(Name = "first_state")] internal string FirstState;
        [DataMember(Name = "points")] internal Point[] Points;
        [DataMember(Name = "joints")] internal Joint[] Joints;
        [DataMember(Name = "fade")] double fadeSeconds;
        [DataMember(Name = "tracks")] Dictionary<string, Track> tracks;
        [DataMember(Name = "states")] Dictionary<string, State> states;
        [DataMember(Name = "transitions")] Link[] links;
        internal int ChannelCount;

        /// <exception cref="InvalidDataException">A file is damaged, or from another build.</exception>
        public static BakedCharacter Load(string jsonPath)
        {
            string stem = Path.ChangeExtension(jsonPath, null);
            using (Stream json = File.OpenRead(jsonPath), bin = File.OpenRead(stem + "_skeleton.bin"),
                joints = File.OpenRead(stem + "_joints.dat"))
                return Load(json, bin, joints, jsonPath);
        }

        public static BakedCharacter Load(Stream json, Stream skeletonBin, Stream jointsDat, string label)
        {
            try
            {
                var settings = new DataContractJsonSerializerSettings { UseSimpleDictionaryFormat = true };
                var serializer = new DataContractJsonSerializer(typeof(BakedCharacter), settings);
                var character = (BakedCharacter)serializer.ReadObject(json);
                Require(character.formatVersion == 1, "it is not format version 1");
                character.Connect(skeletonBin, jointsDat);
                return character;
            }
            catch (Exception error) when (!(error is OutOfMemoryException))
            {
                throw new InvalidDataException($"{label}: {error.Message}. Run `rigtool build`.", error);
            }
        }

        /// <exception cref="KeyNotFoundException"/>
        public Track Track(string name) => Find(tracks, "track", name);

        /// <exception cref="KeyNotFoundException"/>
        public State State(string name) => Find(states, "state", name);

        public double FadeTicks(State from, State to) =>
            (from.FadeSeconds.TryGetValue(to, out double seconds) ? seconds : fadeSeconds) * TickRate;

        T Find<T>(Dictionary<string, T> table, string kind, string name) =>
            table.TryGetValue(name, out T found)
                ? found
                : throw new KeyNotFoundException($"{Name} has no {kind} \"{name}\"");

        void Connect(Stream skeletonBin, Stream jointsDat)
        {
            foreach (Joint joint in Joints)
                foreach (int channel in joint.Channels)
                    ChannelCount = Math.Max(ChannelCount, channel + 1);
            ReadSkel(skeletonBin, Points.Length, false);
            ReadSkel(jointsDat, ChannelCount, true);
            foreach (KeyValuePair<string, State> entry in states)
            {
                State state = entry.Value;
                state.Name = entry.Key;
                state.Tracks = Array.ConvertAll(state.TrackNames, Track);
                state.Next = state.NextName == null ? null : State(state.NextName);
                state.FadeSeconds = new Dictionary<State, double>();
            }
            foreach (Link link in links)
                State(link.From).FadeSeconds[State(link.To)] = link.Fade;
        }

        void ReadSkel(Stream stream, int width, bool isJoints)
        {
            string fault = (isJoints ? "_joints.dat" : "_skeleton.bin") + " is damaged, or from another build";
            var reader = new BinaryReader(stream);
            Require(Encoding.ASCII.GetString(reader.ReadBytes(4)) == "SKEL" && reader.ReadInt32() == 1, fault);
            Require(reader.ReadInt32() == width && reader.ReadInt32() == tracks.Count, fault);
            for (int i = 0; i < width; i++)
                ReadName(reader, fault);
            for (int i = 0; i < tracks.Count; i++)
            {
                Track track = Track(ReadName(reader, fault));
                int frames = reader.ReadInt32();
                Require(frames == track.Frames || (isJoints && frames == track.Frames + 1), fault);
                Require((isJoints ? track.Channels : track.Points) == null, fault);
                var values = new Vector3[frames * width];
                for (int j = 0; j < values.Length; j++)
                {
                    values[j] = new Vector3(reader.ReadSingle(), reader.ReadSingle(), reader.ReadSingle());
                    Require(values[j].LengthSquared() < float.PositiveInfinity, fault);
                }
                track.Keys = frames; // the joints file is read last
                if (isJoints) track.Channels = values;
                else track.Points = values;
            }
            Require(stream.ReadByte() < 0, fault);
        }

        static string ReadName(BinaryReader reader, string fault)
        {
            uint size = reader.ReadUInt32();
            Require(size <= ushort.MaxValue, fault);
            return Encoding.UTF8.GetString(reader.ReadBytes((int)size));
        }

        static void Require(bool holds, string fault)
        {
            if (!holds) throw new InvalidDataException(fault);
        }
    }

    [DataContract]
    public sealed class Track
    {
        [DataMember(Name = "frames")] public int Frames;
        /// <summary>"none", "linear" or "pingpong". A ping-pong track holds both directions.</summary>
        [DataMember(Name = "loop")] public string Loop;
        /// <summary>Null if the clip was in place already.</summary>
        [DataMember(Name = "root_motion")] public RootMotion RootMotion;
        internal Vector3[] Points, Channels;
        internal int Keys;
    }

    [DataContract]
    public sealed class RootMotion
    {
        [DataMember(Name = "mean_speed")] public float MeanSpeed;
        [DataMember(Name = "offsets")] public float[][] Offsets;
        [DataMember(Name = "yaws")] public float[] Yaws;
    }

    [DataContract]
    public sealed class State
    {
        public string Name;
        public Track[] Tracks;
        /// <summary>Where it goes by itself after Ticks, or null.</summary>
        public State Next;
        [DataMember(Name = "ticks")] public int Ticks;
        [DataMember(Name = "loop")] public string Loop;
        [DataMember(Name = "hits")] public Shape[] Hits;
        [DataMember(Name = "invulnerable")] public Window[] Invulnerable;
        [DataMember(Name = "blend")] internal BlendSpace Blend;
        [DataMember(Name = "tracks")] internal string[] TrackNames;
        [DataMember(Name = "next")] internal string NextName;
        internal Dictionary<State, double> FadeSeconds;
    }

    [DataContract]
    public class Window
    {
        [DataMember(Name = "start")] public int Start;
        [DataMember(Name = "ticks")] public int Ticks;

        public bool Holds(int tick) => tick >= Start && tick < Start + Ticks;
    }

    /// <summary>A capsule between two points. Only a hitbox has a window.</summary>
    [DataContract]
    public sealed class Shape : Window
    {
        [DataMember(Name = "name")] public string Name;
        [DataMember(Name = "a")] public int A;
        [DataMember(Name = "b")] public int B;
        [DataMember(Name = "radius")] public float Radius;
    }

    [DataContract]
    sealed class Point
    {
        [DataMember(Name = "joint")] public int Joint;
        [DataMember(Name = "offset")] public float[] Offset;
    }

    [DataContract]
    sealed class Joint
    {
        [DataMember(Name = "parent")] public int Parent;
        [DataMember(Name = "translation")] public float[] Translation;
        [DataMember(Name = "rotation")] public float[] Rotation;
        [DataMember(Name = "scale")] public float[] Scale;
        [DataMember(Name = "channels")] public int[] Channels;
    }

    [DataContract]
    sealed class Link
    {
        [DataMember(Name = "from")] public string From;
        [DataMember(Name = "to")] public string To;
        [DataMember(Name = "fade")] public double Fade;
    }
}
